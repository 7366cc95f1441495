"""What a client's hooks tell us, and what we answer."""
