"""What runs from a terminal. Each module is imported only when its command runs.

`export` prints a graph, as data or as one of the `drawings`. `diagnosis` has this server's checks for `doctor`.
"""
