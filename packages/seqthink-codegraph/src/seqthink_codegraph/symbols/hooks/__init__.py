"""Everything that a language may override, and nothing else. docs/languages.md says how to add a language.

- `reading` turns one file's text into facts.
- `resolving` reads the build's files, and says where an import leads.
- `binding` says what a name means.
"""
