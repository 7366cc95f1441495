"""What `read_file` shows.

`reader` looks at what a path is, and hands it to `text_files`, `images` or `folders`. Text and listings both come in
pages: `paging` cuts one out for a `window`, and `window` words where it lies and how to go on.
"""
