"""What Java's queries cannot say."""

import dataclasses
import re

from seqthink_codegraph.symbols.facts import TYPES, Definition, Facts, flag_set
from seqthink_codegraph.symbols.hooks.reading import Syntax

_TEST_MARK = re.compile(rb"@(?:Parameterized|Repeated)?Test\b")


class JavaSyntax(Syntax):
    def finish(self, facts: Facts, source: bytes) -> None:
        owners = {one.body: one for one in facts.definitions if one.body}
        methods = {(one.scope, one.name) for one in facts.definitions if one.kind == "method"}
        for one in list(facts.definitions):
            if one.type and one.type.name == "var":
                one.type = None
            if one.type and not one.flags.isdisjoint(("array", "variadic")):
                one.type = facts.implied("builtin", "Array", one, (one.type,))
            if "constant" in one.flags and (enum := owners.get(one.scope)):
                own_type = facts.implied("use", enum.name, one, flags="type")
                one.type, one.bases = (None, (own_type,)) if one.body else (own_type, ())
            elif one.kind == "enum":
                one.bases += (facts.implied("builtin", "Enum", one, (facts.implied("use", one.name, one),)),)
            elif "component" in one.flags and (one.scope, one.name) not in methods:
                facts.definitions.append(dataclasses.replace(one, kind="method", flags=flag_set("accessor")))
            elif one.kind == "method" and _TEST_MARK.search(source, one.span[0], one.start):
                one.flags |= {"test"}

    def moves_for_rename(self, definition: Definition, new: str) -> dict[str, str]:
        path, own = definition.file.path, f"{definition.name}.java"
        is_named_after = definition.kind in TYPES and definition.scope.kind == "file" and f"/{path}".endswith(f"/{own}")
        return {path: f"{path.removesuffix(own)}{new}.java"} if is_named_after else {}
