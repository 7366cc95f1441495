"""Checks cited evidence against receipts and files.

`references` finds what a thought cites. `checker` turns each reference into a citation, and leaves the judgement to
`examiner`, which compares quotations with a text (`passages`), a file with what was seen of it (`files`), and a tree
with its state at the time (`trees`). What it finds is a `Finding`, which `findings` puts into words. `upkeep` checks
stored citations again, and `relevance` says whether it matters that one is out of date.
"""
