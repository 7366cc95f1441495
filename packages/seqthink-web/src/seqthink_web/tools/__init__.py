"""The four tools, a file each: its arguments, its description, and the words of its reply.

`notes` has what `read_webpage` and `fetch` share: cutting a text to the piece that was asked for, and saying so.
"""
