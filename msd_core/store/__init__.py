"""What the workspace keeps: a SQLite catalogue, and the unchanging folders that its rows name."""
