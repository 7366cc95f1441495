"""Receipts: a local record of what tools really returned, which core checks cited evidence against.

A tool describes its result with an `observation`, which may carry one of the `patches`. The `ledger` stores that, in
the `rows` of its `schema`, and gives it back as a `receipt`. What a tree held at that moment is in the tree's history,
which `trees` reads. `old_snapshots` is a step of the migration from formats 1 and 2.
"""
