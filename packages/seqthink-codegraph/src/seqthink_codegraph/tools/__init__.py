"""The tools. Each has a file with its arguments, its description, and a handler that asks one query.

`definitions` lists them. `workspace` opens the project that a call is about, `arguments` has the arguments that they
share, and `evidence` says what a reply's receipt rests on.
"""
