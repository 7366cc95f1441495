"""Core's own subcommands. `program.py` lists them, and imports each only when it is run.

`show` reads sessions, `manage` adds, restores and purges them, and `forget` erases a whole project. They find the
session that the user means with `session_lookup`. `catalogs` and `doctor` stand alone.
"""
