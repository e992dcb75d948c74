"""Rates of stress by period or group, corrected for a run's errors."""
