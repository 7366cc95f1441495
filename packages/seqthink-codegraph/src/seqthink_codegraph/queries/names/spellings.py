"""The ways in which frameworks, templates and configs spell a name that the code defines."""

import enum
import re
import string
from collections.abc import Collection, Iterator
from typing import NamedTuple

from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, VARIABLES, Definition
from seqthink_common.ranking.words import parts_of


class Spelling(enum.Enum):
    """How a word relates to a name. The examples are for the field `homePort` or `home_port`."""

    EXACT = enum.auto()
    ACCESSOR = enum.auto()
    """A member that a framework makes from it: `getHomePort`, `home_port_id`. Also a getter's property."""
    DERIVED = enum.auto()
    """A name that a framework takes apart to find it: `findByHomePort`, `home_port__lt`, `clean_home_port`."""
    RECASED = enum.auto()
    """The same words by another convention, as in JSON, HTML or the environment: `home-port`, `HOME_PORT`."""


class Hit(NamedTuple):
    start: int
    word: str
    spelling: Spelling


_ACCESSOR_PREFIXES = "get|set|is|has|with"
_QUERY_VERBS = "find|read|get|query|search|stream|count|exists|delete|remove"
_GETTER = re.compile(r"(?:get|set|is)(?P<property>[A-Z]\w*)")
_WORD_BYTES = f"{string.ascii_letters}{string.digits}_".encode()
_LONGEST_AFFIX = 200
"""A run of letters that reaches further from the name is data, such as base64."""


class Spellings:
    """Finds the words that may stand for some definitions.

    >>> found = Spellings("due_on", is_field=True).find(b"filter(due_on__lt=x, overdue_on=y) # DUE_ON")
    >>> [(hit.word, hit.spelling.name) for hit in found]
    [('due_on__lt', 'DERIVED'), ('DUE_ON', 'RECASED')]
    """

    def __init__(self, name: str, *, is_field: bool = False, is_method: bool = False, is_type: bool = False) -> None:
        self._words: dict[str, Spelling] = dict.fromkeys(_recased(name), Spelling.RECASED)
        self._patterns: dict[Spelling, re.Pattern[str]] = {}
        needles = {name}
        getter = _GETTER.fullmatch(name)
        if getter and is_method:
            self._words[_with_small_first(getter["property"])] = Spelling.ACCESSOR
        if is_field:
            self._patterns = {Spelling.ACCESSOR: _accessors(name), Spelling.DERIVED: _derived_names(name)}
            needles.add(_with_capital_first(name))
            self._words.setdefault(_with_small_first(name), Spelling.RECASED)  # The JSON of a Go or C# field.
        elif is_type:
            self._words[f"{name.lower()}_set"] = Spelling.ACCESSOR  # The other end of a Django relation.
        self._words[name] = Spelling.EXACT
        self._needles_by_core = _by_core(needles.union(self._words), name)

    @classmethod
    def of(cls, name: str, definitions: Collection[Definition]) -> "Spellings":
        members = [definition for definition in definitions if definition.is_member]
        return cls(
            name,
            is_field=any(map(is_field, members)),
            is_method=any(member.kind in FUNCTIONS for member in members),
            is_type=any(definition.kind in TYPES for definition in definitions),
        )

    def find(self, text: bytes) -> list[Hit]:
        """The words of a text that spell the name, in order."""
        hits: dict[int, Hit] = {}
        for core, needles in self._needles_by_core.items():
            if core not in text:  # Most files end here, so this is what a search costs.
                continue
            for needle in needles:
                for start, word in _words_around(needle, text):
                    spelling = self._spelling_of(word)
                    if spelling:
                        hits[start] = Hit(start, word, spelling)
        return sorted(hits.values())

    def _spelling_of(self, word: str) -> Spelling | None:
        if word in self._words:
            return self._words[word]
        for spelling, pattern in self._patterns.items():
            if pattern.fullmatch(word):
                return spelling
        return None


def is_field(definition: Definition) -> bool:
    """Whether it is a member that holds data."""
    return definition.is_member and (definition.kind in VARIABLES or "property" in definition.flags)


def _accessors(field: str) -> re.Pattern[str]:
    """The members that Lombok, JavaBeans, records and Django make from a field.

    >>> [bool(_accessors("port").fullmatch(word)) for word in ("getPort", "port_id", "getPortal")]
    [True, True, False]
    """
    name = re.escape(field)
    capitalised = re.escape(_with_capital_first(field))
    return re.compile(f"(?:{_ACCESSOR_PREFIXES}){capitalised}|get_{name}_display|{name}_id")


def _derived_names(field: str) -> re.Pattern[str]:
    """The names in which Spring Data, Django's queries and forms, and serializers look for a field.

    >>> words = "findByPortAndName", "findByPortal", "boat__port__in", "validate_port", "airport__in"
    >>> [word for word in words if _derived_names("port").fullmatch(word)]
    ['findByPortAndName', 'boat__port__in', 'validate_port']
    """
    name = re.escape(field)
    query_method = rf"(?:{_QUERY_VERBS})\w*By\w*{re.escape(_with_capital_first(field))}(?![a-z])\w*"
    lookup = rf"(?:\w+__)?{name}(?:_id)?(?:__\w+)?"
    hook = f"(?:clean|validate|resolve)_{name}"
    return re.compile(f"{query_method}|{lookup}|{hook}")


def _recased(name: str) -> set[str]:
    """A name of several words by each convention. A single word has none, since it would match too much prose.

    >>> sorted(_recased("homePort"))
    ['HOME_PORT', 'HomePort', 'home-port', 'homePort', 'home_port']
    """
    words = [part.lower() for part in parts_of(name)]
    if len(words) < 2:
        return set()
    snake = "_".join(words)
    pascal = "".join(map(_with_capital_first, words))
    return {snake, snake.upper(), "-".join(words), pascal, _with_small_first(pascal)}


def _by_core(needles: Collection[str], name: str) -> dict[bytes, list[bytes]]:
    """Group needles by a text that all in the group hold, so that one pass over a file can rule them all out.

    >>> _by_core(["homePort", "home_port", "HomePort", "HOME_PORT"], "homePort")
    {b'ome': [b'homePort', b'home_port', b'HomePort'], b'HOME_PORT': [b'HOME_PORT']}
    """
    longest_part = max(parts_of(name) or [name], key=len)
    shared = longest_part[1:].lower()  # Its first letter is a capital in some spellings.
    groups: dict[bytes, list[bytes]] = {}
    for needle in needles:
        core = shared if shared and shared in needle else needle
        groups.setdefault(core.encode(errors="replace"), []).append(needle.encode(errors="replace"))
    return groups


def _words_around(needle: bytes, text: bytes) -> Iterator[tuple[int, str]]:
    """Each whole word of a text that holds the needle, with its start.

    Only ASCII letters, digits and underscores lengthen a word, so that `$total` and `“total”` are found too.
    """
    offset = text.find(needle)
    while offset >= 0:
        needle_end = offset + len(needle)
        before = text[max(offset - _LONGEST_AFFIX, 0) : offset]
        after = text[needle_end : needle_end + _LONGEST_AFFIX]
        start = offset - (len(before) - len(before.rstrip(_WORD_BYTES)))
        end = needle_end + (len(after) - len(after.lstrip(_WORD_BYTES)))
        yield start, text[start:end].decode(errors="replace")
        offset = text.find(needle, end)


def _with_capital_first(word: str) -> str:
    return word[:1].upper() + word[1:]


def _with_small_first(word: str) -> str:
    return word[:1].lower() + word[1:]
