"""The other names that imports and exports give to a definition."""

from collections.abc import Collection, Iterator

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import module_rules_of
from seqthink_codegraph.symbols.facts import Definition, Expression
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE


def aliases_by_file(graph: Graph, wanted: Collection[Definition]) -> dict[str, set[str]]:
    """Where imports name files: the other names that the definitions may go by in each. Too many only costs time."""
    names_by_file: dict[str, set[str]] = {}
    pending = [(known.file.path, known.name) for known in wanted if not known.is_member and not known.is_local]
    while pending:
        path, name = pending.pop()
        names = names_by_file.setdefault(path, set())
        if name not in names:
            names.add(name)
            pending += _passed_on(graph, path, name)

    own_names = {definition.name for definition in wanted}
    aliases = {}
    for path, names in names_by_file.items():
        written = {name for name in names - own_names if name.encode() in graph.text(path)}
        if written and not graph.outlines[path].skipped:
            aliases[path] = written
    return aliases


def import_around(use: Expression) -> Definition | None:
    """The import that takes a use from its module, and perhaps gives it a new name, as `use a::b as c` does."""
    whole = use.context
    if isinstance(whole, Definition) and whole.kind == "import":
        return whole
    return None


def _passed_on(graph: Graph, path: str, name: str) -> Iterator[tuple[str, str]]:
    """Each file and name that one export or import leads to, from a name in a file."""
    for exported, local in graph.outlines[path].exports.items():
        if local == name:
            yield path, exported
    stands_for_module = module_rules_of(path).is_default_export(name)
    for importer, link in graph.imports_to.get(path, ()):
        for imported, local in link.source.bindings:
            if imported == name or (imported == WHOLE_MODULE and stands_for_module):
                yield importer, local
            if imported in (name, WHOLE_MODULE, EVERY_NAME):
                yield importer, name
