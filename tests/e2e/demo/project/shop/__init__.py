"""A tiny shop with one bug, for the demo."""
