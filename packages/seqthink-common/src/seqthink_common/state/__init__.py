"""Our own settings and files.

`settings` reads the flags and variables, with `addresses` for those of HTTP. `home` names the state folders, and
`database` opens a versioned SQLite store in one of them.

`store_files` notices when a store is moved or deleted while it is open. `metrics` is the one store that every server
has.
"""
