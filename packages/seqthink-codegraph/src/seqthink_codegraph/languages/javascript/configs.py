"""The settings of `tsconfig.json` and `jsconfig.json` that decide where an import leads."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from posixpath import basename, dirname
from typing import Any

from seqthink_codegraph.disk.layout import Layout, joined, strings, table
from seqthink_codegraph.languages.javascript.packages import Packages, split_specifier
from seqthink_common.files import jsonc
from seqthink_common.files.globs import matches_any

Settings = dict[str, tuple[Any, str]]
"""Each value, with the folder of the config that declares it."""


class Config:
    def __init__(self, folder: str, settings: Settings, references: Iterable[str] = ()) -> None:
        self.folder = folder
        self.references = list(references)
        self._settings = settings

    def value(self, name: str) -> Any:
        return self._settings.get(name, (None,))[0]

    def places(self, name: str) -> list[str]:
        """A setting that holds paths, each made absolute."""
        value, start = self._settings.get(name, (None, ""))
        return [self._absolute(path, start) for path in strings(value)]

    @cached_property
    def aliases(self) -> Mapping[str, list[str]]:
        """`paths`, with absolute targets."""
        paths, declared_in = self._settings.get("paths", (None, ""))
        start = next(iter(self.places("baseUrl")), declared_in)
        return {alias: [self._absolute(one, start) for one in strings(to)] for alias, to in table(paths).items()}

    def includes(self, path: str) -> bool:
        lists_files = "include" in self._settings or "files" in self._settings
        included = self.places("include") if lists_files else [self.folder]
        return path in self.places("files") or (
            _is_under(path, included) and not _is_under(path, self.places("exclude"))
        )

    def _absolute(self, path: str, start: str) -> str:
        return joined(start, path.replace("${configDir}", self.folder))


def _is_under(path: str, globs: list[str]) -> bool:
    return matches_any(path, (f"{glob}/**" for glob in globs))


class Configs:
    def __init__(self, layout: Layout, packages: Packages) -> None:
        self._layout = layout
        self._packages = packages
        self._loaded: dict[str, Config] = {}
        self._nearest: dict[str, Config] = {}
        self._none = Config(layout.top, {})

    def governing(self, path: str) -> Config:
        """The nearest config, or the project that it refers to which includes this file."""
        nearest = self._nearest_to(dirname(path))
        projects = self._with_references(nearest, set()) if nearest.references else ()
        return next((config for config in projects if config.includes(path)), nearest)

    def beside(self, folder: str) -> list[Config]:
        """Every config in a folder, `tsconfig.build.json` and the like among them."""
        return [self._load(path) for path in self._by_folder.get(folder, ())]

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(path for path in self._layout.files if path.endswith(".json")):
            if basename(path).startswith(("tsconfig", "jsconfig")):
                by_folder.setdefault(dirname(self._layout.absolute(path)), []).append(self._layout.absolute(path))
        return by_folder

    def _nearest_to(self, folder: str) -> Config:
        if folder not in self._nearest:
            paths = (f"{above}/{kind}config.json" for above in self._layout.upwards(folder) for kind in ("ts", "js"))
            self._nearest[folder] = next(map(self._load, filter(self._layout.has, paths)), self._none)
        return self._nearest[folder]

    def _with_references(self, config: Config, seen: set[str]) -> Iterator[Config]:
        yield config
        for path in config.references:
            if path not in seen:
                seen.add(path)
                yield from self._with_references(self._load(path), seen)

    def _load(self, path: str) -> Config:
        if path not in self._loaded:
            listed = self._layout.read(path, jsonc.load).get("references")
            places = strings([table(one).get("path") for one in listed]) if isinstance(listed, list) else []
            references = (joined(dirname(path), to if to.endswith(".json") else f"{to}/tsconfig.json") for to in places)
            self._loaded[path] = Config(dirname(path), self._settings(path, ()), references)
        return self._loaded[path]

    def _settings(self, path: str, heirs: tuple[str, ...]) -> Settings:
        if path in heirs:
            self._layout.report(path, "extends itself")
            return {}
        config = self._layout.read(path, jsonc.load)
        settings: Settings = {}
        for name in strings(config.get("extends")):
            if base := next(filter(self._layout.exists, self._bases(name, dirname(path))), None):
                settings |= self._settings(base, (*heirs, path))
            elif name.startswith("."):
                self._layout.report(path, f"extends {name}, which is missing")
        own = table(config, "compilerOptions") | {
            key: config[key] for key in ("files", "include", "exclude") if key in config
        }
        return settings | {key: (value, dirname(path)) for key, value in own.items()}

    def _bases(self, name: str, folder: str) -> Iterator[str]:
        """The files that an `extends` may mean."""
        if name.startswith((".", "/")):
            stems = [joined(folder, name)]
        else:
            package_name, subpath = split_specifier(name)
            stems = [f"{above}/node_modules/{name}" for above in self._layout.upwards(folder)]
            if package := self._packages.named(package_name, folder):
                stems = [*package.exported(subpath, frozenset(("require",))), joined(package.folder, subpath), *stems]
        for stem in stems:
            yield from [stem] if stem.endswith(".json") else [f"{stem}.json", f"{stem}/tsconfig.json"]
