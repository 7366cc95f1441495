"""What really happened: requests, commands, checks and changes to files.

Recording does I/O. `tracker` is its way in: `native` takes in the hooks' notes, and `catching_up` turns receipts
(`work`, `command_rows`) and a tree's history (`timeline`, `file_changes`) into rows of `Activity`. `withholding` keeps
an ignored file's content out of them. For a reviewer, `diffs` compares the `contents` that each changed file had.

Understanding does none, and starts from a `summary.Summary` of those rows. `changes` nets out the changes to files,
`runs` lists the checks that ran, `failures` follows each failure until it is covered, and `standing` says where each
kind of check stands. `status` and `reports` put that into words, for the user and for the views.
"""
