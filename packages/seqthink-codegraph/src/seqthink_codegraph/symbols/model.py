"""What is known about a source file, in any language. Tuples, because a large project holds a million of them."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

WHOLE_MODULE = ""
"""As an imported name: the module itself, as in `import a` or `import * as a`."""
EVERY_NAME = "*"
"""As an imported name: all that the module exports, as in `from a import *` or `export * from "a"`."""

Timing = Literal["runtime", "type", "lazy", "conditional"]
"""A conditional one is in a branch of `#if` that the usual build skips."""
Destination = Literal["file", "namespace", "package", "builtin", "nowhere"]
SymbolKind = Literal["function", "class", "method", "variable", "type", "enum", "namespace"]


class Binding(NamedTuple):
    imported: str
    local: str


class Import(NamedTuple):
    module: str
    """As written."""
    line: int
    timing: Timing = "runtime"
    bindings: tuple[Binding, ...] = ()
    reexport: bool = False
    form: Literal["import", "require", "path", "computed", "name"] = "import"
    """A computed import names its module only when it runs, so `module` is an expression. A path names
    a program to start, such as a worker. A name is no import, but the use of what another file declares.
    """


class Symbol(NamedTuple):
    name: str
    """With its containers, as in `Class.method`."""
    kind: SymbolKind
    line: int
    last_line: int
    signature: str


class Outline(NamedTuple):
    """Depends on a file's name and text alone, so it can be cached by them."""

    imports: tuple[Import, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    exports: Mapping[str, str] = {}
    """Each exported name, with the name that it has inside the file."""
    error_line: int = 0
    """The first line that did not parse, or 0."""
    is_script: bool = False
    skipped: str = ""
    """Why the file was not parsed at all."""
    has_tests: bool = False
    """Whether it holds tests, whatever its name."""
    key: str = ""
    """A hash of the name and the text."""

    def symbol_at(self, line: int) -> str | None:
        """The innermost one around a line. A class's fields do not count, since the class says more."""
        around = (one for one in reversed(self.symbols) if one.line <= line <= one.last_line)
        return next((one.name for one in around if one.kind != "variable" or "." not in one.name), None)

    def to_json(self) -> str:
        """The form in which it leaves a worker and lies in the cache."""
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Outline":
        """Raises ValueError or TypeError."""
        imports, symbols, *rest = json.loads(text)
        return cls(
            tuple(Import._make((*row[:3], tuple(map(Binding._make, row[3])), *row[4:])) for row in imports),
            tuple(map(Symbol._make, symbols)),
            *rest,
        )


class Link(NamedTuple):
    """Where an import leads."""

    source: Import
    leads_to: Destination
    target: str = ""
    """A project file, the name of an external package, or the parts of a namespace with NUL between them."""
    unless: tuple[str, str] | None = None
    """A file and a name. If that file binds the name, the import takes that instead of the module `target`."""


class Meaning(NamedTuple):
    file: str
    name: str
    """A symbol of that file, or WHOLE_MODULE."""


UNKNOWN = Meaning("", "unknown")
EXTERNAL = Meaning("", "external")
