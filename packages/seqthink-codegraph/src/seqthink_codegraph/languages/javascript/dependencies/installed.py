"""Finds a package in `node_modules`, and the file that its manifest gives for an import."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seqthink_codegraph.dependencies.packages import Package, Surroundings, Unavailable, resolved, web_address
from seqthink_codegraph.disk.layout import table

_SPECIFIER = re.compile(r"(?P<package>(?:@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*)(?:/(?P<subpath>.*))?")
_CONDITIONS = ("types", "import", "default", "node", "module")
_OF_LAST_RESORT = "require"
_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_SCRIPT_SUFFIX = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
_DEEPEST_CONDITION = 10


def split_specifier(specifier: str) -> tuple[str, str] | None:
    """
    >>> split_specifier("@aws-sdk/client-s3/commands")
    ('@aws-sdk/client-s3', 'commands')
    """
    match = _SPECIFIER.fullmatch(specifier)
    return (match["package"], match["subpath"] or "") if match else None


def types_package_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def find_package(surroundings: Surroundings, start: Path, folder: Path, name: str) -> Package | None:
    """As Node looks for it from `folder`. Raises Unavailable.

    Links are followed, as pnpm needs, but only into the roots or a `node_modules` folder at or above `start`.
    """
    stores = [above / "node_modules" for above in (start, *start.parents)]
    for above in (folder, *folder.parents):
        if os.path.isdir(above / "node_modules" / name):
            real = resolved(above / "node_modules" / name)
            if not (surroundings.holds(real) or any(real.is_relative_to(store) for store in stores)):
                raise Unavailable(f"{name} is a link that leads out of node_modules and the roots, so it is not read.")
            manifest = manifest_of(Package(name, "", real))
            address = web_address(manifest.get("documentation"), manifest.get("homepage"))
            return Package(name, str(manifest.get("version", "")), real, documentation=address)
    return None


def manifest_of(package: Package, folder: Path | None = None) -> dict[str, Any]:
    return _parsed(package.read((folder or package.folder) / "package.json").decode())


def _parsed(text: str) -> dict[str, Any]:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def declared_version(surroundings: Surroundings, start: Path, name: str) -> str | None:
    for folder in surroundings.upwards(start):
        manifest = _parsed(surroundings.read(folder / "package.json"))
        for key in _DEPENDENCY_TABLES:
            if name in table(manifest, key):
                return str(table(manifest, key)[name])
    return None


def entry_file(package: Package, subpath: str, *, typed: bool) -> Path | None:
    """The file for `package/subpath`: its types, or else its JavaScript."""
    for target in _targets(package, subpath):
        if found := file_at(package, package.folder / target, typed=typed):
            return found
    return None


def _targets(package: Package, subpath: str) -> Iterator[str]:
    """The paths that a manifest gives for a subpath, the most binding first. They may lack their suffixes."""
    manifest = manifest_of(package)
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    yield from _mapped(table(exports), f"./{subpath}" if subpath else ".")
    if subpath:
        for paths in table(manifest, "typesVersions").values():
            yield from _mapped(table(paths), subpath)
    inner = manifest_of(package, package.folder / subpath)
    for key in ("types", "typings", "main"):
        if isinstance(inner.get(key), str):
            yield f"./{subpath}/{inner[key]}"
    yield subpath


def _mapped(paths: dict[str, Any], wanted: str) -> Iterator[str]:
    yield from _choices(paths.get(wanted))
    for key in sorted((key for key in paths if "*" in key), key=len, reverse=True):
        before, _, after = key.partition("*")
        if wanted.startswith(before) and wanted.endswith(after):
            middle = wanted.removeprefix(before).removesuffix(after)
            yield from (target.replace("*", middle) for target in _choices(paths[key]))


def _choices(target: object, depth: int = 0) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    elif depth < _DEEPEST_CONDITION:
        conditions = table(target)
        options = [conditions[key] for key in conditions if key in _CONDITIONS] + [conditions.get(_OF_LAST_RESORT)]
        for option in filter(None, target if isinstance(target, list) else options):
            yield from _choices(option, depth + 1)


def file_at(package: Package, path: Path, *, typed: bool) -> Path | None:
    """The file that a path means, with or without its suffix."""
    written = str(path)
    stem = _SCRIPT_SUFFIX.sub("", written)
    suffix = _SCRIPT_SUFFIX.search(written)
    flavour = suffix[1] if suffix else ""
    if typed:
        candidates = [f"{stem}.d.{flavour}ts", f"{stem}.d.ts", f"{stem}.{flavour}ts", f"{stem}.tsx"]
        candidates += [f"{stem}/index.d.ts", f"{stem}/index.ts"]
    else:
        candidates = [written] if suffix and "js" in suffix[0] else []
        candidates += [f"{stem}.js", f"{stem}.cjs", f"{stem}.mjs", f"{stem}/index.js"]
    return next(filter(None, (package.file(Path(candidate)) for candidate in candidates)), None)


def subpaths_of(package: Package) -> list[str]:
    keys = table(manifest_of(package), "exports")
    return [key[2:] for key in keys if key.startswith("./") and not key.endswith(".json")]
