"""Applies the prompt-injection filter to what comes in, and to what is read back to a model."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from seqthink_common.injection import Injection, find_injections, redact

T = TypeVar("T")

_LONGEST_CACHED = 2_000
_MOST_WARNINGS = 20
_VERBATIM_KEYS = ("sessionId", "session_id")  # The caller has to pass them back.


@dataclass(frozen=True)
class InjectionFilter:
    mode: str
    """`redact`, `warn`, `off` or `auto`, which redacts what is read back, and what is stored only if the tool asks."""

    def redacts_on_disk(self, tool_asks: bool) -> bool:
        return self.mode == "redact" or (tool_asks and self.mode == "auto")

    def incoming(self, given: dict[str, Any], *, redacts: bool = False) -> tuple[dict[str, Any], list[dict[str, str]]]:
        """The arguments to store, and the `security_warnings` about them. `redacts` is whether the tool asks for it."""
        if self.mode == "off":
            return given, []
        redacts = self.redacts_on_disk(redacts)
        warnings: list[dict[str, str]] = []

        def inspect(text: str, place: str) -> str:
            found = _scan(text)
            for injection in found:
                warning = {"field": place, "pattern": injection.kind}
                if warning not in warnings and len(warnings) < _MOST_WARNINGS:
                    warnings.append(warning)
            if found and redacts:
                return redact(text, found)
            return text

        return _map_text(given, inspect, ""), warnings

    def outgoing(self, value: T) -> T:
        """`value` as a model may read it.

        Call it before text is shortened, since half an injection is not recognised.
        """
        if self.mode in ("warn", "off"):
            return value
        if isinstance(value, dict):
            return cast(T, {key: item if key in _VERBATIM_KEYS else _redacted(item) for key, item in value.items()})
        return cast(T, _redacted(value))


def _scan(text: str) -> list[Injection]:
    if len(text) <= _LONGEST_CACHED:
        return _scan_short(text)
    return find_injections(text)


_scan_short = functools.lru_cache(maxsize=2048)(find_injections)


def _redacted(value: Any) -> Any:
    """A copy of JSON data with every injection redacted."""
    kind = type(value)
    if kind is str:
        found = _scan(value)
        return redact(value, found) if found else value
    if kind is list:
        return list(map(_redacted, value))
    if kind is not dict:
        return value
    redacted = {}
    for key, item in value.items():
        if _is_free_text(key):
            key = _redacted(key)
        redacted[key] = _redacted(item)
    return redacted


def _map_text(value: Any, change: Callable[[str, str], str], place: str) -> Any:
    """A copy of JSON data in which each text has gone through `change`, along with its place, such as "options.1"."""
    if isinstance(value, str):
        return change(value, place.removeprefix("."))
    if isinstance(value, list):
        return [_map_text(item, change, f"{place}.{index}") for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    mapped = {}
    for key, item in value.items():
        item_place = f"{place}.{key}"
        if _is_free_text(key):
            key = change(key, place.removeprefix("."))
            item_place = f"{place}.*"  # A warning must not repeat the text.
        mapped[key] = _map_text(item, change, item_place)
    return mapped


def _is_free_text(key: str) -> bool:
    """Whether a key could hold a sentence, as one in a caller's `suggested_inputs` may."""
    return " " in key
