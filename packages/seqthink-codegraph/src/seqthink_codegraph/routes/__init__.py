"""Finds a web application's routes without running it. This folder knows no language and no framework.

Applications build their routes with ordinary code: constants, loops, helper functions, routers passed from file to
file. So we act that code out, with strings and routers as the only things that matter.

- `code.py` is the small language that is acted out, and `reading.py` helps a language to translate into it.
- `interpreter.py` acts it out on the `values.py`. `objects.py` finds members, and `strings.py` works out text.
- `framework.py` says what a language and a framework must provide, and `rules.py` has the usual things that a
  framework's calls do: make a router, add a route, mount one router in another. `handlers.py` sees through wrappers.
- `table.py` flattens the routers into the routes of `model.py`, whose paths are `patterns.py`.
- `matching.py` finds the route for a request, and `addresses.py` finds the requests that a test makes.

The frameworks themselves are in `languages/NAME/routes/`.
"""
