"""A corpus's graph, and what a graph run makes of it."""
