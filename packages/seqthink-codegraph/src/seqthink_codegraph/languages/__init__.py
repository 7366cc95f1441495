"""The languages that are graphed. Each is one `Language`, and nothing outside this package names any of them."""

from seqthink_codegraph.languages import c, csharp, go, java, javascript, kotlin, php, python, ruby, rust, swift
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.names import ModuleRules

LANGUAGES = tuple(
    module.LANGUAGE for module in (python, javascript, go, java, csharp, rust, c, php, ruby, kotlin, swift)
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
        "Lua": ".lua",
        "MDX": ".mdx",
        "Objective-C": ".m .mm",
        "OCaml": ".ml",
        "Perl": ".pl .pm",
        "R": ".R",
        "Scala": ".scala",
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


def names_only_language_of(path: str) -> str | None:
    """The name of a file's language, if it has definitions but no edges or resolved references."""
    language = language_of(path)
    return language.suffixes[suffix_of(path)] if language and not language.binder.binds else None


def is_test(path: str) -> bool:
    language = language_of(path)
    return bool(language and language.is_test(path))


def has_private_names(path: str) -> bool:
    return module_rules_of(path).has_private_names


def module_rules_of(path: str) -> ModuleRules:
    language = language_of(path)
    return language.modules if language else ModuleRules()
