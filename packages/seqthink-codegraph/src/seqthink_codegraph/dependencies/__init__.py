"""Follows a name into an installed library, reading only the files on the way. Nothing is imported or run.

- `packages.py` is an installed package, and the only way to its files. It keeps every read inside the package.
- `items.py` is what a file declares, in a form that is the same for every language.
  `parser.py` gets that from a worker process, and keeps it by the file's content.
- `ecosystem.py` says what a language must provide: where packages are, and how their files are read.
- `lookup.py` follows re-exports, types and inheritance from a module to a definition.
- `docs.py` finds a definition's comment.

This folder knows no language. They are in `languages/NAME/dependencies/`.
"""
