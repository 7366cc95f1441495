"""Facts as JSON, the form in which they leave a worker and lie in the cache.

Scopes, definitions and expressions are three lists of rows. A reference to one of them is its place in its list,
counted from 1, and 0 stands for None. What `Facts.connect` can work out again is left out.
"""

import json
from typing import Any

from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Lines, Scope, Span
from seqthink_codegraph.symbols.vocabulary import parse_flags

_Row = list[Any]
_Numbers = dict[Scope | Definition | Expression | None, int]


def facts_to_json(facts: Facts) -> str:
    numbers: _Numbers = {None: 0}
    for items in (facts.scopes, facts.definitions, facts.expressions):
        numbers.update(zip(items, range(1, len(items) + 1), strict=True))
    scopes = [_scope_row(scope, numbers) for scope in facts.scopes]
    definitions = [_definition_row(definition, numbers) for definition in facts.definitions]
    expressions = [_expression_row(expression, numbers) for expression in facts.expressions]
    document = [facts.package, facts.error_line, scopes, definitions, expressions]
    return json.dumps(document, separators=(",", ":"), check_circular=False)


def facts_from_json(path: str, text: str) -> Facts:
    """Reads what `facts_to_json` wrote. Raises ValueError, TypeError or IndexError for anything else."""
    facts = Facts(path)
    facts.package, facts.error_line, scope_rows, definition_rows, expression_rows = json.loads(text)

    scopes: list[Any] = [None]
    for kind, start, end, body_start, parent in scope_rows:
        scopes.append(Scope(kind, start, end, body_start, facts, scopes[parent]))

    definitions: list[Any] = [None]
    for row in definition_rows:
        definitions.append(_read_definition(row, scopes))

    expressions: list[Any] = [None]
    expression_numbered = expressions.__getitem__
    for form, name, start, line, scope, flags, part_numbers, definition in expression_rows:
        parts = tuple(map(expression_numbered, part_numbers)) if part_numbers else ()
        expressions.append(
            Expression(form, name, start, line, scopes[scope], parse_flags(flags), parts, definitions[definition])
        )

    # Definitions and expressions refer to each other, so one direction has to wait until both exist.
    for definition, row in zip(definitions[1:], definition_rows, strict=True):
        definition.type, definition.value, definition.owner, *bases = map(expression_numbered, row[-1])
        definition.bases = tuple(bases)

    facts.scopes, facts.definitions, facts.expressions = scopes[1:], definitions[1:], expressions[1:]
    facts.connect()
    return facts


def _scope_row(scope: Scope, numbers: _Numbers) -> _Row:
    return [scope.kind, scope.start, scope.end, scope.body_start, numbers[scope.parent]]


def _expression_row(expression: Expression, numbers: _Numbers) -> _Row:
    return [
        expression.form,
        expression.name,
        expression.start,
        expression.line,
        numbers[expression.scope],
        " ".join(expression.flags),
        [numbers[part] for part in expression.parts] if expression.parts else (),
        numbers[expression.definition],
    ]


def _definition_row(definition: Definition, numbers: _Numbers) -> _Row:
    parts = (definition.type, definition.value, definition.owner, *definition.bases)
    return [
        definition.kind,
        definition.name,
        definition.start,
        definition.line,
        definition.span,
        definition.lines,
        numbers[definition.scope],
        " ".join(definition.flags),
        definition.signature,
        definition.module,
        definition.reach,
        definition.checksum,
        numbers[definition.body],
        [numbers[part] for part in parts],
    ]


def _read_definition(row: _Row, scopes: list[Any]) -> Definition:
    kind, name, start, line, span, lines, scope, flags, signature, module, reach, checksum, body, _parts = row
    return Definition(
        kind,
        name,
        start,
        line,
        Span._make(span),
        Lines._make(lines),
        scopes[scope],
        parse_flags(flags),
        signature,
        module,
        Span._make(reach),
        checksum,
        scopes[body],
    )
