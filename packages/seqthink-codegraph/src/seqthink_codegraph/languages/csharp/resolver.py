"""What `.csproj` files say: which projects see which, and the namespaces that every file uses."""

import re
from functools import cached_property
from posixpath import dirname
from typing import Any

from seqthink_codegraph.disk.layout import joined
from seqthink_codegraph.symbols.hooks.resolving import Resolver

_ITEM = re.compile(
    r"""<!--.*?-->  # Matched so that the items inside a comment are not.
      | <(?P<tag>ProjectReference|Using) \s+ Include \s*=\s* ["'](?P<value>[^"']+)["'] \s* (?P<alias>Alias)?""",
    re.DOTALL | re.VERBOSE,
)


class CSharpResolver(Resolver):
    """A project is known by the absolute folder of its `.csproj`."""

    def can_see(self, user: str, path: str) -> bool:
        """A file sees its own project, and those that it refers to directly or through others."""
        seen = [self.project_of(user)]
        for project in seen:  # The list grows while it is read.
            for reference in self._items(project, "ProjectReference"):
                referenced = dirname(joined(project, reference))
                if referenced not in seen:
                    seen.append(referenced)
        return self.project_of(path) in seen

    def project_of(self, path: str) -> str:
        """The nearest project above a file. Empty if there is none."""
        if self._projects:
            for folder in self.layout.upwards(dirname(self.layout.absolute(path))):
                if folder in self._projects:
                    return folder
        return ""

    def usings_of(self, project: str) -> list[str]:
        """The namespaces that a project brings into each of its files."""
        return self._items(project, "Using")

    def _items(self, project: str, tag: str) -> list[str]:
        return list(self._projects.get(project, {}).get(tag, ()))

    @cached_property
    def _projects(self) -> dict[str, dict[str, Any]]:
        paths = sorted(self.layout.absolute(path) for path in self.layout.files if path.endswith(".csproj"))
        return {dirname(path): self.layout.read(path, _parse_items) for path in paths}


def _parse_items(text: str) -> dict[str, Any]:
    """The values of a project file's items, by tag.

    >>> _parse_items('<Using Include="Shop" /> <Using Include="A.B" Alias="C" /> <!-- <Using Include="Old" /> -->')
    {'Using': ['Shop']}
    """
    items: dict[str, list[str]] = {}
    for item in _ITEM.finditer(text):
        if item["tag"] and not item["alias"]:
            items.setdefault(item["tag"], []).append(item["value"])
    return items
