"""The words and variables with which a client starts a server, so that they mean the same from any folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from seqthink_common.cli.settings import HTTP, Setting, Settings
from seqthink_common.errors import SettingError
from seqthink_common.files.roots import real_path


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
        for name in filter(variables.get, setting.variables):
            setting.read((), {name: variables[name]})
            variables[name] = (setting.separator or "").join(_anchored(setting, setting.split(variables[name])))
        texts = _anchored(setting, [text for text in given if text.strip()])
        if setting is HTTP and (texts or any(map(variables.get, setting.variables))):
            raise SettingError("A client speaks stdio to a server that it starts. Leave out --http.")
        if setting.secret and texts:  # Any user of the machine can read a command line.
            variables[setting.variables[0]] = texts[-1]
        elif setting.metavar is None:
            command += [setting.flag] * bool(texts)
        else:
            for text in texts:
                command += [f"{setting.flag}={text}"] if text.startswith("-") else [setting.flag, text]
        if any(map(variables.get, setting.variables)):  # An earlier value under another name must not outrank this one.
            variables = dict.fromkeys(setting.variables, "") | variables
    return Launch(command, variables)


def _anchored(setting: Setting[Any], texts: Sequence[str]) -> list[str]:
    def is_path(text: str) -> bool:
        if (setting.metavar or "").endswith("|FILE"):  # A plain word is a name.
            return not re.fullmatch(r"[\w-]+", text)
        return isinstance(setting.parse(text), Path)

    return [str(real_path(text)) if is_path(text) else text for text in texts]
