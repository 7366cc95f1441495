"""The paths of routes: how frameworks write them, how we show them, and which requests they match."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

HOLE = "\0"
"""Stands in a string for a part that is only known at run time."""
SEGMENT = "[^/]+"
REST = ".*"
_NUMBER = r"-?\d+"
_UUID = "[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}"
_CONVERTERS = {
    **dict.fromkeys(("int", "long"), _NUMBER),
    **dict.fromkeys(("float", "double", "decimal"), r"-?[\d.]+"),
    **dict.fromkeys(("uuid", "guid"), _UUID),
    "slug": r"[-\w]+",
    "alpha": "[A-Za-z]+",
    "path": ".+",
}


class Parameter(NamedTuple):
    name: str
    accepts: str = SEGMENT
    """A regular expression."""
    is_optional: bool = False


COMPUTED = Parameter("?", REST)
"""A part of the path that is only known at run time."""
SUBTREE = Parameter("", REST)
"""Whatever is below a path that ends in a slash. It is not shown."""
Piece = str | Parameter
Syntax = Callable[[str, Mapping[str, str]], list[Piece]]
"""Splits a path as a framework writes it, given the project's own types of parameter."""


def _split(path: str, parameter: re.Pattern[str], read: Callable[[re.Match[str]], Piece]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for match in parameter.finditer(path):
        pieces += [path[position : match.start()], read(match)]
        position = match.end()
    return [piece for piece in (*pieces, path[position:]) if piece]


_IN_ANGLES = re.compile(r"<(?:(?P<type>\w+)(?:\([^>]*\))?:)?(?P<name>\w+)>")


def angles(path: str, converters: Mapping[str, str]) -> list[Piece]:
    """As Django and Flask write a path.

    >>> angles("users/<slug:name>/", {})
    ['users/', Parameter(name='name', accepts='[-\\\\w]+', is_optional=False), '/']
    """
    known = {**_CONVERTERS, **converters}
    return _split(path, _IN_ANGLES, lambda match: Parameter(match["name"], known.get(match["type"], SEGMENT)))


_IN_BRACES = re.compile(
    r"""
    \{ (?P<stars>\*{0,2}) (?P<name>[\w$-]*) (?P<dots>\.\.\.)?
       (?: : (?P<constraint> (?: [^{}] | \{[^{}]*\} )*? ) )?    # A type, or a regular expression with its own braces.
       (?P<optional> \? | =[^{}]* )?
    \}
    | (?P<wildcard> \*\*? )
    """,
    re.VERBOSE,
)


def braces(path: str, converters: Mapping[str, str]) -> list[Piece]:
    """As FastAPI, Spring, ASP.NET Core and most of Go write a path.

    >>> str(Pattern.of(braces("/files/{id:[0-9]{3}}/{rest...}", {})))
    '/files/{id}/{rest}'
    """

    def read(match: re.Match[str]) -> Piece:
        if match["wildcard"]:
            is_one_segment = match["wildcard"] == "*" and match.end() < len(path)
            return Parameter("*", SEGMENT if is_one_segment else REST)
        if match["name"] == "$":  # Go's mark for the end of a path.
            return ""
        if match["stars"] or match["dots"]:
            return Parameter(match["name"], REST)
        constraint = match["constraint"] or "any"
        if re.match(r"[a-z]+(?:$|[(:])", constraint):
            constraint = _CONVERTERS.get(re.split("[(:]", constraint)[0], SEGMENT)
        return Parameter(match["name"], constraint, bool(match["optional"]))

    return _split(path, _IN_BRACES, read)


_AFTER_COLON = re.compile(
    r"""
    : (?P<name>[A-Za-z_]\w*) (?: \( (?P<constraint>[^()]*) \) )? (?P<repeat>[?*+])?
    | \{ [/.]? (?P<mark>[:*]) (?P<optional>\w+) \}    # Express 5 writes an optional part in braces.
    | (?: \* | \(\.\*\) ) (?P<rest>\w*)
    """,
    re.VERBOSE,
)


def colons(path: str, converters: Mapping[str, str]) -> list[Piece]:
    """As Express, NestJS and gin write a path.

    >>> str(Pattern.of(colons("/users/:id/files/*name", {})))
    '/users/{id}/files/{name}'
    """

    def read(match: re.Match[str]) -> Piece:
        if match["optional"]:
            return Parameter(match["optional"], REST if match["mark"] == "*" else SEGMENT, is_optional=True)
        if not match["name"]:
            return Parameter(match["rest"] or "*", REST)
        accepts = REST if match["repeat"] in ("*", "+") else match["constraint"] or SEGMENT
        return Parameter(match["name"], accepts, match["repeat"] == "?")

    return _split(path.replace("{/:", "/{:"), _AFTER_COLON, read)


_IN_REGEX = re.compile(
    r"""
    \( (?: \?P?<(?P<name>\w+)> | \?: )?
       (?P<group> (?: \\. | [^()] | \( (?: \\. | [^()] | \([^()]*\) )* \) )* )    # With two levels of groups inside.
    \) (?P<optional>\?)?
    | (?P<run> (?: \[[^\]]*\] | \\[dwS] | \. ) (?: [*+]\?? | \{[\d,]+\} ) )
    | \\ (?P<escaped>\W)
    | (?P<ignored> ^\^ | \$$ | \\Z | (?<=/)\? )
    """,
    re.VERBOSE,
)


def regex(path: str, converters: Mapping[str, str]) -> list[Piece]:
    r"""A path that is a regular expression.

    >>> str(Pattern.of(regex(r"^posts/(?P<year>[0-9]{4})\.json$", {})))
    '/posts/{year}.json'
    """

    def read(match: re.Match[str]) -> Piece:
        if match["group"] is not None:
            return Parameter(match["name"] or "", match["group"], bool(match["optional"]))
        return Parameter("", match["run"]) if match["run"] else match["escaped"] or ""

    return _split(path, _IN_REGEX, read)


@dataclass(frozen=True)
class Pattern:
    """A route's whole path, as literal pieces and parameters."""

    pieces: tuple[Piece, ...]
    is_open: bool = False
    """Whether an unknown prefix may come before it."""

    @classmethod
    def of(cls, pieces: Sequence[Piece], *, keeps_final_slash: bool = True, is_open: bool = False) -> "Pattern":
        """It starts with a slash, has no doubled ones, and has a parameter for each hole."""
        merged: list[Piece] = ["/"]
        for piece in _with_holes_as_parameters(pieces):
            if piece == COMPUTED and merged == ["/"]:
                is_open = True
            elif isinstance(piece, str):
                before = merged.pop() if isinstance(merged[-1], str) else ""
                merged.append(re.sub("/+", "/", f"{before}{piece}"))
            else:
                merged.append(piece)
        if not keeps_final_slash and isinstance(merged[-1], str) and merged != ["/"]:
            merged[-1] = merged[-1].removesuffix("/")
        return cls(tuple(piece for piece in merged if piece), is_open)

    def __str__(self) -> str:
        shown = [piece for piece in self.pieces if piece is not SUBTREE]
        return "".join(piece if isinstance(piece, str) else f"{{{piece.name}}}" for piece in shown)

    @cached_property
    def exact(self) -> re.Pattern[str]:
        """Matches the paths that the framework would give to the route. A hole fits any parameter."""
        try:
            return re.compile(self._expression(is_loose=False))
        except (re.error, OverflowError, FutureWarning):  # The constraint is in another dialect.
            return self.loose

    @cached_property
    def loose(self) -> re.Pattern[str]:
        """Also matches in another case, with or without hyphens and a final slash, and whatever a parameter's type."""
        return re.compile(self._expression(is_loose=True).removesuffix("/") + "/?", re.IGNORECASE)

    def _expression(self, *, is_loose: bool) -> str:
        """The regular expression. The slash before an optional parameter is optional too."""
        expression = ""
        for piece in self.pieces:
            if isinstance(piece, str):
                expression += "-?".join(map(re.escape, _words(piece))) if is_loose else re.escape(piece)
                continue
            accepts = _safe(piece.accepts)
            if is_loose and accepts not in (REST, ".+") and "/" not in accepts.replace("^/", ""):
                accepts = SEGMENT
            group = f"(?:{accepts}|[^/]*{HOLE}[^/]*)"
            if (piece.is_optional or accepts == REST) and expression.endswith("/"):
                expression = f"{expression[:-1]}(?:/{group}?)?"
            else:
                expression += f"{group}?" if piece.is_optional else group
        return expression

    @cached_property
    def specificity(self) -> tuple[int, ...]:
        """Lower for the pattern that is more specific in the first segment where two differ."""
        ranks = [_Rank.LITERAL]
        for piece in self.pieces:
            if isinstance(piece, str):
                ranks += [_Rank.LITERAL] * piece.count("/")
            elif piece.accepts in (REST, ".+"):
                ranks[-1] = _Rank.REST
            else:
                ranks[-1] = max(ranks[-1], _Rank.ANY if piece.accepts == SEGMENT else _Rank.CONSTRAINED)
        return tuple(ranks)

    @cached_property
    def last_word(self) -> str:
        """In lower case. Every path that it matches has this word, however loosely. Empty if it has no words."""
        literal = "/".join(piece for piece in self.pieces if isinstance(piece, str))
        return "".join(re.findall(r"[A-Z]?[a-z\d]+", literal)[-1:]).lower()

    @property
    def has_words(self) -> bool:
        """False for `/` and `/{id}`, which say too little to be recognised after an unknown prefix."""
        return any(isinstance(piece, str) and piece.strip("/") for piece in self.pieces)

    @property
    def catches_all(self) -> bool:
        return not self.has_words and _Rank.REST in self.specificity


class _Rank:
    LITERAL, CONSTRAINED, ANY, REST = range(4)


def _with_holes_as_parameters(pieces: Sequence[Piece]) -> list[Piece]:
    split: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, str):
            split += [COMPUTED if HOLE in part else part for part in re.split(f"({HOLE}+)", piece) if part]
        else:
            split.append(piece)
    return split


def _words(literal: str) -> list[str]:
    """Cut where a route transformer would put a hyphen: `MyAccount` is also served as `my-account`."""
    return re.split(r"(?<=[a-z\d])(?=[A-Z])", literal)


_NESTED_REPETITION = re.compile(r"[*+}|][^()]*\)+[*+{]")


def _safe(accepts: str) -> str:
    """A project's own expression, without names for its groups, unless matching it could take very long."""
    if _NESTED_REPETITION.search(accepts) or HOLE in accepts:
        return REST if "/" in accepts.replace("^/", "") else SEGMENT
    return re.sub(r"\(\?P?<\w+>", "(?:", accepts).removeprefix("^").removesuffix("$")
