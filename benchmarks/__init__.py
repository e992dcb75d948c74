"""Measurements of speed and quality. Each takes its data folder as an argument."""
