"""A session as something to read.

Every view is drawn from one `digest`, which says what was decided and what still stands, with the help of `doubts`.
`labels` and `review` put its findings into the words that all views share, and `prose` finds the code in its texts.
`screening` makes the copy of a record that may leave the store.

The views are the `brief` for a model, the tree in the `terminal`, and the exports: `markdown`, `mermaid`, and `html`,
whose scripts in `page/` draw the `page_data`.
"""
