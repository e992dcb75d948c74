"""Every command and every page, timed at several sizes of corpus."""
