"""Draws the files and signatures that matter most, within a budget.

`focus` finds the files that the caller's terms point at, `ranking` says how central each file is, `entries` scores the
lines that each file could add to the map, and `answer` takes the best of them.
"""
