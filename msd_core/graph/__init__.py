"""The post–word graph of equations 3 and 4."""
