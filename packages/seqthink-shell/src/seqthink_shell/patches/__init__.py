"""Patches that change several files at once. A patch is applied whole and where it says, or refused.

`parsing` reads the text into the `records`, through `envelope` or `unified`, which leave single lines to
`hunk_headers`, `git_headers` and `git_names`. `plan` works out what each file would hold, and `applying` saves that as
one change.

For one file, `content` takes the result that git's hashes prove (`git_blobs`), if there is one. Otherwise `placing`
finds each hunk's line, with the help of `lines` and `anchors`, and `splicing` makes the changes there.
"""
