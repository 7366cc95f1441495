"""Confines commands with the operating system's sandbox.

`confinement` is the way in. It picks one of `bubblewrap`, `landlock` and `seatbelt` by trying it, and gives it a
`layout` for each command: what is writable, hidden and read-only. `controls` finds the files to keep read-only.

`scratch` has the places outside the roots where commands may write: a `private_folder` for temporary files, a
`private_tmp` to stand in for /tmp, and the package `caches`, at which `tool_variables` points the usual tools.

Since its config is read-only, git leaves some work half done. `git_watch` notices that after a command, and has
`upstreams` and `worktrees` finish what is safe to finish.
"""
