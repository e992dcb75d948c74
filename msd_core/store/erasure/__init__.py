"""Remove posts from everywhere that they are kept."""
