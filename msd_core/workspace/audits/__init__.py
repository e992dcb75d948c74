"""How a run does for whom, and its model card."""
