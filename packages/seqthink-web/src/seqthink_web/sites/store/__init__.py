"""One SQLite file for each site, which processes share.

`index` opens the file, whose tables are in `schema`, and runs the functions of the other modules in transactions.
`writer` stores what was fetched, `frontier` says what to fetch next, and `ranking` searches, with `words` and
`snippets`.
"""
