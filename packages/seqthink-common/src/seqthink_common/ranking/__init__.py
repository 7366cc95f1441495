"""Ranks texts by the words of a query."""
