"""Finds out what a call did to the files, by comparing two states of the library's history, and adds it to the journal.

A call's `Recording` is stored when the call begins (`recordings`), so that any process can finish it. `recorder` does
both ends, for servers and for hooks. At the end, `adding` goes through three steps:

1. `sorting` turns the differences between the states into file changes. Of git's data, `repositories` picks few.
2. `claims` says how firmly the call can claim each, from its phase and its text (`naming`).
3. `rivals` settles those that another call of the same time has claimed too.

`tracker` follows the commands of one server, and `owners` tells whether a server is still alive.
Hooks import this folder, so it imports little.
"""
