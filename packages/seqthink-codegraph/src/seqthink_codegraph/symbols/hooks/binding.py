"""Every setting and method with which a language can change how names are bound.

`Scopes`, `Members`, `Calls` and `Binder` implement these by the rules that most languages share. A language subclasses
them, sets the settings, and overrides a method only where no setting will do. It may call their other methods but not
override them, which a test holds it to. When in doubt, answer with nothing: an unresolved use is better than a
wrong one.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.values import Bindings, Path, Value
from seqthink_codegraph.symbols.vocabulary import Operation


class ScopeHooks(ABC):
    """Looking up a bare name. A list of values is all that a name may mean, and is empty when that is unknown."""

    shares_namespaces = True
    """Whether files add their names to packages. If not, each file is a module of its own."""
    sees_outer_namespaces = False
    """Whether code in `a.b` sees the names of `a`."""
    sees_members: Literal["always", "directly", "never"] = "always"
    """Whether a bare name can mean a member of the type around it. `directly` leaves out the type's functions."""
    declares_in_order = True
    """Whether a local variable is visible only after its declaration."""
    namespaces_are_values = True
    """Whether a name can mean a namespace outside an import, and where no type is expected."""

    @abstractmethod
    def look_up(self, use: Expression) -> list[Value]:
        """What a bare name means where it stands."""

    @abstractmethod
    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Of one scope's definitions of a name, those that a use can see from its place."""

    @abstractmethod
    def accepts(self, use: Expression, definition: Definition) -> bool:
        """Whether a use can mean a definition of its name. It tells apart types, values and functions."""

    @abstractmethod
    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """What a bare name means among the members of the type that a scope belongs to."""

    @abstractmethod
    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        """What a bare name means in the namespace of a file or namespace block, and in what that imports whole."""

    @abstractmethod
    def in_namespace(self, path: Path, name: str, use: Expression | None = None) -> list[Value]:
        """What `name` means in a namespace that files share."""

    @abstractmethod
    def in_module(self, path: str, name: str) -> list[Value]:
        """What other files get when they take `name` from the file at `path`."""

    @abstractmethod
    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """Whether a use can reach a definition as a member of its namespace."""

    @abstractmethod
    def closest(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Of the definitions that several files give one name in one namespace, those that a use means."""

    @abstractmethod
    def undeclared(self, use: Expression) -> list[Value]:
        """What a name that no scope declares means: a top-level package, or something built in."""

    @abstractmethod
    def follow(self, definition: Definition) -> list[Value]:
        """What an import brings in."""

    @abstractmethod
    def home(self, file: Facts) -> Path:
        """The namespace that a file's top-level names go into."""

    @abstractmethod
    def declarations_of(self, definition: Definition) -> list[Definition]:
        """A definition, and then all that must be renamed with it: a type's parts, a variable's assignments."""


class MemberHooks(ABC):
    """Looking up `a.b`, and inheritance."""

    plain_bases: ClassVar[tuple[str, ...]] = ()
    """The outside bases that call no methods of their subclasses."""
    implicit_members: ClassVar[tuple[str, ...]] = ()
    """The names of the members that the language calls without naming them, such as `toString`."""

    @abstractmethod
    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """What `owner.name` may mean, whatever the owner is. Empty when that is unknown."""

    @abstractmethod
    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """The members called `name` that a type declares or inherits."""

    @abstractmethod
    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """What `owner.name` means when the owner does not declare it: the place for dereferencing and the like."""

    @abstractmethod
    def own(self, definition: Definition, name: str) -> list[Definition]:
        """A type's own members called `name`, without those that another of them hides."""

    @abstractmethod
    def self_of(self, scope: Scope) -> Value | None:
        """The instance that code in a scope belongs to."""

    @abstractmethod
    def type_parameters(self, definition: Definition) -> Sequence[Definition]:
        """A type's type parameters, in the order of its type arguments."""

    @abstractmethod
    def lineage(self, definition: Definition) -> list[Value]:
        """A type and all its ancestors, in the order in which members are looked up."""

    @abstractmethod
    def hides(self, member: Definition, inherited: Definition) -> bool:
        """Whether a member takes the place of another of its name, and is not an overload beside it."""

    @abstractmethod
    def overridden(self, member: Definition) -> list[Definition]:
        """What a member overrides or implements, nearest first."""

    @abstractmethod
    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        """Whether the language or outside code may call a member, with no mention of its name in the project."""

    @abstractmethod
    def is_matched_by_shape(self, member: Definition) -> bool:
        """Whether a member is of a type that others can fit, or that can fit others, without declaring so."""


class CallHooks(ABC):
    """Choosing an overload, and what a call returns."""

    has_overloads = True
    """Whether functions that share a name are different ones. If not, they are signatures of one."""
    call_member = ""
    """The member that makes an instance callable."""
    constructor_name = ""
    """What constructors are called, if not after their type."""
    widenings: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For each plain type, those that it converts to unasked, the closest first."""
    narrow_integers: ClassVar[tuple[str, ...]] = ()
    """The types that take a whole number which is written out, though an `int` does not convert to them."""
    top_type = ""
    """The type that takes any value."""

    @abstractmethod
    def choose(self, candidates: Sequence[Value], call: Expression) -> list[Value]:
        """The overloads that suit a call best. Several remain when that cannot be decided."""

    @abstractmethod
    def fit(self, given: Value | None, wanted: Value | None) -> float:
        """How well an argument suits a parameter, on the scale of `overloads.Fit`."""

    @abstractmethod
    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """The function that runs when a value is called."""

    @abstractmethod
    def callee(self, call: Expression) -> Value | None:
        """The function or constructor that a call runs."""

    @abstractmethod
    def result(self, call: Expression) -> Value | None:
        """The value that a call or a `new` gives."""

    @abstractmethod
    def expected(self, expression: Expression) -> Value | None:
        """The type that an expression's place asks for, such as that of the parameter which takes it."""

    @abstractmethod
    def unify(self, wanted: Value | None, given: Value | None, bindings: Bindings, depth: int = 0) -> None:
        """Adds to `bindings` what the type parameters in `wanted` must stand for, if `given` is to fit it."""


class BinderHooks(ABC):
    """What uses mean, and what expressions stand for."""

    binds: ClassVar[bool] = True
    """False for a language whose references are matched by name only."""
    operations: ClassVar[Mapping[Operation, Sequence[str]]] = {}
    """For each operation, such as taking an element, the members that are read or called in turn to carry it out."""
    standard_packages: ClassVar[tuple[str, ...]] = ()
    """The top-level packages that come with the language."""

    @abstractmethod
    def bind(self, use: Expression) -> list[Value]:
        """All that a use may mean, before an overload is chosen."""

    @abstractmethod
    def targets(self, use: Expression) -> list[Definition]:
        """The project's definitions that a use is known to mean."""

    @abstractmethod
    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        """A definition, with the others whose uses count as its own, such as a function's prototypes."""

    @abstractmethod
    def other_spellings(self, definition: Definition) -> Sequence[str]:
        """The names that the language itself gives a definition besides its own."""

    @abstractmethod
    def is_inactive(self, definition: Definition) -> bool:
        """Whether the usual build leaves a definition out."""

    @abstractmethod
    def replaces(self, active: Definition, inactive: Definition) -> bool:
        """Whether one definition is the usual build's version of a namesake that it leaves out."""

    @abstractmethod
    def is_super(self, receiver: Expression) -> bool:
        """Whether a call on this receiver goes to the base's own member, never to an override."""

    @abstractmethod
    def evaluate(self, expression: Expression) -> Value | None:
        """What an expression stands for. `Binder.value` remembers the answer."""

    @abstractmethod
    def instance(self, written: Expression | None) -> Value | None:
        """A value of the type that is written."""

    @abstractmethod
    def value_of(self, meaning: Value) -> Value | None:
        """What a name with this meaning gives when it is read."""

    @abstractmethod
    def infer(self, definition: Definition) -> Value | None:
        """What a variable holds, or a function returns. `Binder.type_of` remembers the answer."""

    @abstractmethod
    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        """What `base<arguments>` stands for."""

    @abstractmethod
    def operate(self, operation: str, operand: Value) -> Value | None:
        """What an `Operation` gives for a value. An operation that is a number takes that item of a tuple."""

    @abstractmethod
    def builtin(self, name: str) -> Value:
        """What a name that needs no import stands for."""

    @abstractmethod
    def outside(self, name: str) -> Value:
        """What the dotted name of something from another package stands for."""

    @abstractmethod
    def package_name(self, module: str) -> str:
        """What summaries call the outside package that an import's path lies in."""

    @abstractmethod
    def completed_files(self, file: Facts) -> Iterator[str]:
        """The files that declare what this one gives a body or members to. Their users may run this one's code."""
