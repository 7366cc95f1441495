"""The store of what was done to files, with the content that each change replaced.

`records` has the data, and `summary` puts it into words. `store.Journal` is the way in. It rests on `schema`, `rows`
and `expiry`, and has the requests and test runs in its `milestones`.

Hooks import this folder, so it imports little.
"""
