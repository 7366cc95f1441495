"""Finds the folder that a Go import names."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, relpath
from typing import Any

from seqthink_codegraph.disk.layout import Layout, joined
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Import, Link, Outline

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_LOCAL_REPLACEMENT = re.compile(r"(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]+(\.\S*)")
_REQUIREMENT = re.compile(r"^\s*(?:require\s+)?(\S+\.\S+)\s+v\d", re.MULTILINE)
# As in `github.com/owner/name`.
_USUAL_MODULE_PARTS = 3

_Modules = dict[str, str | None]
"""The absolute folder of each module, by its name. None for a module from outside."""


class GoResolver(Resolver):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._modules_by_folder: dict[str, _Modules] = {}

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        modules = self._modules_for(dirname(self.layout.absolute(path)))
        for found in outline.imports:
            yield self._link(found, modules)

    def _link(self, found: Import, modules: _Modules) -> Link:
        """Where one import leads, going by the module with the longest name that its path starts with."""
        package = found.module
        holding = [module for module in modules if f"{package}/".startswith(f"{module}/")]
        module = max(holding, key=len, default="")
        top = modules.get(module)
        if top:
            folder = relpath(top + package.removeprefix(module), self.layout.top)
            if folder in self._folders:
                return Link(found, "namespace", folder)
            if folder.startswith(".."):
                return Link(found, "package", module)
            return Link(found, "nowhere")
        parts = package.split("/")
        if "." in parts[0]:  # Only the standard library's paths start without a host.
            return Link(found, "package", module or "/".join(parts[:_USUAL_MODULE_PARTS]))
        return Link(found, "builtin", package)

    def _modules_for(self, folder: str) -> _Modules:
        """The modules that the files of a folder can import. What the nearest config says comes last, and wins."""
        if folder not in self._modules_by_folder:
            modules = dict(self._own_modules)
            for above in reversed(list(self.layout.upwards(folder))):
                for config in (self._config(f"{above}/go.mod"), self._config(f"{above}/go.work")):
                    for name in config.get("required", ()):
                        modules.setdefault(name, None)
                    for name, place in config.get("places", {}).items():
                        modules[name] = joined(above, place)
            self._modules_by_folder[folder] = modules
        return self._modules_by_folder[folder]

    def _config(self, path: str) -> dict[str, Any]:
        return self.layout.read(path, _parse_config) if self.layout.has(path) else {}

    @cached_property
    def _own_modules(self) -> _Modules:
        modules: _Modules = {}
        for path in self.layout.named("go.mod"):
            for name, place in self._config(path).get("places", {}).items():
                if place == ".":
                    modules[name] = dirname(path)
        return modules

    @cached_property
    def _folders(self) -> set[str]:
        return {dirname(path) or "." for path in self.layout.files if path.endswith(".go")}


def _parse_config(text: str) -> dict[str, Any]:
    r"""Reads a `go.mod` or `go.work`: the modules that it places in a folder, and those that it requires.

    >>> _parse_config("module a.io/shop\nrequire b.io/db v1.2.0\nreplace b.io/db => ../db")
    {'places': {'b.io/db': '../db', 'a.io/shop': '.'}, 'required': ['b.io/db']}
    """
    places = dict(_LOCAL_REPLACEMENT.findall(text))
    for name in _MODULE.findall(text):
        places[name] = "."
    return {"places": places, "required": _REQUIREMENT.findall(text)}
