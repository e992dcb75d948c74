"""A workspace's folder on disk, kept whole through crashes."""
