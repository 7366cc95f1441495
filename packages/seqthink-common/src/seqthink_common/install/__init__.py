"""`install` and `uninstall`: puts a server's entry and its hooks into a client's files, and takes them out again.

`commands.py` runs both. `clients.py` knows each client, `launch.py` and `executable.py` work out how to start the
server, and `entries.py` makes an entry of that. `hook_commands.py` does the same for a hook, and `hooks.py` places it
among the user's own. Every file is changed through `config_file.py`, which uses `json_text.py` or `toml_text.py` to
leave all other text as it is.
"""
