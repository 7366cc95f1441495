"""Runs commands, and follows those that outlast their call.

`runner` is the way in, and keeps the jobs. `launcher` starts a `job`, with the variables from `environment` and in the
sandbox. A job's `output` goes into a log of capped size, from which `excerpts` cuts what a reply shows.

`waiting` decides when there is enough to reply with, and `reports` writes the reply. It adds `hints` about the sandbox,
and the `side_effects`: the files that changed, and what git left half done.
"""
