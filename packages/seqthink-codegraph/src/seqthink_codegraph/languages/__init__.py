"""The languages that are graphed. Each is one `Language`, and nothing outside this package names any of them."""

from seqthink_codegraph.languages import c, csharp, go, java, javascript, python, rust
from seqthink_codegraph.languages.base import Language

LANGUAGES = (
    python.LANGUAGE,
    javascript.LANGUAGE,
    go.LANGUAGE,
    java.LANGUAGE,
    csharp.LANGUAGE,
    rust.LANGUAGE,
    c.LANGUAGE,
)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_NOT_GRAPHED = {
    suffix: name
    for name, suffixes in {
        "Clojure": ".clj .cljs",
        "Cython": ".pyx",
        "Dart": ".dart",
        "Elixir": ".ex .exs",
        "Haskell": ".hs",
        "Julia": ".jl",
        "Jupyter": ".ipynb",
        "Kotlin": ".kt .kts",
        "Lua": ".lua",
        "MDX": ".mdx",
        "Objective-C": ".m .mm",
        "OCaml": ".ml",
        "Perl": ".pl .pm",
        "PHP": ".php",
        "R": ".R",
        "Ruby": ".rb",
        "Scala": ".scala",
        "Swift": ".swift",
        "Zig": ".zig",
    }.items()
    for suffix in suffixes.split()
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


def ungraphed_language_of(path: str) -> str | None:
    return _NOT_GRAPHED.get(suffix_of(path))


def is_test(path: str) -> bool:
    language = language_of(path)
    return bool(language and language.is_test(path))


def has_private_names(path: str) -> bool:
    language = language_of(path)
    return bool(language and language.has_private_names)
