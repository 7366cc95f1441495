"""Answers about a project's installed libraries. They never enter its graph.

`finding.py` goes from a name to a library's definition, by way of the project's imports. `describing.py` and `uses.py`
make `find_symbol`'s reply of that, and `surface.py` draws one package for `get_repo_map`.
"""
