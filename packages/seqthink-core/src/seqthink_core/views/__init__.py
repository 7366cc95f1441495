"""A session as something to read."""
