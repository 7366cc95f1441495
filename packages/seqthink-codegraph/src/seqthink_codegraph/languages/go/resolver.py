"""Finds the folder that a Go import names."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, relpath
from typing import Any

from seqthink_codegraph.disk.layout import joined
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Link, Outline

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_LOCAL_REPLACEMENT = re.compile(r"(\S+)(?:[ \t]+v\S+)?[ \t]+=>[ \t]+(\.\S*)")
_REQUIREMENT = re.compile(r"^\s*(?:require\s+)?(\S+\.\S+)\s+v\d", re.MULTILINE)


class GoResolver(Resolver):
    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        modules = self._modules_for(dirname(self.layout.absolute(path)))
        for found in outline.imports:
            name = found.module
            module = max((one for one in modules if f"{name}/".startswith(f"{one}/")), key=len, default="")
            if module and (top := modules[module]):
                folder = relpath(top + name[len(module) :], self.layout.top)
                if folder in self._folders:
                    yield Link(found, "namespace", folder)
                else:
                    yield Link(found, "package", module) if folder.startswith("..") else Link(found, "nowhere")
            elif "." in name.partition("/")[0]:
                yield Link(found, "package", module or "/".join(name.split("/")[:3]))
            else:
                yield Link(found, "builtin", name)

    def _modules_for(self, folder: str) -> dict[str, str]:
        """Each module's folder, or nothing for an outside one. What the nearest config says comes last, and wins."""
        if folder not in self._modules:
            modules = dict(self._own_modules)
            for above in reversed(list(self.layout.upwards(folder))):
                for config in (self._config(f"{above}/go.mod"), self._config(f"{above}/go.work")):
                    modules = dict.fromkeys(config.get("required", ()), "") | modules
                    modules |= {name: joined(above, place) for name, place in config.get("places", ())}
            self._modules[folder] = modules
        return self._modules[folder]

    def _config(self, path: str) -> dict[str, Any]:
        return self.layout.read(path, _parse) if self.layout.has(path) else {}

    @cached_property
    def _modules(self) -> dict[str, dict[str, str]]:
        return {}

    @cached_property
    def _own_modules(self) -> dict[str, str]:
        configs = {dirname(path): self._config(path) for path in self.layout.named("go.mod")}
        return {
            name: top for top, config in configs.items() for name, place in config.get("places", ()) if place == "."
        }

    @cached_property
    def _folders(self) -> set[str]:
        return {dirname(path) or "." for path in self.layout.files if path.endswith(".go")}


def _parse(text: str) -> dict[str, Any]:
    places = [*_LOCAL_REPLACEMENT.findall(text), *((name, ".") for name in _MODULE.findall(text))]
    return {"places": places, "required": _REQUIREMENT.findall(text)}
