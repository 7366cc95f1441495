"""What Java's queries cannot say."""

import dataclasses
import re

from seqthink_codegraph.symbols.facts import TYPES, Definition, Facts
from seqthink_codegraph.symbols.gaps import gap
from seqthink_codegraph.symbols.hooks.reading import Syntax
from seqthink_codegraph.symbols.vocabulary import NO_FLAGS, flag_set

_TEST_MARK = re.compile(rb"@(?:Parameterized|Repeated)?Test\b")


class JavaSyntax(Syntax):
    grammar_gaps = (
        gap(rb"^(import module [\w.]+;)"),
        # A constructor's call of another, after other statements, is read as the call of a method.
        gap(rb";\s*(super|this)\(", b"call"),
        # The annotation in `String @Nullable ... names`.
        gap(rb"(@\w+) ?\.\.\."),
    )

    def finish(self, facts: Facts, source: bytes) -> None:
        """Adds what Java leaves unsaid: the base and constants' type of an enum, and a record's accessors."""
        owners = facts.owners()
        methods = {(method.scope, method.name) for method in facts.definitions if method.kind == "method"}
        for definition in list(facts.definitions):
            _read_declared_type(facts, definition)
            if "constant" in definition.flags and definition.scope in owners:
                _read_enum_constant(facts, definition, enum=owners[definition.scope])
            elif definition.kind == "enum":  # `enum A` extends `Enum<A>`.
                itself = facts.add_implied("use", definition.name, definition)
                definition.bases += (facts.add_implied("builtin", "Enum", definition, itself),)
            elif "component" in definition.flags and (definition.scope, definition.name) not in methods:
                accessor = dataclasses.replace(definition, kind="method", flags=NO_FLAGS)
                facts.definitions.append(accessor)
            elif definition.kind == "method" and _TEST_MARK.search(source, definition.span.start, definition.start):
                definition.add_flag("test")

    def moves_for_rename(self, definition: Definition, new: str) -> dict[str, str]:
        """A file is called after its top-level type."""
        if definition.kind not in TYPES or definition.scope.kind != "file":
            return {}
        path = definition.file.path
        folder, slash, file_name = path.rpartition("/")
        if file_name != f"{definition.name}.java":
            return {}
        return {path: f"{folder}{slash}{new}.java"}


def _read_declared_type(facts: Facts, definition: Definition) -> None:
    """`var` declares no type. `int a[]` and `int... a` declare arrays."""
    if definition.type is None:
        return
    if definition.type.name == "var":
        definition.type = None
    elif definition.has_any("array", "variadic"):
        definition.type = facts.add_implied("builtin", "Array", definition, definition.type)


def _read_enum_constant(facts: Facts, constant: Definition, enum: Definition) -> None:
    """A constant is of its enum's type, and its body is a subclass of that."""
    enum_type = facts.add_implied("use", enum.name, constant, flags=flag_set("type"))
    if constant.body:
        constant.bases = (enum_type,)
    else:
        constant.type = enum_type
