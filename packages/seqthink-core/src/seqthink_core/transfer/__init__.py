"""Sessions as files.

`session_json` is our own format, and `history_file` that of a server that we replace. `importing` reads either into the
store, and `mirror` keeps a history file current.
"""
