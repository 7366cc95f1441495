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
        """The arguments to store, and the `security_warnings` about them."""
        if self.mode == "off":
            return given, []
        redacts = self.redacts_on_disk(redacts)
        warnings: dict[tuple[str, str], None] = {}

        def inspect(text: str, place: str) -> str:
            found = _scan(text)
            warnings.update({(place, one.kind): None for one in found})
            return redact(text, found) if found and redacts else text

        screened = _map_text(given, inspect, "")
        return screened, [{"field": place, "pattern": kind} for place, kind in warnings][:_MOST_WARNINGS]

    def outgoing(self, value: T) -> T:
        """Call it before text is shortened, since half an injection is not recognised."""
        if self.mode in ("warn", "off"):
            return value
        if isinstance(value, dict):
            return cast(T, {key: item if key in _VERBATIM_KEYS else _redacted(item) for key, item in value.items()})
        return cast(T, _redacted(value))


def _scan(text: str) -> list[Injection]:
    return _scan_short(text) if len(text) <= _LONGEST_CACHED else find_injections(text)


_scan_short = functools.lru_cache(maxsize=2048)(find_injections)


def _redacted(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return redact(value, found) if (found := _scan(value)) else value
    if kind is list:
        return [*map(_redacted, value)]
    if kind is dict:
        return {_redacted(key) if " " in key else key: _redacted(item) for key, item in value.items()}
    return value


def _map_text(value: Any, change: Callable[[str, str], str], place: str) -> Any:
    if isinstance(value, str):
        return change(value, place[1:])
    if isinstance(value, list):
        return [_map_text(item, change, f"{place}.{index}") for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {
            (change(key, place[1:]) if " " in key else key): _map_text(
                item, change, f"{place}.{'*' if ' ' in key else key}"
            )
            for key, item in value.items()
        }
    return value
