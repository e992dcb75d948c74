"""What the product does, as functions of a workspace. Pages, commands and the Python API call only these."""
