"""Checks what a message says about tests, lint, types and builds against the record. In doubt, it finds nothing wrong.

`objections` is the way in. It sets two readings of the message against the record of `activity/`:

- `reading` finds the claims that a check passed. `verdicts` finds the words that say so, `hedges` rules out what is not
  asserted, and `claim` says what each is about. `reach` then picks the runs and failures that it speaks of.
- `admissions` finds what the message owns up to.

`doubts` finds the commands that may have run a check which the record lacks.

Both readings search the plain `statements` of the Markdown for the words in `vocabulary`. Only English is read.
"""
