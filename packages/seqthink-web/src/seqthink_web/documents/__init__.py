"""A page once it is text, whatever format it came in. Nothing here does I/O.

`document` is the text with its headings, ids and entries, all as offsets. `markdown` finds and removes Markdown's
syntax, and `outline` lists the headings for a reply. `sections` cuts a document where its subjects change, and
`fragments` names those sections for an address. `passages` ranks those pieces for a query, comparing words in the
forms of `terms`, and `excerpt` writes the best as one text. `injection` words the warning about text from outside.
"""
