"""What a page's address says. Nothing here does I/O.

A `scope` is the set of addresses in one version and language of a site. `boundary` works it out from one page, and
`priority` guesses which pages in it are worth most.
"""
