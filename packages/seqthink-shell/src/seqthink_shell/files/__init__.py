"""Which files may be touched.

`protected_paths` lists what is hidden and what is read-only, and `protection` finds those on this machine. `access`
turns the path that a caller gave into a `Target` that has passed both checks, and opens it without following a link.
"""
