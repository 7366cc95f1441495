"""Records what was done to files, and takes it back.

- `records` has the data. `journal` stores it, with the help of `schema`, `rows`, `milestones` and `expiry`.
- `recording/` finds out from the library's history what a command did, and adds that to the journal.
- `saving` changes files under the journal's cover, all or none, through `disk` and under `root_lock`.
- `undoing` takes back one change, and `rewinding` all since some moment. `summary` puts changes into words.

Hooks import the journal and `recording/`, so those import little.
"""
