"""Runs that come from asking a language model."""
