"""Starts a server as its clients would, and reports what is wrong."""
