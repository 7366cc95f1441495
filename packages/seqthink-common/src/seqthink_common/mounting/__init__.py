"""Puts a server into a client's configuration, takes it out, and checks that it starts from there."""
