"""The λ slider with all that follows it. It runs in the browser, so a drag never waits for the server."""
