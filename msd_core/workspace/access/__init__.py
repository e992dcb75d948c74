"""Who is asking, what they may do and see, and the log of what they did."""
