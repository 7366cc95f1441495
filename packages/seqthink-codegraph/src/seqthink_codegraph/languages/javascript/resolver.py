"""Finds the file that an import loads, as the TypeScript compiler would after an install and before any build."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, normpath, splitext
from typing import NamedTuple

from seqthink_codegraph.disk.layout import Layout, joined, strings
from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT
from seqthink_codegraph.languages.javascript.configs import Config, Configs
from seqthink_codegraph.languages.javascript.files import MAIN_FIELDS, SCRIPT_ENDINGS, Files
from seqthink_codegraph.languages.javascript.packages import Package, Packages, best_match, split_specifier
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Destination, ImportForm, Link, Outline

_DECLARATION_ENDING = re.compile(r"\.d\.([cm]?)ts$")
_RELATIVE = re.compile(r"\.\.?(?:/|$)")
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_SCHEME = re.compile(r"([a-z]+):")
_BUILTIN_SCHEMES = ("node", "bun", "data", "astro")
_BUILTIN_MODULE = re.compile(
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|domain"
    "|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl"
    r"|stream|string_decoder|timers|tls|tty|url|util|v8|vm|wasi|worker_threads|zlib|bun|\$app|\$env|\$service-worker"
)
# With any other subpath, as in `util/dates`, the name may be a folder of the project.
_BUILTIN_SUBPATHS = (".", "./promises", "./strict", "./types", "./web", "./posix")
# Aliases that frameworks set up in code, or in a config that a build writes.
_USUAL_ALIASES = {"@/*": ("src/*", "*"), "~/*": ("src/*", "app/*", "*"), "$lib/*": ("src/lib/*",), "$lib": ("src/lib",)}
_PLATFORMS = (".ios", ".android", ".native", ".web", ".macos", ".windows")
_PLATFORM_PACKAGES = ("react-native", "react-native-web", "expo", "@nativescript/core")


class _Request(NamedTuple):
    """All that decides where an import leads."""

    specifier: str
    folder: str
    config: Config
    form: ImportForm


class _Answer(NamedTuple):
    leads_to: Destination
    target: str = ""


_NOWHERE = _Answer("nowhere")


def _to_file(file: str | None) -> _Answer:
    return _Answer("file", file) if file else _NOWHERE


class JavaScriptResolver(Resolver):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._packages = Packages(layout)
        self._configs = Configs(layout, self._packages)
        self._files = Files(layout, self._packages, self._configs)
        self._answers: dict[_Request, list[_Answer]] = {}

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        absolute = self.layout.absolute(path)
        folder, config = dirname(absolute), self._configs.governing(absolute)
        package_top = self._packages.top_of(folder)
        for found in outline.imports:
            # Only a relative import differs between the folders of a package, so the others share their answers.
            is_relative = found.module.startswith(".") or "!" in found.module or found.form == "path"
            form: ImportForm = "require" if path.endswith(".cts") and found.form == "import" else found.form
            request = _Request(found.module, folder if is_relative else package_top, config, form)
            if request not in self._answers:
                self._answers[request] = self._on_each_platform(request)
            # `require` gives what was assigned to `module.exports`.
            also = DEFAULT_EXPORT if found.form == "require" else ""
            for answer in self._answers[request]:
                yield Link(found, answer.leads_to, answer.target, also=also)

    def implied_by(self, path: str) -> list[str]:
        """An import that the compiler reads from `a.d.ts` runs `a.js`."""
        script = _DECLARATION_ENDING.sub(r".\1js", path)
        return [script] if script != path and script in self.layout.files else []

    def entry_points(self) -> Iterator[str]:
        """Each package's programs, and its main module."""
        for package in self._packages.all():
            files = [self._files.source_of([program], package) for program in package.places("bin")]
            main_places = package.exported(".", None) or package.places("main", "module")
            files.append(self._files.source_of(main_places, package))
            yield from filter(None, files)

    def _on_each_platform(self, request: _Request) -> list[_Answer]:
        """`./Button` means `Button.ios.js` on one platform and `Button.js` on another, so it leads to both."""
        if request.form == "computed":
            return [_NOWHERE]
        answer = self._resolve(request)
        suffixes = [*filter(None, strings(request.config.value("moduleSuffixes"))), *self._platforms]
        if not suffixes or answer.leads_to == "builtin":
            return [answer]
        variants = self._platform_variants(request, answer, suffixes)
        files = [found for found in dict.fromkeys([answer, *variants]) if found.leads_to == "file"]
        return files or [answer]

    def _platform_variants(self, request: _Request, plain: _Answer, suffixes: list[str]) -> Iterator[_Answer]:
        """Where an import leads with each platform's suffix. `plain` is where it leads without one."""
        if plain.leads_to == "file":
            stem = splitext(self.layout.absolute(plain.target).replace(".d.ts", ".ts"))[0]
            for suffix in suffixes:
                yield _to_file(self._files.with_ending(stem + suffix, SCRIPT_ENDINGS))
            return
        for stem in (request.specifier, f"{request.specifier}/index"):
            for suffix in suffixes:
                yield self._resolve(request._replace(specifier=stem + suffix))

    @cached_property
    def _platforms(self) -> tuple[str, ...]:
        """The suffixes of each platform's own files, if the project is built for several."""
        for package in (*self._packages.all(), *self._packages.around(self.layout.top)):
            if any(name in package.dependencies for name in _PLATFORM_PACKAGES):
                return _PLATFORMS
        return ()

    def _resolve(self, request: _Request) -> _Answer:
        """Where one import leads, leaving platforms aside."""
        specifier = request.specifier.rpartition("!")[2].partition("?")[0]  # Loaders and queries are for the bundler.
        if request.form == "path":
            program = self._program(specifier, request.folder)
            if program or "/" not in specifier:
                return _to_file(program)
        if _RELATIVE.match(specifier):
            return _to_file(self._relative(specifier, request.folder, request.config))
        return self._non_relative(specifier, request)

    def _program(self, path: str, folder: str) -> str | None:
        """A program's path starts at the file, at the working directory, or at the top of a site."""
        top = self._packages.top_of(folder)
        starts = (folder, top, f"{top}/public", f"{top}/static")
        return self._files.first(joined(start, path.lstrip("/")) for start in starts)

    def _relative(self, specifier: str, folder: str, config: Config) -> str | None:
        """The folders in `rootDirs` count as one, so a place in one of them is tried in each."""
        place = joined(folder, specifier)
        if specifier.endswith(("/", ".")):
            return self._files.in_folder(place)
        places = [place]
        roots = config.places("rootDirs")
        for own_root in roots:
            if place.startswith(own_root + "/"):
                places += [root + place.removeprefix(own_root) for root in roots]
        return self._files.first(places)

    def _non_relative(self, specifier: str, request: _Request) -> _Answer:
        """Tries the config's `paths` and `baseUrl`, and then packages."""
        config, folder = request.config, request.folder
        alias = best_match(config.aliases, specifier)
        alias_places = []
        if alias:
            alias_places = [normpath(alias.fill(target)) for target in config.aliases[alias.pattern]]
        base_places = [joined(base, specifier) for base in config.places("baseUrl")]
        file = self._files.first(alias_places + base_places)
        if file:
            return _to_file(file)

        conditions = frozenset(("types", "node", request.form, *strings(config.value("customConditions"))))
        if specifier.startswith("#"):
            answer = self._private(specifier, folder, conditions)
        else:
            answer = self._bare(specifier, folder, conditions)
        if answer.leads_to != "package" or self._packages.is_dependency(answer.target, folder):
            return answer
        # An alias that leads to no file is a broken import, not a package that happens to share its name.
        if alias and alias.pattern != "*" and not any("/node_modules/" in place for place in alias_places):
            return _NOWHERE
        return answer

    def _private(self, specifier: str, folder: str, conditions: frozenset[str]) -> _Answer:
        """`#name` leads to what the innermost package's `imports` say: a file, or another package."""
        around = self._packages.around(folder)
        if not around:
            return _NOWHERE
        package = around[0]
        targets = package.imported(specifier, conditions) or package.imported(specifier, None)
        places = [joined(package.folder, target) for target in targets if target.startswith(".")]
        file = self._files.source_of(places, package)
        if file is None and targets and not targets[0].startswith("."):
            return self._bare(targets[0], folder, conditions)
        return _to_file(file)

    def _bare(self, specifier: str, folder: str, conditions: frozenset[str]) -> _Answer:
        """Where `name` or `name/subpath` leads.

        It tries a built-in module, one of the project's packages, a declared dependency and a file by custom, in that
        order. Anything else that is spelled like a package is taken for one.
        """
        name, subpath = split_specifier(specifier)
        scheme = _SCHEME.match(specifier)
        if scheme:
            return _Answer("builtin" if scheme[1] in _BUILTIN_SCHEMES else "package", name)
        has_builtin_name = _BUILTIN_MODULE.fullmatch(name)
        if has_builtin_name and subpath in _BUILTIN_SUBPATHS:
            return _Answer("builtin", name)
        package = self._packages.named(name, folder)
        if package:
            return _to_file(self._in_package(package, subpath, conditions))
        if self._packages.is_dependency(name, folder):
            return _Answer("package", name)
        file = self._by_custom(specifier, folder)
        if file:
            return _to_file(file)
        if has_builtin_name:
            return _Answer("builtin", name)
        if _PACKAGE_NAME.fullmatch(name) and name != "src":
            return _Answer("package", name)
        return _NOWHERE

    def _by_custom(self, specifier: str, folder: str) -> str | None:
        """The file that a usual alias such as `@/a` names, or a path from the top of the package or the project."""
        alias = best_match(_USUAL_ALIASES, specifier)
        if alias:
            paths = [alias.fill(target) for target in _USUAL_ALIASES[alias.pattern]]
        elif split_specifier(specifier)[1] != ".":
            paths = [specifier]
        else:
            return None  # A `uuid.ts` that imports "uuid" means the package.
        starts = (self._packages.top_of(folder), self.layout.top)
        return self._files.first(joined(start, path.lstrip("/")) for start in starts for path in paths)

    def _in_package(self, package: Package, subpath: str, conditions: frozenset[str]) -> str | None:
        """The source of what one of the project's packages offers under a subpath."""
        if package.manifest.get("exports") is not None:
            # Other conditions, such as "source", often name the file that the usual ones are built from.
            places = package.exported(subpath, conditions) + package.exported(subpath, None)
            return self._files.source_of(places, package)
        places = package.places(*MAIN_FIELDS) if subpath == "." else []
        places.append(joined(package.folder, subpath))
        return self._files.source_of(places, package) or self._files.at(joined(f"{package.folder}/src", subpath))
