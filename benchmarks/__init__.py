"""Measurements of speed and quality. Each runs with `python -m benchmarks.NAME`; see docs/benchmarks.md."""
