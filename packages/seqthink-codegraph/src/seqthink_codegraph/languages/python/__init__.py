"""Python."""

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.python.manifests import MANIFESTS
from seqthink_codegraph.languages.python.outline import outline
from seqthink_codegraph.languages.python.resolver import PythonResolver, is_test
from seqthink_codegraph.symbols.model import Use


def _uses(path: str, source: bytes, words: frozenset[str]) -> list[Use] | None:
    from seqthink_codegraph.languages.python.uses import uses  # libcst takes a third of a second to import.

    return uses(source, words)


LANGUAGE = Language(
    suffixes={".py": "Python", ".pyi": "Python", ".pyw": "Python"},
    manifests=MANIFESTS,
    outline=outline,
    resolver=PythonResolver,
    uses=_uses,
    is_test=is_test,
    has_private_names=False,
    erases_types=False,
)
