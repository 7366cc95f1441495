"""Core's settings, with the variables of the servers that it replaces."""

from pathlib import Path
from typing import Any

from seqthink_common.files.roots import real_path
from seqthink_common.state.settings import Setting, Settings, choice, whole_number

_DEFAULT_HISTORY_SIZE = 1000
_LONGEST_DELAY_MS = 40_000


def _history_size(text: str) -> int:
    """As in the server that this variable comes from, anything but a positive whole number means the default."""
    return (text.isdecimal() and int(text)) or _DEFAULT_HISTORY_SIZE


PROFILE = choice("profile", "which tool names are listed", ("default", "minimal", "assumptions", "tools"), "default")
STORE = choice("store", "where thoughts are kept; memory writes nothing to disk", ("disk", "memory"), "disk")
INJECTION = choice(
    "injection",
    "suspected prompt injection: redact before storing, only warn, or do not look; auto redacts what is read back",
    ("auto", "redact", "warn", "off"),
    "auto",
)
CLAIM_CHECK = choice("claim-check", 'check claims such as "the tests pass" against the record', ("on", "off"), "on")
STATUS = choice("status", "with hooks, tell the user where the checks stand after each turn", ("on", "off"), "on")
CATALOGS: Setting[tuple[str, ...]] = Setting(
    "catalog",
    "a catalogue of the client's tools to recommend from, by name or TOML file; repeatable",
    str,
    (),
    metavar="NAME|FILE",
    separator=",",
)
MAX_HISTORY_SIZE: Setting[int] = Setting(
    "max-history-size",
    f"live steps in a session; older ones are archived (default: {_DEFAULT_HISTORY_SIZE})",
    _history_size,
    _DEFAULT_HISTORY_SIZE,
    metavar="N",
    aliases=("MAX_HISTORY_SIZE",),
)
THOUGHT_DELAY_MS: Setting[int] = Setting(
    "thought-delay-ms",
    "wait this long before each thought, up to 40 seconds (default: 0)",
    lambda text: min(whole_number(text), _LONGEST_DELAY_MS),
    0,
    metavar="N",
    aliases=("THOUGHT_DELAY_MS",),
)
DISABLE_THOUGHT_LOGGING: Setting[bool] = Setting(
    "disable-thought-logging",
    "do not draw thoughts on stderr",
    lambda text: text.lower() in ("1", "true", "yes", "on"),
    False,
    aliases=("DISABLE_THOUGHT_LOGGING",),
)
THOUGHTS_STORAGE_PATH: Setting[Path | None] = Setting(
    "thoughts-storage-path",
    "a JSON history file to import once and then keep as a copy of the live steps",
    real_path,
    None,
    metavar="FILE",
    aliases=("THOUGHTS_STORAGE_PATH",),
)
SETTINGS: tuple[Setting[Any], ...] = (
    *(PROFILE, STORE, INJECTION, CLAIM_CHECK, STATUS, CATALOGS),
    *(MAX_HISTORY_SIZE, THOUGHT_DELAY_MS, DISABLE_THOUGHT_LOGGING, THOUGHTS_STORAGE_PATH),
)


def store_path(settings: Settings) -> Path | None:
    return settings.home.data / "thoughts.db" if settings[STORE] == "disk" else None


def catalog_folder(settings: Settings) -> Path:
    return settings.home.config / "catalogs"
