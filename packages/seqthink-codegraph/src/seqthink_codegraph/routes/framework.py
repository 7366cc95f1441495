"""What a language and a web framework provide, so that their routes can be found."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from seqthink_codegraph.routes.code import Code
from seqthink_codegraph.routes.patterns import Syntax
from seqthink_codegraph.routes.values import Invocation, Package, Router, Scope, Type, Unknown, Value

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter

NO_HINT = re.compile(rb"\A(?!)")
"""It matches nothing."""

FunctionRule = Callable[["Interpreter", "Framework", Invocation], Value]
MethodRule = Callable[["Interpreter", Router, Invocation], Value]


def any_of(*expressions: bytes) -> re.Pattern[bytes]:
    """A framework's hint, from one regular expression for each sign of routing."""
    return re.compile(b"|".join(expressions))


class Dialect:
    """How one language's files are read, and how its names lead from file to file."""

    suffixes: tuple[str, ...] = ()
    declares_in_any_order = False
    """Whether a top-level name can be used above the line that defines it."""
    has_implicit_receiver = False
    """Whether a method can name the members of its class without `this`."""

    def read(self, path: str, source: bytes) -> Code:
        raise NotImplementedError

    def prepare(self, scope: Scope) -> None:
        """Adds the names that every file starts with."""

    def imported(self, run: Interpreter, path: str, module: str) -> Value:
        """What a file gets by importing a module."""
        return Unknown(module, is_imported=True)

    def global_name(self, run: Interpreter, path: str, name: str) -> Value | None:
        """What a name means that a file neither defines nor imports."""
        return None

    def package_member(self, run: Interpreter, package: Package, name: str) -> Value | None:
        return None

    def outside_member(self, run: Interpreter, owner: Type, name: str) -> Value | None:
        """A member that is declared outside the body of its type."""
        return None

    def extension(self, run: Interpreter, path: str, receiver: Value, name: str) -> Value | None:
        """A function of the project that is called as if it were a method of a foreign object."""
        return None


@dataclass(frozen=True, eq=False)
class Framework:
    """One web framework, as the rules for its calls and the way that it writes and matches paths."""

    dialect: Dialect
    syntax: Syntax
    """How its paths write their parameters."""
    hint: re.Pattern[bytes]
    """Matches in every file and function that may take part in routing. Only those are entered without need."""
    functions: Mapping[str, FunctionRule] = field(default_factory=dict)
    """By package and name, as in `flask.Blueprint`."""
    methods: Mapping[str, MethodRule] = field(default_factory=dict)
    """Those of its routers."""
    router_types: Collection[str] = ()
    """A parameter or field of one of these types is a router, even when we cannot tell which."""
    router_names: re.Pattern[str] | None = None
    """So is something unknown that has such a name, when one of `methods` is called on it."""
    finish: Callable[[Interpreter, Framework], None] | None = None
    """Adds the routes that are declared and not built, such as by annotations or by a file's place."""
    first_match_wins: bool = False
    """Otherwise the most specific route does."""
    joins_with_slash: bool = True
    """Whether a prefix and a path get a slash between them when neither has one."""
    keeps_final_slash: bool = False
    """Whether `/a/` is another path than `/a`."""
