"""What a name means, and every place where the project says it.

`definitions` turns the name that a caller gives into definitions, and `families` adds those that override them.
`references` finds their uses in code, under the `aliases` that imports give them too. `mentions` then accounts for the
rest of the project's text: it looks for each of the name's `spellings`, drops the hits that `known_places` shows to be
something else, and asks `surroundings` what kind of text the others stand in. `calls` goes the other way, from a
definition to what it calls. `requests` finds the handler when the name is a request. `answer` writes
the reply of `find_symbol`.
"""
