"""The dashboard: one script a page, listed in app.py."""
