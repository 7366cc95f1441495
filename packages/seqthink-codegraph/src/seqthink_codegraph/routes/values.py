"""What code evaluates to. A string is a `str` and a list is a `list`; the rest is here."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from seqthink_codegraph.routes.code import Class, Function
from seqthink_codegraph.routes.model import Handler, Place

if TYPE_CHECKING:
    from seqthink_codegraph.routes.framework import Framework
    from seqthink_codegraph.routes.patterns import Syntax


@dataclass(eq=False)
class Scope:
    file: str
    parent: Scope | None = None
    names: dict[str, Value] = field(default_factory=dict)
    fallbacks: list[Value] = field(default_factory=list)
    """What is asked for a name that is not here: modules imported whole, or the object of a method."""
    parameters: set[str] = field(default_factory=set)
    returned: list[Value] = field(default_factory=list)


@dataclass(eq=False)
class Unknown:
    """Something from outside the project, or that we could not follow, such as `flask.Blueprint` or `request.user`."""

    name: str = ""
    owner: Value | None = None
    """What it is a member of."""
    is_imported: bool = False
    """Whether it is a module from outside the project."""

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def short_name(self) -> str:
        """Its package and its own name, however it was imported.

        >>> Unknown("django.urls.conf.path").short_name
        'django.path'
        """
        package, dot, _ = self.name.partition(".")
        return f"{package}.{self.last_name}" if dot else package


class Lazy:
    """A value that is worked out on first use. One that depends on itself is unknown."""

    def __init__(self, compute: Callable[[], Value]) -> None:
        self._compute: Callable[[], Value] | None = compute
        self._value: Value = Unknown()

    def get(self) -> Value:
        if self._compute:
            compute, self._compute = self._compute, None
            self._value = compute()
        return self._value


@dataclass(eq=False)
class Closure:
    """One of the project's functions. A method also has its class, and the object that it was taken from."""

    function: Function
    scope: Scope
    owner: Type | None = None
    receiver: Value | None = None


@dataclass(eq=False)
class Type:
    definition: Class
    scope: Scope
    fields: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Object:
    """An instance of one of the project's classes, or a record."""

    fields: dict[str, Value] = field(default_factory=dict)
    type: Type | None = None
    fallbacks: list[Value] = field(default_factory=list)
    construction: Lazy | None = None


@dataclass(eq=False)
class Package:
    """A folder of the project, used as a module."""

    folder: str


@dataclass(eq=False)
class Invocation:
    """A call with its arguments. As a value it stands for the call's result, and still shows what a wrapper wraps."""

    function: Value
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    place: Place
    result: Lazy | None = None

    @property
    def name(self) -> str:
        """The last name of what is called."""
        if isinstance(self.function, Closure):
            return self.function.function.name
        return self.function.last_name if isinstance(self.function, Unknown) else ""

    def argument(self, position: int | None, *keywords: str) -> Value | None:
        for keyword in keywords:
            if keyword in self.keywords:
                return self.keywords[keyword]
        if position is not None and -len(self.arguments) <= position < len(self.arguments):
            return self.arguments[position]
        return None


@dataclass(eq=False)
class Rule:
    """A function of a framework, with what calling it does."""

    apply: Callable[[Invocation], Value]


@dataclass(eq=False)
class Entry:
    """A line in a router: a path that leads to a handler, or a prefix that leads to another router."""

    path: str
    target: Handler | Router
    place: Place
    methods: Sequence[str] = ()
    """Empty for any method."""
    name: str = ""
    """What the application calls the route, or the namespace of a mounted router."""
    view: Handler | None = None
    """The class that serves the route, whose other methods take part too."""
    syntax: Syntax | None = None
    """How the path is written, when that is not the framework's usual way."""
    replaces_prefix: bool = False
    """Whether the path is used in place of the mounted router's own prefix."""
    passes_on: bool = False
    """Whether the handler is middleware, which hands the request to the next route of the same path."""
    origin: Function | None = None
    """The function that was entered on a guess, with no known caller, when this entry was made."""


@dataclass(eq=False)
class Router:
    """An application, a blueprint or a group: anything that holds routes and can be mounted."""

    framework: Framework
    place: Place
    prefix: str = ""
    name: str = ""
    is_application: bool = False
    """Whether it serves requests without being mounted anywhere."""
    entries: list[Entry] = field(default_factory=list)
    methods: Sequence[str] = ()
    """The only methods that reach it. Empty for any."""
    type: Type | None = None
    """The project's own class that it is an instance of."""
    has_unknown_mounts: bool = False
    options: dict[str, Value] = field(default_factory=dict)
    """Whatever else its framework has to remember."""


Value: TypeAlias = (
    str | list["Value"] | Unknown | Lazy | Closure | Type | Object | Package | Scope | Invocation | Rule | Router
)


def settled(value: Value) -> Value:
    """The value itself, once lazy values are worked out and calls into the project are made."""
    for _ in range(_LONGEST_CHAIN):
        if isinstance(value, Lazy):
            value = value.get()
        elif isinstance(value, Invocation) and value.result:
            value = value.result.get()
        else:
            return value
    return Unknown()


def is_known(value: Value) -> bool:
    return not isinstance(settled(value), Unknown | Invocation)


def items_of(value: Value | None) -> list[Value]:
    """A list's items. Anything else counts as a list of itself, and None as an empty one."""
    if value is None:
        return []
    items = settled(value)
    return items if isinstance(items, list) else [value]


_LONGEST_CHAIN = 50
