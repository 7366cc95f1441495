"""Finds the file that an import loads, as the TypeScript compiler would after an install and before any build."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname, normpath, splitext

from seqthink_codegraph.disk.layout import Layout, joined, strings
from seqthink_codegraph.languages.javascript.configs import Config, Configs
from seqthink_codegraph.languages.javascript.packages import Package, Packages, best_match, split_specifier
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Destination, Link, Outline

_SCRIPT_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
# Node and the bundlers also try these, which the compiler does not.
_OTHER_ENDINGS = (".mjs", ".mts", ".cjs", ".cts", ".vue", ".svelte", ".json")
_SOURCES_OF = {
    **dict.fromkeys((".js", ".ts"), _SCRIPT_ENDINGS),
    **dict.fromkeys((".jsx", ".tsx"), (".tsx", ".ts", ".d.ts", ".jsx", ".js")),
    **dict.fromkeys((".mjs", ".mts"), (".mts", ".d.mts", ".mjs")),
    **dict.fromkeys((".cjs", ".cts"), (".cts", ".d.cts", ".cjs")),
}
_BUILT_ENDING = re.compile(r"(?:\.d\.[cm]?ts|\.[cm]?js)$")
_DECLARATION_ENDING = re.compile(r"\.d\.([cm]?)ts$")
_USUAL_OUTPUT = re.compile(r"/(?:(?:dist|build|lib|out|esm?|cjs|types|dts)/)+(?:src/)?")
_RELATIVE = re.compile(r"\.\.?(?:/|$)")
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_SCHEME = re.compile(r"([a-z]+):")
_MAIN_FIELDS = ("typings", "types", "main", "module", "source")
# Aliases that frameworks set up in code, or in a config that a build writes.
_USUAL_ALIASES = {"@/*": ("src/*", "*"), "~/*": ("src/*", "app/*", "*"), "$lib/*": ("src/lib/*",), "$lib": ("src/lib",)}
_PLATFORMS = (".ios", ".android", ".native", ".web", ".macos", ".windows")
_PLATFORM_PACKAGES = ("react-native", "react-native-web", "expo", "@nativescript/core")
_NODE_MODULES = re.compile(
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|domain"
    "|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl"
    r"|stream|string_decoder|timers|tls|tty|url|util|v8|vm|wasi|worker_threads|zlib|bun|\$app|\$env|\$service-worker"
)

_Answer = tuple[Destination, str]
_NOWHERE: _Answer = ("nowhere", "")


class JavaScriptResolver(Resolver):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._packages = Packages(layout)
        self._configs = Configs(layout, self._packages)
        self._answers: dict[tuple[str, str, Config, str], list[_Answer]] = {}
        self._files: dict[str, str | None] = {}

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        absolute = self.layout.absolute(path)
        folder, config = dirname(absolute), self._configs.governing(absolute)
        # Only a relative import differs between the folders of a package, so the others share their answers.
        shared = next((package.folder for package in self._packages.around(folder)), self.layout.top)
        for found in outline.imports:
            is_relative = found.module.startswith(".") or "!" in found.module or found.form == "path"
            start = folder if is_relative else shared
            key = found.module, start, config, "require" if path.endswith(".cts") else found.form
            if key not in self._answers:
                self._answers[key] = [_NOWHERE] if found.form == "computed" else self._on_each_platform(*key)
            also = "default" if found.form == "require" else ""
            yield from (Link(found, *answer, also=also) for answer in self._answers[key])

    def implied_by(self, path: str) -> list[str]:
        """An import that the compiler reads from `a.d.ts` runs `a.js`."""
        script = _DECLARATION_ENDING.sub(r".\1js", path)
        return [script] if script != path and script in self.layout.files else []

    def entry_points(self) -> Iterator[str]:
        for package in self._packages.all():
            main = package.exported(".", None) or package.places("main", "module")
            for places in (*([place] for place in package.places("bin")), main):
                yield from filter(None, [self._source_of(places, package)])

    def _on_each_platform(self, specifier: str, folder: str, config: Config, form: str) -> list[_Answer]:
        """`./Button` means `Button.ios.js` on one platform and `Button.js` on another, so it leads to both."""
        answer = self._resolve(specifier, folder, config, form)
        suffixes = [*filter(None, strings(config.value("moduleSuffixes"))), *self._platforms]
        if not suffixes or answer[0] == "builtin":
            return [answer]
        if answer[0] == "file":
            stem = splitext(self.layout.absolute(answer[1]).replace(".d.ts", ".ts"))[0]
            variants = [_answer(self._with_ending(stem + suffix, _SCRIPT_ENDINGS)) for suffix in suffixes]
        else:
            spellings = (f"{specifier}{index}{suffix}" for index in ("", "/index") for suffix in suffixes)
            variants = [self._resolve(spelling, folder, config, form) for spelling in spellings]
        return [one for one in dict.fromkeys([answer, *variants]) if one[0] == "file"] or [answer]

    @cached_property
    def _platforms(self) -> tuple[str, ...]:
        packages = (*self._packages.all(), *self._packages.around(self.layout.top))
        is_native = any(name in package.dependencies for package in packages for name in _PLATFORM_PACKAGES)
        return _PLATFORMS if is_native else ()

    def _started(self, path: str, folder: str) -> str | None:
        """A program's path starts at the file, at the working directory, or at the top of a site."""
        package = next((package.folder for package in self._packages.around(folder)), self.layout.top)
        starts = (folder, package, f"{package}/public", f"{package}/static")
        return self._first(joined(start, path.lstrip("/")) for start in starts)

    def _resolve(self, specifier: str, folder: str, config: Config, form: str) -> _Answer:
        specifier = specifier.rpartition("!")[2].partition("?")[0]  # Loaders and queries are for the bundler.
        if form == "path" and (file := self._started(specifier, folder)):
            return "file", file
        if form == "path" and "/" not in specifier:
            return _NOWHERE
        if _RELATIVE.match(specifier):
            return _answer(self._relative(specifier, folder, config))
        alias = best_match(config.aliases, specifier)
        places = [normpath(target.replace("*", alias[1])) for target in config.aliases[alias[0]]] if alias else []
        if file := self._first([*places, *(joined(base, specifier) for base in config.places("baseUrl"))]):
            return "file", file
        conditions = frozenset(("types", "node", form, *strings(config.value("customConditions"))))
        answer = (
            self._private(specifier, folder, conditions)
            if specifier[:1] == "#"
            else self._bare(specifier, folder, conditions)
        )
        if answer[0] == "package" and not self._packages.is_dependency(answer[1], folder):
            # An alias that leads to no file is a broken import, not a package that happens to share its name.
            return _NOWHERE if alias and alias[0] != "*" and "/node_modules/" not in "".join(places) else answer
        return answer

    def _relative(self, specifier: str, folder: str, config: Config) -> str | None:
        place = joined(folder, specifier)
        if specifier.endswith(("/", ".")):
            return self._in_folder(place)
        roots = config.places("rootDirs")
        inside = [place[len(root) :] for root in roots if place.startswith(root + "/")]
        return self._first([place, *(root + rest for rest in inside for root in roots)])

    def _private(self, specifier: str, folder: str, conditions: frozenset[str]) -> _Answer:
        for package in self._packages.around(folder)[:1]:
            targets = package.imported(specifier, conditions) or package.imported(specifier, None)
            if file := self._source_of([joined(package.folder, to) for to in targets if to[:1] == "."], package):
                return "file", file
            if targets and targets[0][:1] != ".":
                return self._bare(targets[0], folder, conditions)
        return _NOWHERE

    def _bare(self, specifier: str, folder: str, conditions: frozenset[str]) -> _Answer:
        name, subpath = split_specifier(specifier)
        if scheme := _SCHEME.match(specifier):
            return "builtin" if scheme[1] in ("node", "bun", "data", "astro") else "package", name
        if _NODE_MODULES.fullmatch(name) and subpath in (".", "./promises", "./strict", "./types", "./web", "./posix"):
            return "builtin", name
        if package := self._packages.named(name, folder):
            return _answer(self._in_package(package, subpath, conditions))
        if self._packages.is_dependency(name, folder):
            return "package", name
        # Never for a lone name: `uuid.ts` that imports "uuid" means the package.
        starts = [*(package.folder for package in self._packages.around(folder)[:1]), self.layout.top]
        alias = best_match(_USUAL_ALIASES, specifier)
        paths = (
            [to.replace("*", alias[1]) for to in _USUAL_ALIASES[alias[0]]] if alias else [specifier] * (subpath != ".")
        )
        if file := self._first(joined(start, path.lstrip("/")) for start in starts for path in paths):
            return "file", file
        if _NODE_MODULES.fullmatch(name):
            return "builtin", name
        return ("package", name) if _PACKAGE_NAME.fullmatch(name) and name != "src" else _NOWHERE

    def _in_package(self, package: Package, subpath: str, conditions: frozenset[str]) -> str | None:
        if package.manifest.get("exports") is None:
            places = [*(package.places(*_MAIN_FIELDS) if subpath == "." else ()), joined(package.folder, subpath)]
            return self._source_of(places, package) or self._load(joined(f"{package.folder}/src", subpath))
        # Other conditions, such as "source" and "development", often name the file that the usual ones are built from.
        return self._source_of([*package.exported(subpath, conditions), *package.exported(subpath, None)], package)

    def _source_of(self, places: list[str], package: Package) -> str | None:
        """The first of a package's targets that exists, or the file that it is built from."""
        declared = (one for place in places for one in (*self._declared_sources(place, package), place))
        start = len(package.folder)
        outputs = filter(None, (_USUAL_OUTPUT.match(place, start) for place in places))
        rests = [_BUILT_ENDING.sub("", output.string[output.end() :]) for output in outputs]
        usual = (f"{package.folder}/{source}{rest}" for source in ("src/", "lib/", "") for rest in rests)
        return self._first(declared) or self._first(usual)

    def _declared_sources(self, place: str, package: Package) -> Iterator[str]:
        for config in self._configs.beside(package.folder):
            for output in (*config.places("declarationDir"), *config.places("outDir")):
                if place.startswith(output + "/"):
                    rest = _BUILT_ENDING.sub("", place[len(output) :])
                    yield from (
                        root + rest for root in config.places("rootDir") or (f"{config.folder}/src", config.folder)
                    )

    def _first(self, places: Iterable[str]) -> str | None:
        return next(filter(None, map(self._load, places)), None)

    def _load(self, place: str) -> str | None:
        if place not in self._files:
            stem, ending = splitext(place)
            is_source = ending in (".ts", ".tsx", ".mts", ".cts")
            self._files[place] = (
                (self.layout.file_at(place) if is_source else None)
                or self._with_ending(stem, _SOURCES_OF.get(ending, ()))
                or self._with_ending(place, ("", *_SCRIPT_ENDINGS) if ending else _SCRIPT_ENDINGS)
                or self._in_folder(place)
                or self._with_ending(place, (*_OTHER_ENDINGS, ""))
            )
        return self._files[place]

    def _in_folder(self, folder: str) -> str | None:
        package = self._packages.at(folder) if self.layout.is_inside(folder) else None
        mains = [place for place in package.places(*_MAIN_FIELDS) if place.startswith(folder + "/")] if package else []
        return self._first(mains) or self._with_ending(f"{folder}/index", _SCRIPT_ENDINGS + _OTHER_ENDINGS)

    def _with_ending(self, stem: str, endings: Iterable[str]) -> str | None:
        return next(filter(None, (self.layout.file_at(stem + ending) for ending in endings)), None)


def _answer(file: str | None) -> _Answer:
    return ("file", file) if file else _NOWHERE
