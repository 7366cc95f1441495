"""The project's own npm packages: their names, workspaces, and `exports` and `imports` maps."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname, relpath
from typing import Any, NamedTuple

from seqthink_codegraph.disk.layout import Layout, joined, strings, table
from seqthink_common.files.globs import matches_any

Conditions = frozenset[str] | None
"""The conditions of an `exports` or `imports` map that hold. None accepts every one."""

_DEPENDENCY_LISTS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_LOCAL_VERSIONS = ("workspace:", "file:", "link:", "portal:", "./", "../")
_NPM_ALIAS = re.compile(r"npm:(?P<name>@?[^@]+)(?:@[\^~=v]*(?P<major>\d+)?.*)?")
_WORKSPACE_ALIAS = re.compile(r"workspace:(?P<name>@?[^@]+)@.*")
# The key's own line, and those below it that are indented, empty, items or comments.
_PNPM_PACKAGES = re.compile(r"^packages:(.*(?:\n(?:[\s#-].*)?$)*)", re.MULTILINE)
_PNPM_ITEM = re.compile(r"""\#.* | "([^"]*)" | '([^']*)' | ([^\s\[\],"'-][^\s\[\],]*)""", re.VERBOSE)


class PatternMatch(NamedTuple):
    pattern: str
    starred: str
    """What the pattern's `*` stands for."""

    def fill(self, target: str) -> str:
        return target.replace("*", self.starred)


def split_specifier(specifier: str) -> tuple[str, str]:
    """The package and the subpath that an import names.

    >>> split_specifier("@a/b/c"), split_specifier("a")
    (('@a/b', './c'), ('a', '.'))
    """
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join([".", *parts[length:]])


def best_match(patterns: Iterable[str], text: str) -> PatternMatch | None:
    """The pattern that is exactly a text, or else the matching one with most before its `*`, and then most after.

    >>> best_match(["@/*", "@/ui/*"], "@/ui/button")
    PatternMatch(pattern='@/ui/*', starred='button')
    """
    best, best_lengths = None, (-1, -1)
    for pattern in patterns:
        if pattern == text:
            return PatternMatch(pattern, "")
        head, star, tail = pattern.partition("*")
        if not (star and text.startswith(head) and text[len(head) :].endswith(tail)):
            continue
        if (len(head), len(tail)) > best_lengths:
            best = PatternMatch(pattern, text.removeprefix(head).removesuffix(tail))
            best_lengths = len(head), len(tail)
    return best


class Package:
    """A folder with a `package.json`. A place is an absolute path, at which there may be no file."""

    def __init__(self, folder: str, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self.manifest = manifest
        self.dependencies: dict[str, Any] = {}
        """The version of each package that it depends on in any way."""
        for key in _DEPENDENCY_LISTS:
            self.dependencies |= table(manifest, key)

    def exported(self, subpath: str, conditions: Conditions) -> list[str]:
        """The places that `exports` offers for a subpath, in order."""
        exports = self.manifest.get("exports")
        has_subpaths = any(key.startswith(".") for key in table(exports))
        by_subpath = table(exports) if has_subpaths else {".": exports}
        return [joined(self.folder, target) for target in _targets_for(by_subpath, subpath, conditions)]

    def imported(self, specifier: str, conditions: Conditions) -> list[str]:
        """The targets that `imports` offers for a `#name`, as written."""
        return _targets_for(table(self.manifest, "imports"), specifier, conditions)

    def has_major_version(self, major: str | None) -> bool:
        """Whether the package is of a major version, or states none. None stands for any."""
        return major is None or str(self.manifest.get("version", major)).partition(".")[0] == major

    def places(self, *fields: str) -> list[str]:
        """The places that these fields of the manifest name, at any depth."""
        places = []
        for field in fields:
            places += [joined(self.folder, target) for target in _targets(self.manifest.get(field), None)]
        return places


def _targets_for(entries: dict[str, Any], key: str, conditions: Conditions) -> list[str]:
    """The targets that an `exports` or `imports` map has for a key."""
    match = best_match(entries, key)
    if match is None:
        return []
    return [match.fill(target) for target in _targets(entries[match.pattern], conditions)]


def _targets(entry: Any, conditions: Conditions) -> Iterator[str]:
    """The paths in an entry, which is a path, a list of entries, or a table of entries by condition."""
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, list):
        for choice in entry:
            yield from _targets(choice, conditions)
    else:
        for condition, choice in table(entry).items():
            if conditions is None or condition in conditions or condition == "default":
                yield from _targets(choice, conditions)


