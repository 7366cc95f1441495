"""Puts a server into a client's configuration, and takes it out again."""
