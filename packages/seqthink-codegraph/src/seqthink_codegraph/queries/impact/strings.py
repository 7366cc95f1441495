"""The files that are named in strings, by which frameworks load code, templates and data without an import."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import module_rules_of
from seqthink_codegraph.queries.names.surroundings import is_document

NAME_IN_STRING = re.compile(rb"""["'`](?P<module>(?:[\w/]++[.:])*)(?P<name>\w+)["'`]""")
"""A string that is one name, as in `"total"` or `"shop.money:total"`, or a path such as `"bin/tool.py"`."""
PREFIX_IN_STRING = re.compile(rb"""["'`](?P<prefix>\w+_)(?:\$?\{|%s|["'] *\+)""")
"""The start of a name that is put together at run time, as in `getattr(self, f"visit_{kind}")`."""

_PATH_IN_STRING = re.compile(rb"""["']([\w/@-]*+[.:][\w./:@-]++)["']""")
_MOST_FILES_OF_A_NAME = 5
"""A string that fits more files than this, such as `"index.js"`, tells nothing."""


class NamedFiles:
    """Knows which files hold a string such as `"shop.mail.Sender"` or `"shop/cart.html"`, and what that names."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_name: dict[str, list[str]] = {}
        for path in graph.files:
            self._by_name.setdefault(basename(path), []).append(path)
        self._packages: dict[str, list[str]] = {}
        for path in graph.outlines:
            rules = module_rules_of(path)
            if rules.has_dotted_packages and splitext(basename(path))[0] == rules.folder_module:
                self._packages.setdefault(basename(dirname(path)), []).append(path)
        self._named: dict[str, list[str]] = {}
        self.namers: dict[str, list[str]] = {}
        """For each file, the source files with a string that names it."""
        for path, outline in graph.outlines.items():
            if not outline.skipped:
                for named in self.named_in(path, graph.per_file(paths_in_strings, path)):
                    self.namers.setdefault(named, []).append(path)

    def named_in(self, path: str, strings: list[str]) -> list[str]:
        """The other files that some strings of a file name."""
        named: list[str] = []
        for string in strings:
            named += self.files_for(string)
        return [file for file in dict.fromkeys(named) if file != path]

    def files_for(self, string: str) -> list[str]:
        """The files that a string names by the end of their path, or as a dotted module or something in one."""
        if string not in self._named:
            files = self._by_path(string) or self._by_dotted_name(string)
            self._named[string] = files if len(files) <= _MOST_FILES_OF_A_NAME else []
        return self._named[string]

    def _by_path(self, string: str) -> list[str]:
        ending = "/" + string.lstrip("./")
        return [path for path in self._by_name.get(basename(string), ()) if f"/{path}".endswith(ending)]

    def _by_dotted_name(self, string: str) -> list[str]:
        parts = string.replace(":", ".").split(".")
        for length in range(len(parts), 0, -1):  # The longest module first.
            modules = self._modules(parts[:length])
            if length < len(parts):  # What follows must be something that the module has, or `"user.name"` would fit.
                modules = [path for path in modules if self._has_name(path, parts[length])]
            if modules:
                return modules
        return []

    def _modules(self, parts: list[str]) -> list[str]:
        folder = "/" + "/".join(parts)
        packages = [path for path in self._packages.get(parts[-1], ()) if f"/{dirname(path)}".endswith(folder)]
        return self._graph.files_named(".".join(parts)) + packages

    def _has_name(self, path: str, name: str) -> bool:
        is_defined = any(symbol.name == name for symbol in self._graph.outlines[path].symbols)
        return is_defined or bool(self._graph.names.bound(path, name))


def paths_in_strings(text: bytes) -> list[str]:
    """The strings of a text that look like a path or a dotted name.

    >>> paths_in_strings(b'render("shop/cart.html", title="Your cart", by="shop.mail:send")')
    ['shop/cart.html', 'shop.mail:send']
    """
    return [string.decode() for string in dict.fromkeys(_PATH_IN_STRING.findall(text))]


def namers_outside_code(graph: Graph) -> dict[str, list[str]]:
    """For each file, the templates and configs that name it. These can change while the graph stays the same."""
    named_files = graph.derived(NamedFiles)
    namers: dict[str, list[str]] = {}
    for path in _templates_and_configs(graph):
        for named in named_files.named_in(path, paths_in_strings(graph.text(path))):
            namers.setdefault(named, []).append(path)
    return namers


def _templates_and_configs(graph: Graph) -> Iterator[str]:
    for path in sorted(graph.files):
        if path not in graph.outlines and not is_document(path):
            yield path
