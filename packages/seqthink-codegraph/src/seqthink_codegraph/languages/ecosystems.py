"""The languages whose installed libraries can be read. One is imported only when a question needs it."""

from importlib import import_module
from typing import TYPE_CHECKING

from seqthink_codegraph.dependencies.docs import comment_above
from seqthink_codegraph.languages import go, javascript, python, rust
from seqthink_codegraph.languages.base import Language

if TYPE_CHECKING:
    from seqthink_codegraph.dependencies.ecosystem import Ecosystem

_FOLDERS = {python.LANGUAGE: "python", javascript.LANGUAGE: "javascript", go.LANGUAGE: "go", rust.LANGUAGE: "rust"}
READ_FOR = "Python, TypeScript, JavaScript, Go and Rust"


def ecosystem_of(language: Language | None) -> "type[Ecosystem] | None":
    if language not in _FOLDERS:
        return None
    ecosystem: type[Ecosystem] = import_module(f"{__package__}.{_FOLDERS[language]}.dependencies.modules").ECOSYSTEM
    return ecosystem


def doc_in(language: Language, source: bytes, first_line: int) -> str:
    """The docstring or comment of the definition that starts on a line, in any language."""
    ecosystem = ecosystem_of(language)
    return ecosystem.doc(source, first_line) if ecosystem else comment_above(source, first_line, ("//", "# "))
