"""libcst's view of a file's names, which checks a rename independently of our binder."""

import libcst
from libcst.metadata import MetadataWrapper, PositionProvider, ScopeProvider

from seqthink_codegraph.languages.python.pruning import without_unrelated_code


def undefined_lines(source: bytes, names: frozenset[str]) -> set[int]:
    """The lines where one of the names is read, though nothing binds it. For a syntax error, its line."""
    try:
        module = libcst.parse_module(without_unrelated_code(source, names).decode())
    except libcst.ParserSyntaxError as error:
        return {error.editor_line}
    wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
    scopes = set(filter(None, wrapper.resolve(ScopeProvider).values()))
    lines = set()
    for scope in scopes:
        for name in names:
            for access in scope.accesses[name]:
                if not access.referents:
                    lines.add(wrapper.resolve(PositionProvider)[access.node].start.line)
    return lines
