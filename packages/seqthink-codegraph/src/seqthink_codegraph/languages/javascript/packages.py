"""The project's own npm packages: their names, workspaces, and `exports` and `imports` maps."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname, relpath
from typing import Any

from seqthink_codegraph.disk.layout import Layout, joined, strings, table
from seqthink_common.files.globs import matches_any

_DEPENDENCY_LISTS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_LOCAL_VERSIONS = ("workspace:", "file:", "link:", "portal:", "./", "../")
_ALIAS = re.compile(r"npm:(?P<name>@?[^@]+)(?:@[\^~=v]*(?P<major>\d+)?.*)?")
_WORKSPACE_ALIAS = re.compile(r"workspace:(@?[^@]+)@.*")
_PNPM_PACKAGES = re.compile(r"^packages:(.*(?:\n(?:[\s#-].*)?$)*)", re.MULTILINE)
_PNPM_ITEM = re.compile(r"""#.*|"([^"]*)"|'([^']*)'|([^\s\[\],"'-][^\s\[\],]*)""")


def split_specifier(specifier: str) -> tuple[str, str]:
    """`@a/b/c` is the package `@a/b` and the subpath `./c`."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join([".", *parts[length:]])


def best_match(patterns: Iterable[str], text: str) -> tuple[str, str] | None:
    """The pattern that is exact, else the one with most before its `*`; and what the `*` stands for."""
    matches = []
    for pattern in patterns:
        if pattern == text:
            return pattern, ""
        head, star, tail = pattern.partition("*")
        if star and text.startswith(head) and text.endswith(tail) and len(text) >= len(head) + len(tail):
            matches.append((len(head), len(tail), pattern, text[len(head) : len(text) - len(tail)]))
    return max(matches)[2:] if matches else None


class Package:
    def __init__(self, folder: str, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self.manifest = manifest
        self.dependencies = {name: to for key in _DEPENDENCY_LISTS for name, to in table(manifest, key).items()}

    def exported(self, subpath: str, conditions: frozenset[str] | None) -> list[str]:
        """The places that `exports` offers for a subpath, in order. Conditions of None accept every one."""
        exports = self.manifest.get("exports")
        by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
        return [joined(self.folder, target) for target in _mapped(by_subpath, subpath, conditions)]

    def imported(self, specifier: str, conditions: frozenset[str] | None) -> list[str]:
        """The targets that `imports` offers for a `#name`, as written."""
        return _mapped(table(self.manifest, "imports"), specifier, conditions)

    def has_major_version(self, major: str | None) -> bool:
        """None stands for any."""
        return major is None or str(self.manifest.get("version", major)).partition(".")[0] == major

    def places(self, *fields: str) -> list[str]:
        """The paths in these fields of the manifest, at any depth."""
        targets = (target for field in fields for target in _targets(self.manifest.get(field), None))
        return [joined(self.folder, target) for target in targets]


def _mapped(entries: dict[str, Any], key: str, conditions: frozenset[str] | None) -> list[str]:
    match = best_match(entries, key)
    return [target.replace("*", match[1]) for target in _targets(entries[match[0]], conditions)] if match else []


def _targets(entry: Any, conditions: frozenset[str] | None) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    for choice in entry if isinstance(entry, list) else ():
        yield from _targets(choice, conditions)
    for condition, choice in table(entry).items():
        if conditions is None or condition in conditions or condition == "default":
            yield from _targets(choice, conditions)


class Packages:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._loaded: dict[str, Package | None] = {}
        self._around: dict[str, list[Package]] = {}

    def at(self, folder: str) -> Package | None:
        if folder not in self._loaded:
            path = f"{folder}/package.json"
            self._loaded[folder] = (
                Package(folder, self._layout.read(path, json.loads)) if self._layout.has(path) else None
            )
        return self._loaded[folder]

    def around(self, folder: str) -> list[Package]:
        """The packages that hold a folder, innermost first."""
        if folder not in self._around:
            self._around[folder] = list(filter(None, map(self.at, self._layout.upwards(folder))))
        return self._around[folder]

    def all(self) -> list[Package]:
        return list(filter(None, (self.at(dirname(path)) for path in self._layout.named("package.json"))))

    def is_dependency(self, name: str, folder: str) -> bool:
        return any(name in package.dependencies for package in self.around(folder))

    def named(self, name: str, folder: str) -> Package | None:
        """The project's package that a name means in a folder, as if a workspace install had linked them all."""
        around = self.around(folder)
        user = next((package for package in around if name in package.dependencies), None)
        version = str(user.dependencies[name]) if user else ""
        is_local = version.startswith(_LOCAL_VERSIONS)
        if user and is_local and (linked := self.at(joined(user.folder, version.split(":", 1)[-1]))):
            return linked
        if renamed := _WORKSPACE_ALIAS.fullmatch(version):
            name = renamed[1]
        if alias := _ALIAS.fullmatch(version):
            # An alias is also the way to install an older release beside the project's own.
            candidates = self._by_name.get(alias["name"], [])
            return next((package for package in candidates if package.has_major_version(alias["major"])), None)
        candidates = self._by_name.get(name, [])
        members = [package for package in candidates if package.folder in self._members]
        # A package outside every workspace, such as a fixture called "react", does not replace a published one.
        if user and not is_local:
            candidates = []
        own = [package for package in around if package in candidates]
        return next(iter(own or members or candidates), None)

    @cached_property
    def _by_name(self) -> dict[str, list[Package]]:
        by_name: dict[str, list[Package]] = {}
        for package in self.all():
            for name in strings(package.manifest.get("name")):
                by_name.setdefault(name, []).append(package)
        return by_name

    @cached_property
    def _members(self) -> set[str]:
        """The folders of the packages that some workspace lists."""
        packages = self.all()
        lists = [(package.folder, package.manifest.get("workspaces")) for package in packages]
        for path in self._layout.named("pnpm-workspace.yaml"):
            lists.append((dirname(path), self._layout.read(path, _parse_pnpm_workspace)))
        members = set()
        for folder, listed in lists:
            globs = [glob.removeprefix("./").rstrip("/") for glob in strings(table(listed).get("packages", listed))]
            left_out = tuple(glob[1:] for glob in globs if glob.startswith("!"))
            for package in packages if globs else ():
                place = relpath(package.folder, folder)
                if matches_any(place, globs) and not matches_any(place, left_out):
                    members.add(package.folder)
        return members


def _parse_pnpm_workspace(text: str) -> dict[str, list[str]]:
    """Reads the one list that we need, in block or flow style, which saves installing a YAML parser."""
    section = _PNPM_PACKAGES.search(text)
    items = _PNPM_ITEM.findall(section[1]) if section else []
    return {"packages": list(filter(None, map("".join, items)))}
