"""Puts undo underneath a client's own commands and edits.

`handler` is told of each event, and records the call through `recording/`. `lost_work` finds the one thing that
the model is told about: uncommitted work that a command has destroyed.

A hook is a new process for every call, so these modules import little.
"""
