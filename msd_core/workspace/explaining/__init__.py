"""Why a run gives one post its answer."""
