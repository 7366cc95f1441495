"""The languages that are graphed. Each folder exports one `Language`, as `base` describes it.

`conditionals` reads the `#if` that C, C++ and C# share. `frameworks` lists the readers of routes, and `ecosystems`
those of installed libraries.
"""

from collections.abc import Collection

from seqthink_codegraph.languages import c, csharp, go, java, javascript, kotlin, php, python, ruby, rust, swift
from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.symbols.names import ModuleRules

LANGUAGES = tuple(
    module.LANGUAGE for module in (python, javascript, go, java, csharp, rust, c, php, ruby, kotlin, swift)
)
FOLDER_MODULES = frozenset(language.modules.folder_module for language in LANGUAGES if language.modules.folder_module)
"""The names, without a suffix, of the files that stand for their folder in some language."""
INSTALL_FOLDERS = tuple(language.install_folder for language in LANGUAGES if language.install_folder)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_NOT_GRAPHED = {
    ".clj": "Clojure",
    ".cljs": "Clojure",
    ".pyx": "Cython",
    ".dart": "Dart",
    ".ex": "Elixir",
    ".exs": "Elixir",
    ".hs": "Haskell",
    ".jl": "Julia",
    ".ipynb": "Jupyter",
    ".lua": "Lua",
    ".mdx": "MDX",
    ".m": "Objective-C",
    ".mm": "Objective-C",
    ".ml": "OCaml",
    ".pl": "Perl",
    ".pm": "Perl",
    ".R": "R",
    ".scala": "Scala",
    ".zig": "Zig",
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


def ungraphed_language_of(path: str) -> str | None:
    """The name of a file's language, if it is one that we know of but cannot read."""
    return _NOT_GRAPHED.get(suffix_of(path))


def names_only_language_of(path: str) -> str | None:
    """The name of a file's language, if it has definitions but no edges or resolved references."""
    language = language_of(path)
    if language is None or language.binder.binds:
        return None
    return language.suffixes[suffix_of(path)]


def is_test(path: str) -> bool:
    """Whether a file's path alone marks it as a test."""
    language = language_of(path)
    return bool(language and language.is_test(path))


def has_private_names(path: str) -> bool:
    """Whether a file must export a top-level name before another file can import it."""
    return module_rules_of(path).has_private_names


def module_rules_of(path: str) -> ModuleRules:
    """How a file hands names to other files. The defaults, if it is in no language that we read."""
    language = language_of(path)
    return language.modules if language else ModuleRules()


def vendored_folders(files: Collection[str]) -> tuple[str, ...]:
    """The folders, each with a final slash, in which a project may keep copies of its dependencies."""
    folders: list[str] = []
    for language in LANGUAGES:
        if language.vendored:
            folders += language.vendored(files)
    return tuple(folders)
