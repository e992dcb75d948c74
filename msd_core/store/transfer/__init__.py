"""Move a workspace or a run in and out: backups, bundles and copies."""
