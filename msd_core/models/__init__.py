"""The classifiers. Only the `neural` package imports torch."""