class Packages:
    """Finds the project's packages by folder and by name. Folders are absolute."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._loaded: dict[str, Package | None] = {}
        self._around: dict[str, list[Package]] = {}

    def at(self, folder: str) -> Package | None:
        if folder not in self._loaded:
            path = f"{folder}/package.json"
            self._loaded[folder] = None
            if self._layout.has(path):
                self._loaded[folder] = Package(folder, self._layout.read(path, json.loads))
        return self._loaded[folder]

    def around(self, folder: str) -> list[Package]:
        """The packages that hold a folder, innermost first."""
        if folder not in self._around:
            self._around[folder] = list(filter(None, map(self.at, self._layout.upwards(folder))))
        return self._around[folder]

    def top_of(self, folder: str) -> str:
        """The folder of the innermost package around a folder, or else the project's."""
        around = self.around(folder)
        return around[0].folder if around else self._layout.top

    def all(self) -> list[Package]:
        folders = map(dirname, self._layout.named("package.json"))
        return list(filter(None, map(self.at, folders)))

    def is_dependency(self, name: str, folder: str) -> bool:
        return any(name in package.dependencies for package in self.around(folder))

    def named(self, name: str, folder: str) -> Package | None:
        """The project's package that a name means in a folder, as if a workspace install had linked them all."""
        for user in self.around(folder):
            if name in user.dependencies:
                return self._depended_on(name, user, folder)
        return self._likeliest(name, folder)

    def _depended_on(self, name: str, user: Package, folder: str) -> Package | None:
        """The project's package that one of a manifest's dependencies is, going by the version that it asks for."""
        version = str(user.dependencies[name])
        if version.startswith(_LOCAL_VERSIONS):
            linked = self.at(joined(user.folder, version.split(":", 1)[-1]))
            renamed = _WORKSPACE_ALIAS.fullmatch(version)
            if renamed:
                name = renamed["name"]
            return linked or self._likeliest(name, folder)
        alias = _NPM_ALIAS.fullmatch(version)
        if alias:  # An alias is also the way to install an older release beside the project's own.
            candidates = self._by_name.get(alias["name"], [])
            return next((package for package in candidates if package.has_major_version(alias["major"])), None)
        # A package outside every workspace, such as a fixture called "react", does not replace a published one.
        return next((package for package in self._by_name.get(name, []) if package.folder in self._members), None)

    def _likeliest(self, name: str, folder: str) -> Package | None:
        """Of the packages with a name: one around a folder, or else a workspace's, or else any."""
        candidates = self._by_name.get(name, [])
        around = [package for package in self.around(folder) if package in candidates]
        members = [package for package in candidates if package.folder in self._members]
        return next(iter(around or members or candidates), None)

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
        workspaces = [(package.folder, package.manifest.get("workspaces")) for package in packages]
        for path in self._layout.named("pnpm-workspace.yaml"):
            workspaces.append((dirname(path), self._layout.read(path, _parse_pnpm_workspace)))
        members = set()
        for top, listing in workspaces:
            written = strings(table(listing).get("packages", listing))
            globs = [glob.removeprefix("./").rstrip("/") for glob in written]
            if not globs:
                continue
            left_out = [glob.removeprefix("!") for glob in globs if glob.startswith("!")]
            for package in packages:
                place = relpath(package.folder, top)
                if matches_any(place, globs) and not matches_any(place, left_out):
                    members.add(package.folder)
        return members


def _parse_pnpm_workspace(text: str) -> dict[str, list[str]]:
    r"""Reads the one list that we need, in block or flow style, which saves installing a YAML parser.

    >>> _parse_pnpm_workspace("packages:\n  - apps/*  # Ours.\n  - '!apps/old'\ncatalog: {}")
    {'packages': ['apps/*', '!apps/old']}
    """
    section = _PNPM_PACKAGES.search(text)
    items = _PNPM_ITEM.findall(section[1]) if section else []
    return {"packages": list(filter(None, map("".join, items)))}
