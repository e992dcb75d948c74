"""A study: models × seeds on one split, and the statistics that compare them."""
