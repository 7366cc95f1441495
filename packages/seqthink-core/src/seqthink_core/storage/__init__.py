"""Everything that core keeps: the thoughts in SQLite, and the small files that hooks leave.

A `store.Store` hands out `sessions.Sessions` for one transaction. That finds sessions, and gives the `rows` of one,
with the `queries` on its reasoning and on its `activity`. `tables` moves records in and out of the `schema`. `chats`,
`search_index` and `history_files` each look after a table of their own.

A hook has no time to open that store. It leaves `notes` in the `inbox`, and so this file imports nothing.
"""
