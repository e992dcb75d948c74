"""What Train and Prompt share: the runs that they make, under way and finished."""
