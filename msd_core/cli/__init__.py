"""The `msd` command. Each command imports what it needs as it runs, so that `msd --help` is instant."""
