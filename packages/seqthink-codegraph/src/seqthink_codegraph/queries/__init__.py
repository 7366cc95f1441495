"""The questions that a graph answers. Each folder serves one or two tools, and its answer is the body of a reply.

- `names/` finds what a name means and where it is used. `rename/` and `impact/` build on it.
- `overview/` describes a project, or one file's neighbours.
- `repo_map/` draws the most central code, or the code that fits a focus.
- `routing/` has a web application's routes, and `libraries/` reads installed packages. The others draw on both.
- `search/` finds text, and needs no graph.

They share `paths` (the files that a caller means), `heading` (how every reply starts), `excerpts` (how a line is
shown) and `paging` (how lists are cut to size).
"""
