"""A client's configuration file, of which we own one entry and nothing else."""

import copy
import itertools
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seqthink_common.errors import SettingError
from seqthink_common.files.atomic import replace_file
from seqthink_common.files.decoding import Encoding, marked_encoding
from seqthink_common.install import json_text, toml_text
from seqthink_common.install.clients import Client
from seqthink_common.state.home import make_private_folder

Entry = Mapping[str, Any]


class ConfigFile:
    """Read when it is made. Every method raises SettingError, and then the file is as it was."""

    def __init__(self, client: Client, path: Path) -> None:
        self.path = path
        self._client = client
        self._syntax = toml_text if client.is_toml else json_text
        self._original = self._read()
        data = self._original or b""
        # Without a byte order mark, clients read UTF-8. Bytes that are not go back as they came.
        self._encoding = marked_encoding(data) or Encoding("utf-8")
        try:
            self._text = data[len(self._encoding.bom) :].decode(self._encoding.codec, "surrogateescape")
            self._document = self._syntax.load(self._text)
        except (ValueError, RecursionError) as error:
            raise self._untouched(f"is not valid {'TOML' if client.is_toml else 'JSON'} ({error})") from error
        if not isinstance(self._document, dict) or not isinstance(self._document.get(client.section) or {}, dict):
            raise self._untouched(f"does not hold its servers by name under {client.section}")

    def entry(self, name: str) -> Entry | None:
        servers = self._document.get(self._client.section) or {}
        if name not in servers:
            return None
        return servers[name] if isinstance(servers[name], dict) else {}

    def lacks_shared_line(self) -> bool:
        """False also when the user has given that key a value of their own."""
        line = self._client.shared_line
        return line is not None and self._document.keys().isdisjoint(toml_text.load(line))

    def members(self) -> Mapping[str, Any]:
        """All that is in the section."""
        return self._document.get(self._client.section) or {}

    def save(self, name: str, entry: Entry | None) -> Path | None:
        """Set an entry, or remove it. Returns the backup, if there was a file."""
        return self.save_all({name: entry})

    def save_all(self, changes: Mapping[str, object]) -> Path | None:
        section = self._client.section
        expected = copy.deepcopy(self._document)
        servers = (expected.pop(section, None) or {}) | dict(changes)
        servers = {name: value for name, value in servers.items() if name not in changes or value is not None}
        try:
            text = self._edited(changes)
            found = self._syntax.load(text)
            is_sound = _same(found.pop(section, None) or {}, servers) and _same(found, expected)
            text = self._with_shared_line(text, is_needed=any(one.startswith("seqthink-") for one in servers))
            data = self._encoding.bom + text.encode(self._encoding.codec, "surrogateescape")
        except ValueError:
            is_sound = False
        if not is_sound:
            raise self._untouched(f"writes {section} in a form that cannot be changed safely")
        return self._write(data)

    def _edited(self, changes: Mapping[str, object]) -> str:
        """Only the keys that differ are written again, so comments beside the others stay."""
        uses_crlf = self._text.count("\r\n") == self._text.count("\n") > 0
        text = self._text.replace("\r\n", "\n") if uses_crlf else self._text
        for name, entry in changes.items():
            path, old = (self._client.section, name), self.entry(name) or {}
            if entry is None:
                text = self._syntax.remove(text, path)
            elif not isinstance(entry, Mapping):
                text = self._syntax.assign(text, path, entry)
            else:
                for key in old.keys() - entry.keys():
                    text = self._syntax.remove(text, (*path, key))
                for key, value in entry.items():
                    if old.get(key) != value:
                        text = self._syntax.assign(text, (*path, key), value)
        return text.replace("\n", "\r\n") if uses_crlf else text

    def _with_shared_line(self, text: str, *, is_needed: bool) -> str:
        if self._client.shared_line is None:
            return text
        line = self._client.shared_line.replace("\n", "\r\n" if "\r\n" in text else "\n")
        if not is_needed:
            return toml_text.remove_line(text, line)
        return toml_text.prepend_line(text, line) if self.lacks_shared_line() else text

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._untouched(f"cannot be read ({error.strerror})") from error

    def _write(self, data: bytes) -> Path | None:
        backup = None
        try:
            make_private_folder(self.path.parent)
            if self._original is not None:
                if not os.access(self.path, os.W_OK):
                    raise self._untouched("is read-only")
                numbered = (self.path.with_name(f"{self.path.name}.seqthink-{n}.bak") for n in itertools.count(1))
                backup = next(path for path in numbered if not os.path.lexists(path))
                replace_file(backup, self._original)
            if self._read() != self._original:
                raise SettingError(f"Another program changed {self.path} just now. Run this command again.")
            replace_file(self.path, data)
        except OSError as error:
            raise self._untouched(f"cannot be written ({error.strerror})") from error
        return backup

    def _untouched(self, problem: str) -> SettingError:
        return SettingError(
            f"{self.path} {problem}, and was left as it is. "
            f"Mend it, or edit it by hand: `install {self._client.name} --print` shows the entry."
        )


def common_form(client: Client, entry: Entry) -> Entry:
    """An entry as most clients write it, with `command`, `args` and `env`."""
    nested = entry.get("transport")  # Cline also writes those three one level down.
    if isinstance(nested, dict):
        return {**entry, **nested}
    words = entry.get("command")
    if client.lists_command and isinstance(words, list) and words:
        others = {key: value for key, value in entry.items() if key != "environment"}
        return others | {"command": words[0], "args": words[1:], "env": entry.get("environment")}
    return entry


def client_form(client: Client, entry: Entry) -> Entry:
    """The reverse of `common_form`."""
    if not client.lists_command:
        return entry
    others = {key: value for key, value in entry.items() if key not in ("type", "command", "args", "env")}
    variables = {"environment": entry["env"]} if "env" in entry else {}
    return {"type": "local", "command": [entry["command"], *entry["args"]], **others, **variables}


def as_text(client: Client, name: str, entry: Entry) -> str:
    """A file that holds this entry alone."""
    syntax = toml_text if client.is_toml else json_text
    text = ""
    for key, value in entry.items():
        text = syntax.assign(text, (client.section, name, key), value)
    return text


def _same(one: object, other: object) -> bool:
    """Unlike `==`, this tells 1 from true, and takes NaN for itself."""
    return json.dumps(one, sort_keys=True, default=str) == json.dumps(other, sort_keys=True, default=str)
