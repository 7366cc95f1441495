"""Finds the project's file at a place, which is an absolute path that may lack an ending or name build output."""

import re
from collections.abc import Iterable, Iterator
from posixpath import splitext

from seqthink_codegraph.disk.layout import Layout
from seqthink_codegraph.languages.javascript.configs import Configs
from seqthink_codegraph.languages.javascript.packages import Package, Packages

SCRIPT_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
MAIN_FIELDS = ("typings", "types", "main", "module", "source")

# Node and the bundlers also try these, which the compiler does not.
_OTHER_ENDINGS = (".mjs", ".mts", ".cjs", ".cts", ".vue", ".svelte", ".json")
_TYPESCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts")
# The endings that are tried in place of the one that an import has, since `./a.js` may mean `a.ts`.
_IN_PLACE_OF = {
    **dict.fromkeys((".js", ".ts"), SCRIPT_ENDINGS),
    **dict.fromkeys((".jsx", ".tsx"), (".tsx", ".ts", ".d.ts", ".jsx", ".js")),
    **dict.fromkeys((".mjs", ".mts"), (".mts", ".d.mts", ".mjs")),
    **dict.fromkeys((".cjs", ".cts"), (".cts", ".d.cts", ".cjs")),
}
_BUILT_ENDING = re.compile(r"(?:\.d\.[cm]?ts|\.[cm]?js)$")
_USUAL_OUTPUT = re.compile(r"/(?:(?:dist|build|lib|out|esm?|cjs|types|dts)/)+(?:src/)?")
_USUAL_SOURCES = ("src/", "lib/", "")


class Files:
    def __init__(self, layout: Layout, packages: Packages, configs: Configs) -> None:
        self._layout = layout
        self._packages = packages
        self._configs = configs
        self._found: dict[str, str | None] = {}

    def first(self, places: Iterable[str]) -> str | None:
        """The file at the first place that has one."""
        return next(filter(None, map(self.at, places)), None)

    def at(self, place: str) -> str | None:
        if place not in self._found:
            self._found[place] = self._find(place)
        return self._found[place]

    def _find(self, place: str) -> str | None:
        """Tries a place in the compiler's order, and then as a bundler would."""
        stem, ending = splitext(place)
        exact = self._layout.file_at(place)
        if exact and ending in _TYPESCRIPT_ENDINGS:
            return exact
        file = self.with_ending(stem, _IN_PLACE_OF.get(ending, ()))
        if file is None and ending:
            file = exact
        return (
            file
            or self.with_ending(place, SCRIPT_ENDINGS)
            or self.in_folder(place)
            or self.with_ending(place, _OTHER_ENDINGS)
            or exact
        )

    def in_folder(self, folder: str) -> str | None:
        """The file that stands for a folder: the main one of its `package.json`, or else its index."""
        package = self._packages.at(folder) if self._layout.is_inside(folder) else None
        main = None
        if package:
            main = self.first(place for place in package.places(*MAIN_FIELDS) if place.startswith(folder + "/"))
        return main or self.with_ending(f"{folder}/index", SCRIPT_ENDINGS + _OTHER_ENDINGS)

    def with_ending(self, stem: str, endings: Iterable[str]) -> str | None:
        for ending in endings:
            file = self._layout.file_at(stem + ending)
            if file:
                return file
        return None

    def source_of(self, places: list[str], package: Package) -> str | None:
        """The first of a package's targets that exists, or the file that it is built from."""
        for place in places:
            file = self.first(self._configured_sources(place, package)) or self.at(place)
            if file:
                return file
        return self.first(_usual_sources(places, package))

    def _configured_sources(self, place: str, package: Package) -> Iterator[str]:
        """Where the source of some build output lies, by the `outDir` and `rootDir` of a package's configs."""
        for config in self._configs.beside(package.folder):
            for output in (*config.places("declarationDir"), *config.places("outDir")):
                if not place.startswith(output + "/"):
                    continue
                stem = _BUILT_ENDING.sub("", place.removeprefix(output))
                for root in config.places("rootDir") or (f"{config.folder}/src", config.folder):
                    yield root + stem


def _usual_sources(places: list[str], package: Package) -> Iterator[str]:
    """Where the sources of some build output lie by custom, such as `src/a` for `dist/esm/a.js`."""
    stems = []
    for place in places:
        output = _USUAL_OUTPUT.match(place, len(package.folder))
        if output:
            stems.append(_BUILT_ENDING.sub("", place[output.end() :]))
    for source_folder in _USUAL_SOURCES:
        for stem in stems:
            yield f"{package.folder}/{source_folder}{stem}"
