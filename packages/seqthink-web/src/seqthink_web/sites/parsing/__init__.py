"""Turns what was fetched into the `records` that the index stores.

`page_parser` reads a page, and `listings` the files in which a site describes its pages. Both use `links` and
`sections`. They run in the worker processes of `parsers`, which with `records` is all that the server itself imports.
"""
