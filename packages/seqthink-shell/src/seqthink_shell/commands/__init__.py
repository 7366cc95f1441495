"""The subcommands. Each module is imported only when its command runs.

`changes` lists and shows changes, `restoring` has `undo` and `rewind`, and `forget` erases a project. They share
`project`, which opens the journal for the folder that the user is in, and `terminal`, for colour and the pager.
"""
