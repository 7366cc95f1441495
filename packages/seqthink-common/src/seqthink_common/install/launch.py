"""The words and variables with which a client starts a server, so that they mean the same from any folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from seqthink_common.errors import SettingError
from seqthink_common.files.roots import real_path
from seqthink_common.state.settings import HTTP, Setting, Settings

_PLAIN_NAME = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    variables: Mapping[str, str]
    """An empty value unsets."""

    def run_by(self, executable: Sequence[str]) -> Self:
        return type(self)([*executable, *self.command], self.variables)

    def through_wsl(self, distribution_name: str) -> Self:
        """The same from Windows. Variables go in the command, since wsl.exe passes on none."""
        assignments = [f"{name}={value}" for name, value in self.variables.items() if value]
        prefix = ["wsl.exe", "--distribution", distribution_name, "--cd", "/", "--exec", "/usr/bin/env"]
        return type(self)([*prefix, *assignments, *self.command], {})


def plan_launch(settings: Settings, variables: Mapping[str, str]) -> Launch:
    """The flags that were given, with every path made absolute and no executable yet. Raises SettingError."""
    command: list[str] = []
    variables = dict(variables)
    for setting, given in settings.flags.items():
        for name in _names_with_values(setting, variables):
            variables[name] = _checked_variable(setting, name, variables[name])
        values = [_anchored(setting, text) for text in given if text.strip()]
        if setting is HTTP and (values or _names_with_values(setting, variables)):
            raise SettingError("A client speaks stdio to a server that it starts. Leave out --http.")
        if setting.secret and values:  # Any user of the machine can read a command line.
            variables[setting.variables[0]] = values[-1]
        else:
            command += _flag_words(setting, values)
        if _names_with_values(setting, variables):
            # An earlier value under another of the setting's names must not outrank this one, so those are unset.
            variables = dict.fromkeys(setting.variables, "") | variables
    return Launch(command, variables)


def _names_with_values(setting: Setting[Any], variables: Mapping[str, str]) -> list[str]:
    return [name for name in setting.variables if variables.get(name)]


def _checked_variable(setting: Setting[Any], name: str, text: str) -> str:
    """A variable's value with its paths made absolute. Raises SettingError if the server would refuse it."""
    setting.read((), {name: text})
    separator = setting.separator or ""
    return separator.join(_anchored(setting, value) for value in setting.split(text))


def _flag_words(setting: Setting[Any], values: Sequence[str]) -> list[str]:
    is_switch = setting.metavar is None
    if is_switch:
        return [setting.flag] if values else []
    words = []
    for value in values:
        if value.startswith("-"):  # On its own, it would be taken for a flag.
            words.append(f"{setting.flag}={value}")
        else:
            words += [setting.flag, value]
    return words


def _anchored(setting: Setting[Any], value: str) -> str:
    """The value as an absolute path if it is a path, and otherwise as it is."""
    takes_name_or_file = (setting.metavar or "").endswith("|FILE")
    if takes_name_or_file and _PLAIN_NAME.fullmatch(value):
        return value
    if takes_name_or_file or isinstance(setting.parse(value), Path):
        return str(real_path(value))
    return value
