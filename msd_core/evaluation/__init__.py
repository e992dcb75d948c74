"""Measure predictions against labels. Arrays and frames in, numbers out."""
