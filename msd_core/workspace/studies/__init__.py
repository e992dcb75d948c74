"""Many models and seeds at once, and the report on them."""
