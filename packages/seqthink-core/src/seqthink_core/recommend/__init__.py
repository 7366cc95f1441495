"""Recommends tools from the wording of a thought."""
