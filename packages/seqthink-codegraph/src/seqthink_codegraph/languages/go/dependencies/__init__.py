"""Installed libraries: `installed.py` finds a package, `modules.py` its modules, and `reading.py` what they declare."""
