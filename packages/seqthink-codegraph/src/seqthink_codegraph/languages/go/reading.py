"""What Go's queries cannot say."""

from seqthink_codegraph.symbols.facts import USES, Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.hooks.reading import Syntax


class GoSyntax(Syntax):
    def finish(self, facts: Facts, source: bytes) -> None:
        results: dict[Scope | None, list[Expression | None]] = {}
        constant: Definition | None = None
        for one in list(facts.definitions):
            if "result" in one.flags:
                results.setdefault(one.scope, []).append(one.type)
            elif "constant" in one.flags:
                if constant and not (one.type or one.value or "opaque" in one.flags):  # It repeats the one above.
                    one.type, one.value = constant.type, constant.value
                constant = one
            elif "variadic" in one.flags:
                one.type = facts.implied("builtin", "slice", one, (one.type,))
            elif "several" in one.flags:
                one.name = ""
            elif one.kind == "class" and not one.name and one.body:
                facts.definitions += filter(None, (_embedded_field(base, one.body) for base in one.bases))
            if one.name == "_":
                one.name = ""
            elif not one.name[:1].isupper():
                one.flags |= {"unexported"}
        for one in facts.definitions:
            if one.type and one.type.form == "tuple":
                one.type.parts = tuple(results.get(one.body, one.type.parts))
                one.type = one.type.parts[0] if len(one.type.parts) == 1 else one.type

    def problem_with_name(self, old: str, new: str) -> str | None:
        if old[0].isupper() and not new[0].isupper():
            return f"{new} would not be exported, as {old} is. Start it with a capital."
        return super().problem_with_name(old, new)


def _embedded_field(base: Expression, struct: Scope) -> Definition | None:
    named = base.inner if base.form == "generic" else base
    if not (named and named.form in USES):
        return None
    span, lines = (named.start, named.start + len(named.name)), (named.line, named.line)
    return Definition("variable", named.name, named.start, named.line, span, lines, struct, type=base)
