"""Catalogues: TOML files that describe a client's tools."""

import functools
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.files.decoding import decode_text
from seqthink_common.files.roots import expand_home
from seqthink_common.text import compact_json, did_you_mean, valid_unicode

BUILT_IN = Path(__file__).with_name("catalogs")
DEFAULT = ("claude-code", "basic-memory")
NAME = re.compile(r"[\w-]{1,80}")
_KEYS = ("description", "kind", "cues", "outcome")
_KINDS = Path(__file__).with_name("kinds.toml")


@dataclass(frozen=True)
class Entry:
    """One tool of a catalogue."""

    name: str
    description: str = ""
    kind: str = ""
    """What sort of work the tool does. It brings that kind's cues, outcome and fitted weights."""
    cues: tuple[str, ...] = ()
    outcome: str = ""


@functools.cache
def kinds() -> dict[str, Entry]:
    """The known kinds of tool, each as an entry that holds its cues and its outcome."""
    entries = {}
    for kind, table in tomllib.loads(_KINDS.read_text(encoding="utf-8")).items():
        entries[kind] = Entry(name=kind, kind=kind, cues=tuple(table["cues"]), outcome=table["outcome"])
    return entries


def catalog_files(user_folder: Path) -> dict[str, Path]:
    """The file of each catalogue, by its name. The user's own replace ours."""
    files = {}
    for folder in (BUILT_IN, user_folder):
        for path in sorted(folder.glob("*.toml")):
            files[path.stem] = path
    return files


def load_catalogs(names: Iterable[str], user_folder: Path) -> list[Entry]:
    """The tools of several catalogues, each given by its name or the path of its file. Raises SettingError."""
    known = catalog_files(user_folder)
    entries: dict[str, Entry] = {}
    for name in names:
        if name not in known and NAME.fullmatch(name):
            hint = f"{did_you_mean(name, known)} There are {', '.join(known)}; or give the path of a TOML file."
            raise SettingError(f"There is no catalogue {name}.{hint}")
        entries |= {entry.name: entry for entry in read_catalog(known.get(name) or Path(expand_home(name)))}
    return list(entries.values())


def read_catalog(path: Path) -> list[Entry]:
    try:
        tools = tomllib.loads(decode_text(path.read_bytes()) or "").get("tools")
        if not (isinstance(tools, dict) and tools):
            raise ValueError("it has no [tools.NAME] table")
        return [_entry(name, table) for name, table in tools.items()]
    except OSError as error:
        raise SettingError(f"The catalogue {path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise SettingError(f"The catalogue {path} is not valid: {error}.") from error


def _entry(name: str, table: object) -> Entry:
    """The entry that a `[tools.NAME]` table describes. Raises ValueError."""
    if not isinstance(table, dict):
        raise ValueError(f"tools.{name} is not a table")
    for key, value in table.items():
        _check_value(name, key, value)
    kind = kinds().get(table["kind"]) if "kind" in table else Entry("")
    if kind is None:
        raise ValueError(f"tools.{name}.kind must be one of {', '.join(kinds())}")
    cues = (*table.get("cues", ()), *kind.cues)
    return Entry(name, table.get("description", ""), kind.kind, cues, table.get("outcome", kind.outcome))


def _check_value(name: str, key: str, value: object) -> None:
    if key not in _KEYS:
        raise ValueError(f"tools.{name} has the unknown key {key} (expected {', '.join(_KEYS)})")
    if key == "cues":
        if not isinstance(value, list) or not all(isinstance(cue, str) for cue in value):
            raise ValueError(f"tools.{name}.cues must be a list of strings")
    elif not isinstance(value, str):
        raise ValueError(f"tools.{name}.{key} must be a string")


def catalog_text(tools: Sequence[Entry]) -> str:
    """The names and descriptions as TOML, with room for cues."""
    return "\n".join(
        f"[tools.{_toml_string(tool.name)}]\ndescription = {_toml_string(tool.description)}\ncues = []\n"
        for tool in tools
    )


def _toml_string(text: str) -> str:
    return compact_json(valid_unicode(text)).replace("\x7f", "\\u007f")  # The one character that JSON leaves bare.
