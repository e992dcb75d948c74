"""The dashboard's web server: who may reach it, and how it starts."""
