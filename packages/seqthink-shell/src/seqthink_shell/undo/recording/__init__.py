"""Finds out what a call did to the files, by comparing two states of the library's history.

A call's `Recording` is stored when the call begins (`recordings`), so that any process can finish it. `recorder` does
both ends, for servers and for hooks. At the end, `sorting` turns the differences into file changes, `naming` says how
firmly the call can claim each, and `rivals` settles those that another call of the same time has claimed too.

`tracker` follows the commands of one server, and `owners` tells whether a server is still alive.
"""
