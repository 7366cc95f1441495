"""A client's configuration file, of which we own one entry and nothing else."""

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
            language = "TOML" if client.is_toml else "JSON"
            raise self._untouched(f"is not valid {language} ({error})") from error
        if not isinstance(self._document, dict) or not isinstance(self.members(), dict):
            raise self._untouched(f"does not hold its servers by name under {client.section}")

    def entry(self, name: str) -> Entry | None:
        """None when there is no entry of this name. One that is no object counts as empty."""
        if name not in self.members():
            return None
        entry = self.members()[name]
        return entry if isinstance(entry, dict) else {}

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

    def save_all(self, changes: Mapping[str, object], defaults: Mapping[str, object] | None = None) -> Path | None:
        """Set members of the section, or remove those given as None. `defaults` are top-level keys to add."""
        missing_defaults = {key: value for key, value in (defaults or {}).items() if key not in self._document}
        members = dict(self.members())
        for name, value in changes.items():
            if value is None:
                members.pop(name, None)
            else:
                members[name] = value
        expected = self._document | missing_defaults | {self._client.section: members}
        lists_our_servers = any(name.startswith("seqthink-") for name in members)
        try:
            text = self._edited(changes, missing_defaults)
            is_sound = self._reads_as(text, expected)
            text = self._with_shared_line(text, is_needed=lists_our_servers)
            data = self._encoding.bom + text.encode(self._encoding.codec, "surrogateescape")
        except ValueError:
            is_sound = False
        if not is_sound:
            raise self._untouched(f"writes {self._client.section} in a form that cannot be changed safely")
        return self._write(data)

    def _reads_as(self, text: str, expected: Mapping[str, object]) -> bool:
        found = self._syntax.load(text)
        found[self._client.section] = found.get(self._client.section) or {}
        # Unlike `==`, comparing the JSON tells 1 from true, and takes NaN for itself.
        return json.dumps(found, sort_keys=True, default=str) == json.dumps(expected, sort_keys=True, default=str)

    def _edited(self, changes: Mapping[str, object], top_level: Mapping[str, object]) -> str:
        uses_crlf = self._text.count("\r\n") == self._text.count("\n") > 0
        text = self._text.replace("\r\n", "\n") if uses_crlf else self._text
        for key, value in top_level.items():
            text = self._syntax.assign(text, (key,), value)
        for name, value in changes.items():
            text = self._with_member(text, name, value)
        return text.replace("\n", "\r\n") if uses_crlf else text

    def _with_member(self, text: str, name: str, member: object) -> str:
        """Of an entry, only the keys that differ are written again, so that comments beside the others stay."""
        path = (self._client.section, name)
        if member is None:
            return str(self._syntax.remove(text, path))
        if not isinstance(member, Mapping):
            return str(self._syntax.assign(text, path, member))
        old_entry = self.entry(name) or {}
        for key in old_entry.keys() - member.keys():
            text = self._syntax.remove(text, (*path, key))
        for key, value in member.items():
            if old_entry.get(key) != value:
                text = self._syntax.assign(text, (*path, key), value)
        return text

    def _with_shared_line(self, text: str, *, is_needed: bool) -> str:
        line = self._client.shared_line
        if line is None:
            return text
        if "\r\n" in text:
            line = line.replace("\n", "\r\n")
        if not is_needed:
            return toml_text.remove_line(text, line)
        if self.lacks_shared_line():
            return toml_text.prepend_line(text, line)
        return text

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
                backup = self._free_backup_path()
                replace_file(backup, self._original)
            if self._read() != self._original:
                raise SettingError(f"Another program changed {self.path} just now. Run this command again.")
            replace_file(self.path, data)
        except OSError as error:
            raise self._untouched(f"cannot be written ({error.strerror})") from error
        return backup

    def _free_backup_path(self) -> Path:
        number = 1
        while True:
            path = self.path.with_name(f"{self.path.name}.seqthink-{number}.bak")
            if not os.path.lexists(path):
                return path
            number += 1

    def _untouched(self, problem: str) -> SettingError:
        return SettingError(
            f"{self.path} {problem}, and was left as it is. "
            f"Mend it, or edit it by hand: `install {self._client.name} --print` shows the entry."
        )


def as_text(client: Client, name: str, entry: Entry) -> str:
    """A file that holds this entry alone."""
    syntax = toml_text if client.is_toml else json_text
    text = ""
    for key, value in entry.items():
        text = syntax.assign(text, (client.section, name, key), value)
    return text
