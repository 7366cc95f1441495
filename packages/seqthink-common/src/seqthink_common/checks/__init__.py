"""What a command and its output say about tests, lint, types and builds.

`reading.read_checks` is the way in, and returns the `Check` records of `results`. It works from both ends:

- The command says what was meant to run. `steps` splits it up, and `calls` recognises each step as a tool or a task.
- The output says what came of it. `output` tidies it, and `reports` finds the summaries and failures in it.
- `attribution` gives each call its part of the output, and `exits` settles the rest from the exit code.

`tool` says how a tool is described. The descriptions are data: `runners` has the test runners, `analysers` the
linters, type checkers and compilers, and `wrappers` the programs that run other tools.
`coverage` says which files and which earlier failures a check covers.

Hooks import this folder, so it uses only the standard library.
"""
