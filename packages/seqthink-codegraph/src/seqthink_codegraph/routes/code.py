"""The small language into which source files are translated. It keeps what can build a route, and drops the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal


class Code:
    """An expression or a statement. A plain `Code()` is one whose value we do not follow."""


SKIPPED = Code()
OTHER_KEYWORDS = "**"
"""The keyword of an argument that is a record of further keywords."""


@dataclass
class Text(Code):
    """A string or a number, as it is written."""

    value: str


@dataclass
class Name(Code):
    name: str


@dataclass
class Member(Code):
    owner: Code
    name: str


@dataclass
class Index(Code):
    owner: Code
    key: Code


@dataclass
class Join(Code):
    """Strings or lists, one after the other: `a + b`, or a template."""

    parts: Sequence[Code]


@dataclass
class Either(Code):
    """One of several values, as in `a || b` and `test ? a : b`."""

    options: Sequence[Code]


@dataclass
class Items(Code):
    items: Sequence[Code]


@dataclass
class Spread(Code):
    """`*items` or `...items`, in a list or among arguments."""

    items: Code


@dataclass
class Record(Code):
    """A dictionary, an object literal, or a struct of some `type`, whose fields may be given by position."""

    fields: Mapping[str, Code]
    spreads: Sequence[Code] = ()
    type: Code = SKIPPED
    positional: Sequence[Code] = ()


@dataclass
class Call(Code):
    function: Code
    arguments: Sequence[Code] = ()
    keywords: Mapping[str, Code] = field(default_factory=dict)
    line: int = 0


@dataclass
class Import(Code):
    """A module, named as the source names it."""

    module: str


@dataclass
class ImportAll(Code):
    """Makes every name of a module visible."""

    module: Code


@dataclass
class Assign(Code):
    """The target is a name, a member, or `Items` or a `Record` of targets. `type` counts when the value is unknown."""

    target: Code
    value: Code
    type: Code = SKIPPED


@dataclass
class Return(Code):
    value: Code


@dataclass
class Loop(Code):
    target: Code
    items: Code
    body: Code


@dataclass
class Block(Code):
    """Statements. Every branch of an `if` is among them, since we cannot know which one is taken."""

    statements: Sequence[Code]


@dataclass
class Parameter:
    target: Code
    type: Code = SKIPPED
    default: Code = SKIPPED
    takes: Literal["one", "arguments", "keywords"] = "one"
    """Whether it takes one value, or all the remaining ones of a kind."""


@dataclass(eq=False)
class Function(Code):
    """A function, a method or a function literal."""

    name: str
    """Empty for a function literal."""
    line: int
    source: bytes
    parameters: Sequence[Parameter]
    read_body: Callable[[], Code]
    """Most functions are never entered, so a body is translated on first use."""
    decorators: Sequence[Code] = ()
    receiver: str = ""
    """What a method calls its own object, such as `self`."""
    returns: Code = SKIPPED
    is_public: bool = True
    is_property: bool = False

    @cached_property
    def body(self) -> Code:
        return self.read_body()


@dataclass(eq=False)
class Class(Code):
    name: str
    line: int
    bases: Sequence[Code] = ()
    fields: Mapping[str, Assign] = field(default_factory=dict)
    methods: Sequence[Function] = ()
    decorators: Sequence[Code] = ()
    constructor: Function | None = None
    is_abstract: bool = False


def parts_of(node: Code) -> list[Code]:
    """The code directly inside some code, in order."""
    if isinstance(node, Function):
        return [*node.decorators, node.body]
    parts: list[Code] = []
    for value in vars(node).values():
        if isinstance(value, Code):
            parts.append(value)
        elif isinstance(value, Mapping):
            parts += value.values()
        elif isinstance(value, list):
            parts += value
    return parts


def walk(root: Code) -> Iterator[Code]:
    """All the code in some code, the bodies of functions included."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += parts_of(node)
