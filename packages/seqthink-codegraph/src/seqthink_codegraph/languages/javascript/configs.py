"""The settings of `tsconfig.json` and `jsconfig.json` that decide where an import leads. Paths here are absolute."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from posixpath import basename, dirname
from typing import Any, NamedTuple

from seqthink_codegraph.disk.layout import Layout, joined, strings, table
from seqthink_codegraph.languages.javascript.packages import Packages, split_specifier
from seqthink_common.files import jsonc
from seqthink_common.files.globs import matches_any

_FILE_LISTS = ("files", "include", "exclude")


class _Setting(NamedTuple):
    value: Any = None
    folder: str = ""
    """That of the config which declares it, where its relative paths start."""


class Config:
    """One config, with all that it inherits."""

    def __init__(self, folder: str, settings: dict[str, _Setting], references: Iterable[str] = ()) -> None:
        self.folder = folder
        self.references = list(references)
        """The configs of the projects that it refers to."""
        self._settings = settings

    def value(self, name: str) -> Any:
        return self._settings.get(name, _Setting()).value

    def places(self, name: str) -> list[str]:
        """The paths in a setting, each made absolute."""
        setting = self._settings.get(name, _Setting())
        return self._absolute(setting.value, setting.folder)

    @cached_property
    def aliases(self) -> Mapping[str, list[str]]:
        """`paths`, with absolute targets."""
        paths = self._settings.get("paths", _Setting())
        start = next(iter(self.places("baseUrl")), paths.folder)
        return {alias: self._absolute(targets, start) for alias, targets in table(paths.value).items()}

    def includes(self, path: str) -> bool:
        """Whether a file belongs to this config's project."""
        if path in self.places("files"):
            return True
        lists_files = "include" in self._settings or "files" in self._settings
        included = self.places("include") if lists_files else [self.folder]
        return _is_under(path, included) and not _is_under(path, self.places("exclude"))

    def _absolute(self, paths: Any, start: str) -> list[str]:
        return [joined(start, path.replace("${configDir}", self.folder)) for path in strings(paths)]


def _is_under(path: str, globs: list[str]) -> bool:
    return matches_any(path, (f"{glob}/**" for glob in globs))


class Configs:
    def __init__(self, layout: Layout, packages: Packages) -> None:
        self._layout = layout
        self._packages = packages
        self._loaded: dict[str, Config] = {}
        self._nearest: dict[str, Config] = {}
        self._empty = Config(layout.top, {})

    def governing(self, path: str) -> Config:
        """The nearest config above a file, or the project that it refers to which includes the file."""
        folder = dirname(path)
        if folder not in self._nearest:
            self._nearest[folder] = self._find_nearest(folder)
        nearest = self._nearest[folder]
        if nearest.references:
            for config in self._with_references(nearest, seen=set()):
                if config.includes(path):
                    return config
        return nearest

    def beside(self, folder: str) -> list[Config]:
        """Every config in a folder, `tsconfig.build.json` and the like among them."""
        return [self._load(path) for path in self._paths_by_folder.get(folder, ())]

    @cached_property
    def _paths_by_folder(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(path for path in self._layout.files if path.endswith(".json")):
            if basename(path).startswith(("tsconfig", "jsconfig")):
                absolute = self._layout.absolute(path)
                by_folder.setdefault(dirname(absolute), []).append(absolute)
        return by_folder

    def _find_nearest(self, folder: str) -> Config:
        for above in self._layout.upwards(folder):
            for path in (f"{above}/tsconfig.json", f"{above}/jsconfig.json"):
                if self._layout.has(path):
                    return self._load(path)
        return self._empty

    def _with_references(self, config: Config, seen: set[str]) -> Iterator[Config]:
        yield config
        for path in config.references:
            if path not in seen:
                seen.add(path)
                yield from self._with_references(self._load(path), seen)

    def _load(self, path: str) -> Config:
        if path not in self._loaded:
            self._loaded[path] = Config(dirname(path), self._settings_of(path, heirs=()), self._references_of(path))
        return self._loaded[path]

    def _references_of(self, path: str) -> Iterator[str]:
        listed = self._layout.read(path, jsonc.load).get("references")
        if not isinstance(listed, list):
            return
        for target in strings([table(reference).get("path") for reference in listed]):
            yield joined(dirname(path), target if target.endswith(".json") else f"{target}/tsconfig.json")

    def _settings_of(self, path: str, heirs: tuple[str, ...]) -> dict[str, _Setting]:
        """A config's settings over those of its bases. `heirs` are the configs that led here through `extends`."""
        if path in heirs:
            self._layout.report(path, "extends itself")
            return {}
        folder, config = dirname(path), self._layout.read(path, jsonc.load)
        settings: dict[str, _Setting] = {}
        for name in strings(config.get("extends")):
            base = next(filter(self._layout.exists, self._possible_bases(name, folder)), None)
            if base:
                settings |= self._settings_of(base, (*heirs, path))
            elif name.startswith("."):
                self._layout.report(path, f"extends {name}, which is missing")
        for key, value in table(config, "compilerOptions").items():
            settings[key] = _Setting(value, folder)
        for key in _FILE_LISTS:
            if key in config:
                settings[key] = _Setting(config[key], folder)
        return settings

    def _possible_bases(self, name: str, folder: str) -> Iterator[str]:
        """The files that an `extends` may mean, best first."""
        for stem in self._base_stems(name, folder):
            if stem.endswith(".json"):
                yield stem
            else:
                yield f"{stem}.json"
                yield f"{stem}/tsconfig.json"

    def _base_stems(self, name: str, folder: str) -> Iterator[str]:
        if name.startswith((".", "/")):
            yield joined(folder, name)
            return
        package_name, subpath = split_specifier(name)
        package = self._packages.named(package_name, folder)
        if package:
            yield from package.exported(subpath, frozenset(("require",)))
            yield joined(package.folder, subpath)
        for above in self._layout.upwards(folder):
            yield f"{above}/node_modules/{name}"
