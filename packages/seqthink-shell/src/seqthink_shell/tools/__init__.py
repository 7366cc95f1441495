"""The tools as clients see them: arguments, descriptions, and one call each into the folders below.

`files` has the five that read and change files, and `commands` the two that run things. `call_order` makes one
connection's calls take effect in the order in which they were sent.
"""
