"""Describes the graph itself: the `summary` of a project with its import `cycles`, and one file's `relationships`."""
