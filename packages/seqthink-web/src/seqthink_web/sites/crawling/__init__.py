"""Fetches a site's pages into its index.

`library` finds the site that an address is on, and keeps a `crawler` for it. Every request goes through that site's
`host`, which sets the pace and obeys robots.txt.
"""
