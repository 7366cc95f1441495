"""What a project's files were at earlier moments, and how they changed. Hooks open it, so it imports little.

`store.History` is the way in. Its `look` gives the present state of a tree a number. Any two states can then be
compared, and a file can be read as it was in one.

- `entries` has the records, and the limits.
- `survey` finds what is on the disk, with the help of `git`.
- `versions` stores each version of each entry once, with the range of states that had it.
- `reading` hashes and keeps the content of new versions, and `contents` stores it in shared chunks.
- `packs` holds git's largest files by a link instead.
- `expiry` keeps a store small, and `places` finds and erases the stores, of which each tree has its own.
"""
