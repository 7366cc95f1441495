"""What the tools do to the record, from a checked call to its reply.

`think` stores a thought in the session that `routing` picks. `history`, `search` and `resume` read thoughts back.
`digests` prepares a session for the views.
"""
