"""Changes text in memory, so that no byte outside a change is ever encoded anew. Nothing here touches the disk.

A `document` is a file's bytes with their encoding. It is decoded one `passage` at a time, and a passage is what splices
new text in. `spelling` has the facts about bytes and line endings that both need, and `named_encoding` reads the
caller's `encoding` argument.

`editing` applies literal replacements to a document, and `near_misses` explains one that does not fit. Afterwards
`diffs` shows what changed, as found by `comparing`, and `syntax` tells whether the file still parses.
"""
