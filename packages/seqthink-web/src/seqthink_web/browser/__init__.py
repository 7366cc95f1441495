"""Runs a page's scripts in a browser that is already installed, and that has no network of its own.

`renderer` is the way in. It finds the browser through `installed`, starts its `process`, and drives it over the
DevTools `protocol`. Every request that the page makes is answered by the `relay`, through our own client.
"""
