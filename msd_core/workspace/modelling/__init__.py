"""Train models, score posts with them, and measure and compare them."""
