"""In these fixtures a comment such as `=> GET /users, POST /users` on a handler's line lists the routes it serves."""

import re
from textwrap import dedent

_MARK = re.compile(r"=> ((?:[A-Z]+ /\S*(?:, )?)+)$")


def marked_routes(files):
    routes = []
    for path, text in files.items():
        for number, line in enumerate(dedent(text).lstrip("\n").splitlines(), 1):
            if mark := _MARK.search(line):
                routes += [(label, path, number) for label in mark[1].split(", ")]
    return sorted(routes)


def found_routes(table):
    return sorted((f"{route.method} {route.pattern}", route.handler.file, route.handler.line) for route in table.routes)
