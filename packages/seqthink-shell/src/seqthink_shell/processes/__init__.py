"""Starts programs, so that every process that one leads to can be awaited and ended.

`shells` finds the shell and spells a command for it. `process` starts an invocation: in a job object on Windows, and
elsewhere under the `supervisor` script.
"""
