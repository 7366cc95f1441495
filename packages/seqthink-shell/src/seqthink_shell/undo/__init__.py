"""Changes files so that they can be restored, and restores them.

`saving` writes every change under the journal's cover, all or none, through `disk` and under `root_lock`. `undoing`
takes back one change. `rewinding` finds the changes since some moment, and `planning` decides about each of their
files, from its trail of changes (`trails`). Both share `steps`, and ask `copies` what must stay.
"""
