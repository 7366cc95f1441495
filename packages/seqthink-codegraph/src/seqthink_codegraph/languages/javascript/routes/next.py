"""Next.js, where a file's place is its path: `app/users/[id]/route.ts`, `app/about/page.tsx`, `pages/api/users.ts`."""

import re
from collections.abc import Mapping

from seqthink_codegraph.languages.javascript.routes.dialect import DIALECT, exports_of
from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.framework import NO_HINT, Framework
from seqthink_codegraph.routes.handlers import handler_of, served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS, INLINE, Handler, Place
from seqthink_codegraph.routes.patterns import REST, SEGMENT, Parameter, Piece
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Entry, Type, Value

_IN_APP = re.compile(r"(?:src/)?app/(?P<path>(?:.*/)?)(?P<kind>route|page)\.[jt]sx?")
_IN_PAGES = re.compile(r"(?:src/)?pages/(?P<path>.*?)(?:(?<![^/])index)?(?<!\.d)\.[jt]sx?")
_NOT_IN_PATH = re.compile(r"\(.*\)|@.*")
"""A route group, and a parallel route's slot."""
_PARAMETER = re.compile(r"(?P<opening>\[[\[.]*)(?P<name>[^\]]+)\]+")
_ACCEPTED_AFTER = {"[": SEGMENT, "[...": ".+", "[[...": REST}
_DEPENDS_ON_NEXT = re.compile(rb'"next"\s*:')


def _brackets(path: str, converters: Mapping[str, str]) -> list[Piece]:
    pieces: list[Piece] = []
    for segment in path.split("/"):
        if match := _PARAMETER.fullmatch(segment):
            pieces += ["/", Parameter(match["name"], _ACCEPTED_AFTER.get(match["opening"], SEGMENT))]
        elif not _NOT_IN_PATH.fullmatch(segment):
            pieces += ["/", segment.replace("%5F", "_")]  # A folder with a plain `_` would be private.
    return pieces


def _applications(run: Interpreter) -> list[str]:
    """The folder of each Next.js application, with a final slash unless it is the top one."""
    folders = set()
    for path in run.sources.files:
        name = path.rpartition("/")[2]
        depends_on_next = name == "package.json" and _DEPENDS_ON_NEXT.search(run.sources.text(path))
        if depends_on_next or name.startswith("next.config."):
            folders.add(path.removesuffix(name))
    return sorted(folders) or [""]


def _base_path(run: Interpreter, folder: str) -> str:
    for path in (f"{folder}next.config.{suffix}" for suffix in ("js", "mjs", "ts")):
        for node in code.walk(run.code_of(path)):
            if isinstance(node, code.Record) and "basePath" in node.fields:
                return text_of(run, run.evaluate(node.fields["basePath"], run.module(path)))
    return ""


def _finish(run: Interpreter, framework: Framework) -> None:
    """Adds a router for each application, with the files of its `app` and `pages` folders."""
    for folder in _applications(run):
        router = run.new_router(framework, Place(f"{folder}package.json", 1), _base_path(run, folder), True)
        for file in run.sources.outlines:
            inside = file.removeprefix(folder)
            match = file.startswith(folder) and (_IN_APP.fullmatch(inside) or _IN_PAGES.fullmatch(inside))
            if not match or _is_private(match["path"]) or _is_test(file):
                continue
            for export, methods in _exports_that_serve(match).items():
                value = objects.own_member(run, exports_of(run, file), export)
                if value is None and export == "default" and isinstance(exports_of(run, file), Closure):
                    value = exports_of(run, file)
                if value is not None:
                    run.add(router, Entry(match["path"], _handler(run, file, export, value), Place(file, 1), methods))


def _is_private(path: str) -> bool:
    """`_app` and `_components` are not served, and `(.)photo` intercepts a route that is declared elsewhere."""
    return any(segment.startswith(("_", "(.")) for segment in path.split("/"))


def _is_test(file: str) -> bool:
    """Tells a test by its file's name alone, since a folder called `test` is a route like any other."""
    return ".test." in file or ".spec." in file


def _exports_that_serve(match: re.Match[str]) -> dict[str, list[str]]:
    if match.groupdict().get("kind") == "route":
        return {method: [method] for method in HTTP_METHODS}
    is_api = match.re is _IN_PAGES and f"{match['path']}/".startswith("api/")
    return {"default": [] if is_api else ["GET"]}


def _handler(run: Interpreter, file: str, export: str, value: Value) -> Handler:
    """What a dependency makes, as in `export const GET = NextAuth(options)`, is known by the export."""
    served = served_by(run, value)
    if isinstance(served, Closure | Type) and (served.scope.file == file or served is value):
        return handler_of(served)
    for symbol in run.sources.outlines[file].symbols:
        if symbol.name == run.sources.outlines[file].exports.get(export, export):
            return Handler(file, symbol.line, symbol.name)
    return handler_of(served) if isinstance(served, Closure | Type) else Handler(file, 1, INLINE)


FRAMEWORK = Framework(dialect=DIALECT, syntax=_brackets, hint=NO_HINT, finish=_finish)
