"""Long work, each job in a process of its own that outlives the page and the server."""
