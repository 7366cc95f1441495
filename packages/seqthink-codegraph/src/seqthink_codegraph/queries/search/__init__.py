"""Finds text in a project's files. `matching` finds the lines, and `answer` writes the reply of `search_code`."""
