"""A file as other files see it: its imports, symbols and exports. Tuples, because a project may hold a million."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

WHOLE_MODULE = ""
"""As an imported name: the module itself, as in `import a` or `import * as a`."""
EVERY_NAME = "*"
"""As an imported name: all that the module exports, as in `from a import *` or `export * from "a"`."""

Timing = Literal["runtime", "type", "lazy", "conditional"]
"""When an import takes effect. A `conditional` import is in a branch of `#if` that the usual build skips."""
Destination = Literal["file", "namespace", "package", "builtin", "nowhere"]
"""What an import leads to. A `package` is from outside the project, and a `builtin` comes with the language."""
ImportForm = Literal[
    "import",
    "require",
    "path",  # The path of a program to start, such as a worker.
    "computed",  # It names its module only when it runs, so `module` is an expression.
    "name",  # No import at all, but the use of a name that another file declares.
]
SymbolKind = Literal["function", "class", "method", "variable", "type", "enum", "namespace"]


class Binding(NamedTuple):
    """One name that an import takes, and what the importing file calls it."""

    imported: str
    local: str


class Import(NamedTuple):
    """An import as it is written. A `Link` says where it leads."""

    module: str
    line: int
    timing: Timing = "runtime"
    bindings: tuple[Binding, ...] = ()
    reexport: bool = False
    form: ImportForm = "import"


class Symbol(NamedTuple):
    """A definition as replies show it."""

    name: str
    """With its containers, as in `Class.method`."""
    kind: SymbolKind
    line: int
    last_line: int
    signature: str


class Outline(NamedTuple):
    """What the graph keeps of every file. It depends on the file's name and text alone, so it is cached by them."""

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
        """The name of the innermost symbol around a line. A class's fields do not count, since the class says more."""
        for symbol in reversed(self.symbols):
            if symbol.line <= line <= symbol.last_line:
                is_field = symbol.kind == "variable" and "." in symbol.name
                if not is_field:
                    return symbol.name
        return None

    def to_json(self) -> str:
        """The form in which an outline leaves a worker and lies in the cache."""
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Outline":
        """Reads what `to_json` wrote. Raises ValueError or TypeError for anything else."""
        import_rows, symbol_rows, *other_fields = json.loads(text)
        imports = []
        for module, line, timing, binding_rows, reexport, form in import_rows:
            imports.append(Import(module, line, timing, tuple(map(Binding._make, binding_rows)), reexport, form))
        return cls(tuple(imports), tuple(map(Symbol._make, symbol_rows)), *other_fields)


class Link(NamedTuple):
    """Where an import leads."""

    source: Import
    leads_to: Destination
    target: str = ""
    """A project file, the name of an external package, or the parts of a namespace with NUL between them."""
    unless: tuple[str, str] | None = None
    """A file and a name. If that file binds the name, the import takes that instead of the module `target`."""
    also: str = ""
    """An export of `target` that an import of the whole module gives as well, if it has that export."""


class Meaning(NamedTuple):
    """What an imported name stands for."""

    file: str
    name: str
    """A symbol of that file, or WHOLE_MODULE."""


UNKNOWN = Meaning("", "unknown")
EXTERNAL = Meaning("", "external")
