"""Go's net/http."""

import re
from collections.abc import Mapping

from seqthink_codegraph.languages.go.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.handlers import served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.rules import NewRouter, add_route
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Entry, Invocation, Router, Unknown, Value

_PATTERN = re.compile(rf"(?:(?P<method>{'|'.join(HTTP_METHODS)})\s+)?(?P<host>[\w.:-]*)(?P<path>.*)", re.DOTALL)


def _subtree_or_path(path: str, converters: Mapping[str, str]) -> list[patterns.Piece]:
    """A final slash matches everything below it."""
    pieces = patterns.braces(path, converters)
    return [*pieces, patterns.SUBTREE] if path.endswith("/") else pieces


def handle(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`mux.Handle("GET /feed/{id}", handler)`. A router given here sees the whole path, so it gets no prefix."""
    pattern = _PATTERN.fullmatch(text_of(run, call.argument(0)))
    handler = call.argument(1)
    served = served_by(run, handler)
    if isinstance(served, Router):
        run.add(router, Entry("", served, call.place))
    elif pattern and pattern["path"].startswith(("/", HOLE)):
        methods = [pattern["method"]] if pattern["method"] else []
        add_route(run, router, pattern["path"], handler, call.place, methods, _subtree_or_path)
    return Unknown()


def _handle_by_default(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    return handle(run, run.new_router(framework, call.place, is_application=True), call)


def _strip_prefix(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    served = served_by(run, call.argument(1))
    if not isinstance(served, Router):
        return call
    outer = run.new_router(framework, call.place, is_application=True)
    run.add(outer, Entry(text_of(run, call.argument(0)), served, call.place))
    return outer


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=re.compile(rb"NewServeMux\(|\.Handle(?:Func)?\(|\.StripPrefix\("),
    functions={
        "http.NewServeMux": NewRouter(is_application=True),
        "http.Handle": _handle_by_default,
        "http.HandleFunc": _handle_by_default,
        "http.StripPrefix": _strip_prefix,
    },
    methods={"Handle": handle, "HandleFunc": handle},
    router_types=("http.ServeMux",),
    router_names=re.compile(r"(?i)\w*(?:mux|router)"),
    keeps_final_slash=True,
)
