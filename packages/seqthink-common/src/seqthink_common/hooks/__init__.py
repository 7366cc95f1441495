"""Each client's hook payloads, read into one kind of event, and our replies, written in each client's form.

`serving.serve_hook` is the whole of a `hook CLIENT` command: it reads a payload, and hands each of its `events` to a
server's function. `clients/` has one adapter for each client. Adapters find the folder that a call works in with
`worktrees`, and read what a payload leaves out with `client_files`.

A hook runs around every tool call of a chat, in a new process. So this folder imports nothing else of ours, and only
the lightest parts of the standard library.
"""
