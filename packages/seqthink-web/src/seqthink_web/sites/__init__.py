"""Searches one documentation site, by reading it into a full-text index. `searcher` is the way in.

The folders are layers:

- `addresses/` says which pages belong to a site, and which are worth reading first.
- `parsing/` turns a page or a listing into sections and links, in worker processes.
- `store/` is the index: what has been read, what is due, and the ranking.
- `crawling/` finds the site that an address is on, and fetches its pages politely in the background.
"""
