"""Turns a downloaded body of any format into a document. `conversion.convert` is the way in.

`media` says what a body is and decodes it. HTML goes to `markup/`, and the other formats have a reader here: `pdf` with
`pdf_layout`, `openapi/` and `notebook`. `file_view` and `sources` find the file that a page only displays. All of this
runs in the processes of a `pool`, because a parser may stall or crash.
"""
