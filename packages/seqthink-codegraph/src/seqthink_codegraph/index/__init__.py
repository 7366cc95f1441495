"""Keeps a folder's graph equal to what is on the disk.

`projects` picks the folder that a call is about, and each `project` makes a new `graph` when its files have changed.
For that, the `outliner` takes each file's outline or facts from the `cache`, or has the `parser` read them in one of
the `workers`. The `linker` says where imports lead, and `edges` does the same for languages whose imports name no
files. `words` is a full-text index of the code, for the map's focus.
"""
