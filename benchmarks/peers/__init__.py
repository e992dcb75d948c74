"""The product beside the fastest alternatives, in one run: `python -m benchmarks.peers`."""
