"""Finds the crate that `Cargo.lock` names: in `vendor`, in Cargo's registry, or among its git checkouts."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seqthink_codegraph.dependencies.packages import (
    Package,
    Surroundings,
    Unavailable,
    entries_of,
    folder_within,
    web_address,
)
from seqthink_codegraph.disk.layout import strings, table

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def manifest_of(package: Package) -> dict[str, Any]:
    return parsed(package.read(package.folder / "Cargo.toml").decode())


def _as_in_code(name: object) -> str:
    return str(name).replace("-", "_")


def _declared(manifest: dict[str, Any]) -> dict[str, str]:
    """Each dependency's package, by the name that code uses for it."""
    found = {}
    for holder in (manifest, table(manifest, "workspace"), *map(table, table(manifest, "target").values())):
        for key in _DEPENDENCY_TABLES:
            for name, details in table(holder, key).items():
                found[_as_in_code(name)] = str(table(details).get("package", name))
    return found


class Crates:
    """The crates that a project's lock file names."""

    def __init__(self, surroundings: Surroundings, start: Path) -> None:
        self._surroundings = surroundings
        self._locked: list[dict[str, Any]] = []
        self._top = start
        self._manifests: list[dict[str, Any]] = []
        """From the asking crate's up to the workspace's."""
        for folder in surroundings.upwards(start):
            self._manifests += filter(None, [parsed(surroundings.read(folder / "Cargo.toml"))])
            locked = parsed(surroundings.read(folder / "Cargo.lock")).get("package")
            if isinstance(locked, list):
                self._locked, self._top = list(map(table, locked)), folder
                break

    def find(self, name: str, user: Package | None) -> Package | None:
        """The crate that `user`, or else the project, calls by a name. Raises Unavailable."""
        manifests = [manifest_of(user)] if user else self._manifests
        renamed = [
            declared[_as_in_code(name)] for declared in map(_declared, manifests) if _as_in_code(name) in declared
        ]
        wanted = {_as_in_code(package) for package in renamed or [name]}
        versions = [locked for locked in self._locked if _as_in_code(locked.get("name")) in wanted]
        if renamed and not versions:
            raise Unavailable(f"{renamed[0]} is declared in Cargo.toml, but is not in Cargo.lock. Run cargo fetch.")
        versions = [locked for locked in versions if "source" in locked]  # The others are the project's own.
        if not versions:
            return None
        # Where there are several versions, the lock file says after each user's name which one it gets.
        used = self._used_by(table(manifests[0], "package") if manifests else {})
        chosen = [locked for locked in versions if f"{locked['name']} {locked.get('version')}" in used] or versions
        return self._on_disk(chosen[-1])

    def _used_by(self, user: dict[str, Any]) -> set[str]:
        entries = [locked for locked in self._locked if locked.get("name") == user.get("name")]
        entries = [locked for locked in entries if locked.get("version") == user.get("version")] or entries
        return {used.partition(" (")[0] for locked in entries for used in strings(locked.get("dependencies"))}

    def _on_disk(self, locked: dict[str, Any]) -> Package:
        """The folder of a lock file's entry, checked against the crate's own manifest. Raises Unavailable."""
        name, version = str(locked["name"]), str(locked.get("version", ""))
        for store, candidate in self._places(name, version, str(locked["source"])):
            folder = folder_within(store, candidate)
            about = table(manifest_of(Package(name, version, folder)), "package") if folder else {}
            is_this_version = not isinstance(about.get("version"), str) or about["version"] == version
            if folder and about.get("name") == name and is_this_version:
                address = web_address(about.get("documentation"))
                if not address and "crates.io" in locked["source"]:
                    address = f"https://docs.rs/{name}/{version}"
                return Package(name, version, folder, documentation=address)
        raise Unavailable(f"{name} {version} is in Cargo.lock, but is not downloaded. Run cargo fetch.")

    def _places(self, name: str, version: str, source: str) -> Iterator[tuple[Path, Path]]:
        """Each folder that may hold a crate, after the store that it must not lead out of."""
        vendor = self._top / "vendor"
        yield from ((vendor, vendor / f"{name}-{version}"), (vendor, vendor / name))
        home = self._surroundings.folder_named("CARGO_HOME", ".cargo") or self._top
        registry, checkouts = home / "registry" / "src", home / "git" / "checkouts"
        for index in entries_of(registry):
            yield registry, registry / index / f"{name}-{version}"
        commit = source.partition("#")[2][:7]
        if not commit:
            return
        for repository in entries_of(checkouts):
            for inside in ("", name, f"crates/{name}"):
                yield checkouts, checkouts / repository / commit / inside
