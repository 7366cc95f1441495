"""What `.csproj` files say: which projects see which, and the namespaces that every file uses."""

import re
from functools import cached_property
from posixpath import dirname
from typing import Any

from seqthink_codegraph.disk.layout import joined
from seqthink_codegraph.symbols.hooks.resolving import Resolver

_ITEM = re.compile(r"""<!--.*?-->|<(ProjectReference|Using)\s+Include\s*=\s*["']([^"']+)["']\s*(Alias)?""", re.DOTALL)


class CSharpResolver(Resolver):
    def can_see(self, user: str, path: str) -> bool:
        seen = [self.project_of(user)]
        for project in seen:  # The list grows while it is read.
            references = (
                dirname(joined(project, one)) for one in self._projects.get(project, {}).get("ProjectReference", ())
            )
            seen += [one for one in references if one not in seen]
        return self.project_of(path) in seen

    def project_of(self, path: str) -> str:
        """The folder of the nearest project above a file, or nothing."""
        above = self.layout.upwards(dirname(self.layout.absolute(path)))
        return next((folder for folder in above if folder in self._projects), "") if self._projects else ""

    def usings_of(self, project: str) -> list[str]:
        return list(self._projects.get(project, {}).get("Using", ()))

    @cached_property
    def _projects(self) -> dict[str, dict[str, Any]]:
        paths = sorted(self.layout.absolute(path) for path in self.layout.files if path.endswith(".csproj"))
        return {dirname(path): self.layout.read(path, _parse) for path in paths}


def _parse(text: str) -> dict[str, Any]:
    items: dict[str, list[str]] = {}
    for kind, value, alias in _ITEM.findall(text):
        items.setdefault(alias or kind, []).append(value)
    return items
