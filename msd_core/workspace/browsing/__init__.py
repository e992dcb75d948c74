"""A corpus as a clinician reads it."""
