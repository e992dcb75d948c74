"""Back up, share and erase."""
