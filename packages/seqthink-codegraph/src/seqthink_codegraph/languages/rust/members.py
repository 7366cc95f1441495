"""Looks up `a.b` and `A::b` in Rust: through `impl` blocks, traits and `Deref`."""

from functools import cached_property

from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Expression
from seqthink_codegraph.symbols.members import WHOLE_EXTENSIONS, Members
from seqthink_codegraph.symbols.overloads import Fit
from seqthink_codegraph.symbols.values import Outside, Value, definitions_in, instance_of, name_of

GIVES = Outside("gives")
"""A standard or derived method, such as `clone`, whose call gives this value's one argument."""

# The methods of pointers and pins, which we see through.
_GIVE_THEIR_RECEIVER = (
    "to_owned",
    "as_ref",
    "as_mut",
    "get_mut",
    "get_ref",
    "get_unchecked_mut",
    "project",
    "borrow",
)


class RustMembers(Members):
    def own(self, definition: Definition, name: str) -> list[Definition]:
        """Inherent methods hide those of traits."""
        members = super().own(definition, name)
        inherent = [member for member in members if member.kind in FUNCTIONS and not _implements_trait(member)]
        if not inherent:
            return members
        return [member for member in members if member.kind not in FUNCTIONS] + inherent

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """Prefers the `impl` that is for the owner's type arguments."""
        found = super().declared(owner, name, use)
        call = self.binder.calls.call_of(use) if use and found else None
        if call and name_of(owner) and not owner.is_instance:
            return [member for member in found if self._is_sure_for_outside_type(member, call)]
        if len(found) < 2:
            return found
        return [member for member in found if self._is_for(member, owner)] or found

    def _is_sure_for_outside_type(self, member: Value, call: Expression) -> bool:
        """Whether a call on an outside type, such as `usize::from(a)`, can be trusted to mean this member.

        A standard trait has many more `impl` blocks than the project adds, so the arguments must be known to fit.
        """
        if member.definition is None or not self._implements_standard_trait(member.definition):
            return True
        return self.binder.calls.score(member, call) > Fit.UNKNOWN

    def _is_for(self, member: Value, owner: Value) -> bool:
        """Whether a member's `impl` can be for the owner's type arguments."""
        written = self.owner_of(member.definition) if member.definition else None
        if written is None:
            return True
        for wanted, given in zip(written.arguments, owner.arguments, strict=False):
            if wanted is None or given is None or "type_parameter" in (wanted.kind, given.kind):
                continue
            if wanted.target != given.target:
                return False
        return True

    def hides(self, member: Definition, inherited: Definition) -> bool:
        return True

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """Tries blanket `impl` blocks, what is usually derived, and the target of `Deref`."""
        found = self._through_blanket(owner, name, use)
        if found:
            return found
        if not owner.is_instance:
            if name == "default":
                return [Value(GIVES, (instance_of(owner),))]
            return super().missing(owner, name, use)
        if name == "clone":
            return [Value(GIVES, (owner,))]
        target = self._dereferenced(owner) if name != "Target" else None
        if target and target.target != owner.target:
            return self.find(target, name, use)
        if name in _GIVE_THEIR_RECEIVER:
            return [Value(GIVES, (owner,))]
        return super().missing(owner, name, use)

    def _dereferenced(self, owner: Value) -> Value | None:
        """The `Target` of a type's `impl Deref`, if it has one."""
        aliases = self.declared(owner, "Target")
        return instance_of(self.binder.value_of(aliases[0])) if aliases else None

    def overridden(self, member: Definition) -> list[Definition]:
        """The trait's own version of a member in `impl Trait for Type`."""
        block = member.scope.owner
        if block is None or block.kind != "extension":
            return []
        overridden = []
        for trait in definitions_in(filter(None, map(self.binder.value, block.bases))):
            overridden += self.all_own(trait, member.name)
        return overridden

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return self._implements_standard_trait(member)

    def _implements_standard_trait(self, member: Definition) -> bool:
        """Whether a member is in the `impl` of a trait that is not the project's."""
        return _implements_trait(member) and all(original.file.is_library for original in self.overridden(member))

    def _through_blanket(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """The members that a type gets from a block such as `impl<T: Read> ReadExt for T`."""
        if owner.definition is None:
            return []
        traits = {ancestor.target for ancestor in self.lineage(owner.definition)}
        for parameter in self._blanket_parameters:
            bounds = set(definitions_in(filter(None, map(self.binder.value, parameter.bases))))
            if not bounds or not bounds <= traits:
                continue
            members = self.declared(Value(parameter, is_instance=owner.is_instance), name, use)
            added = [member for member in members if member.definition and member.definition.scope.owner not in bounds]
            if added:
                return [member._replace(receiver=owner) for member in added]
        return []

    @cached_property
    def _blanket_parameters(self) -> list[Definition]:
        """The T of each `impl<T> Trait for T`."""
        parameters = []
        for block in self.detached.get(WHOLE_EXTENSIONS, ()):
            owner = self.binder.value(block.owner) if block.type_parameters and block.bases else None
            if owner and owner.definition and owner.definition in block.type_parameters:
                parameters.append(owner.definition)
        return parameters


def _implements_trait(member: Definition) -> bool:
    block = member.scope.owner
    return block is not None and block.kind == "extension" and bool(block.bases)
