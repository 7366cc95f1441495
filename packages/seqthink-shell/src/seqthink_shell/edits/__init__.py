"""Changes one file on disk, through the journal.

`changes` has `write_file` and `edit_file`. `versions` remembers what a client has seen of each file, so that it cannot
overwrite what it has not. `warnings` tells when a change leaves a file broken or open to misreading.
"""
