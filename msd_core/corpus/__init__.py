"""Files in, frames of posts out: reading, recognising columns, redacting, splitting and writing."""
