"""Web search through whichever providers are configured.

`queries` has the one shape of a search and of a hit. A `provider` turns a query into a request and a reply into hits,
with the help of `replies`, and does no I/O. `providers/` has the five. `searcher` sends the requests, and moves on to
the next provider when one fails.
"""
