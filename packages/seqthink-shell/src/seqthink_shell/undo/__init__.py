"""Changes files so that they can be restored, and restores them.

`saving` writes every change under the journal's cover, all or none, through `disk` and under `root_lock`. `undoing`
takes back one change, and `rewinding` all since some moment. They share `steps`, and ask `copies` what must stay.
"""
