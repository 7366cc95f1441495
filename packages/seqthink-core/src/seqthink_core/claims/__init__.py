"""Checks what a message says about tests, lint, types and builds against the record. In doubt, it finds nothing wrong.

`statements` turns Markdown into plain statements, and `vocabulary` names the words that are looked for in them.
`reading` finds the claims that a check passed, and `admissions` what the message owns up to. `reach` says which runs
and failures a claim is about. `objections` is the way in: it sets all that against the record of `activity/`.
Only English is read.
"""
