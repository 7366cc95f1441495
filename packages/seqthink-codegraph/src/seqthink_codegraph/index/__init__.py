"""Keeps a folder's graph equal to what is on the disk."""
