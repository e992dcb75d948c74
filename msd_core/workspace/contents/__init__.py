"""The corpora, runs and stored predictions of a workspace. Nothing here loads a model."""
