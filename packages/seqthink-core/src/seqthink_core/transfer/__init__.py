"""Sessions as files: our own JSON, and the history file of a server that we replace."""
