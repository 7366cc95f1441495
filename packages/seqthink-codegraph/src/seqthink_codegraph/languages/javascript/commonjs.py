"""CommonJS, read as if it were ESM: `require` makes an import, and an assignment to `exports` an export."""

import re

from seqthink_codegraph.symbols.facts import Definition, Expression, Facts

DEFAULT_EXPORT = "default"
"""The name of `export default`, and of what `module.exports` is set to."""
WHOLE_EXPORT = "module.exports"

_ASSIGNS_WHOLE_EXPORT = re.compile(rb"module\.exports\s*=\s*\Z")
_LONGEST_ASSIGNMENT = 40


def exported_name(target: str) -> str | None:
    """The name that an assignment to a member of the exports gives.

    >>> exported_name("exports.a"), exported_name("module.exports.b"), exported_name("module.exports")
    ('a', 'b', None)
    """
    owner, _, name = target.rpartition(".")
    return name if owner in ("exports", WHOLE_EXPORT) else None


def is_whole_export(source: bytes, start: int) -> bool:
    """Whether the value at an offset is assigned to `module.exports`."""
    return _ASSIGNS_WHOLE_EXPORT.search(source, max(start - _LONGEST_ASSIGNMENT, 0), start) is not None


def read_variable(facts: Facts, variable: Definition) -> None:
    """Makes an import of a variable that holds `require(...)` or `await import(...)`, or a part of one."""
    if not variable.name or not _is_loaded(variable.value):
        return
    variable.kind, variable.signature = "import", ""
    if variable.value and variable.value.form == "load":  # The module may itself be a function or a class.
        use = Expression("import", variable.name, variable.start, variable.line, variable.scope, definition=variable)
        facts.expressions.append(use)


def _is_loaded(value: Expression | None) -> bool:
    """Whether a value is a loaded module, or is taken from one by members, patterns and `await`."""
    while value and (value.form == "member" or value.form == "definition" or value.name == "await"):
        value = value.definition.value if value.definition else value.inner
    return value is not None and value.form == "load"


def read_assigned_function(function: Definition, owner_name: str) -> None:
    """Makes a top-level function of one that is assigned to `exports.name` or `module.exports`."""
    is_whole = owner_name == "module" and function.name == "exports"
    if not is_whole and owner_name != "exports":
        return
    function.kind, function.owner = "function", None
    function.add_flag("commonjs")
    if is_whole:
        function.name = DEFAULT_EXPORT
