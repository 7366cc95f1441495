"""Reads a project from the disk: `sources` gives the text of a file, and `layout` the files and configs around it."""
