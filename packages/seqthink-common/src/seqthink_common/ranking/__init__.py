"""Ranks texts by the words of a query. `words` turns a text into comparable terms, and `bm25` scores them."""
