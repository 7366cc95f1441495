"""Gets what an address holds, and keeps it while it is fresh.

`resources` answers from memory when it may, and otherwise has `downloads` fetch and convert the address. When a page's
text comes from its scripts, `scripted` reads the file that they would show, or has a browser run them.
"""
