"""Finds the module that `go.mod` requires for an import: in `vendor`, at a replacement's path, or in the cache."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from seqthink_codegraph.dependencies.packages import Package, Surroundings, Unavailable, folder_within, resolved

_MAJOR_VERSION = re.compile(r"[/.]v\d+$")
_DIRECTIVE = re.compile(r"^(module|require|replace)\s*(?:\((.*?)^\s*\)|([^\n]*))", re.MULTILINE | re.DOTALL)


def package_name(import_path: str) -> str:
    """What a package is most likely called.

    >>> package_name("github.com/redis/go-redis/v9")
    'redis'
    """
    return _MAJOR_VERSION.sub("", import_path).rpartition("/")[2].removeprefix("go-").removesuffix("-go")


@dataclass
class ModFile:
    """What a `go.mod` says."""

    folder: Path
    module: str = ""
    required: dict[str, str] = field(default_factory=dict)
    replaced: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """By module and version, which is empty for any. A replacement without a version is a folder."""

    @classmethod
    def parse(cls, folder: Path, text: str) -> "ModFile":
        parsed = cls(folder)
        for directive, block, single in _DIRECTIVE.findall(re.sub(r"(?m)(?:^|\s)//.*", "", text)):
            for line in (block or single).replace('"', "").splitlines():
                old, _, new = line.partition("=>")
                module, version = [*old.split(), "", ""][:2]
                if directive == "module":
                    parsed.module = module
                elif directive == "require" and module:
                    parsed.required[module] = version
                elif new.strip():
                    parsed.replaced[module, version] = new.split()[0], "".join(new.split()[1:2])
        return parsed


def mod_file(surroundings: Surroundings, start: Path) -> ModFile | None:
    for folder in surroundings.upwards(start):
        if text := surroundings.read(folder / "go.mod"):
            return ModFile.parse(folder, text)
    return None


def find_module(surroundings: Surroundings, manifest: ModFile, module: str) -> Package:
    """Raises Unavailable."""
    version = manifest.required[module]
    source, source_version = manifest.replaced.get((module, version)) or manifest.replaced.get(
        (module, ""), (module, version)
    )
    folder = folder_within(manifest.folder / "vendor", manifest.folder / "vendor" / module)
    if folder is None and not source_version:
        folder = _replacement(surroundings, resolved(manifest.folder / source), module)
    elif folder is None:
        cache = _module_cache(surroundings)
        folder = folder_within(cache, cache / _escaped(f"{source}@{source_version}"))
    if folder is None:
        raise Unavailable(f"{module} {version} is required in go.mod, but is not downloaded. Run go mod download.")
    address = f"https://pkg.go.dev/{source}@{source_version}" if source_version else ""
    return Package(module, source_version or version, folder, documentation=address)


def _replacement(surroundings: Surroundings, folder: Path, module: str) -> Path:
    if not surroundings.holds(folder):
        raise Unavailable(f"go.mod replaces {module} with a folder outside the roots. Add it with --root to read it.")
    if not os.path.isdir(folder):
        raise Unavailable(f"go.mod replaces {module} with {folder}, which is no folder.")
    return folder


def _module_cache(surroundings: Surroundings) -> Path:
    first_workspace = surroundings.environment.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go"
    return surroundings.folder_named("GOMODCACHE") or resolved(Path(first_workspace, "pkg", "mod"))


def _escaped(path: str) -> str:
    """The cache writes a capital as `!` and the small letter."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", path)
