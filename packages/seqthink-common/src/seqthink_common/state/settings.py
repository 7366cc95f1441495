"""Settings: each is a flag and a variable, declared once."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from seqthink_common.errors import SettingError
from seqthink_common.files.roots import Roots, real_path
from seqthink_common.state.addresses import Address, bearer_token, host_name
from seqthink_common.state.home import Home

T = TypeVar("T")

_TRUE_WORDS = ("1", "true", "yes", "on")
_FALSE_WORDS = ("0", "false", "no", "off")


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """`--NAME` on the command line, else `SEQTHINK_NAME`, else one of `aliases`, else the default."""

    name: str
    help: str
    parse: Callable[[str], Any]
    """Reads one value, and raises ValueError with what was expected."""
    default: T
    metavar: str | None = None
    """None makes the flag a switch that takes no value."""
    separator: str | None = None
    """Makes the flag repeatable and the value a tuple. The variable is split at this."""
    variable_name: str | None = None
    aliases: tuple[str, ...] = ()
    secret: bool = False

    @property
    def flag(self) -> str:
        return f"--{self.name}"

    @property
    def variables(self) -> tuple[str, ...]:
        """The environment variables that give this setting, the strongest first."""
        usual_name = "SEQTHINK_" + self.name.upper().replace("-", "_")
        return (self.variable_name or usual_name, *self.aliases)

    def read(self, given: Sequence[str], environment: Mapping[str, str]) -> T:
        """The value, from the texts `given` for the flag or else from the environment. Raises SettingError."""
        texts = [text for text in given if text.strip()]
        if texts:
            return self._value_of(texts, source=self.flag)
        for variable in self.variables:
            texts = self.split(environment.get(variable, ""))
            if texts:
                return self._value_of(texts, source=variable)
        return self.default

    def split(self, value: str) -> list[str]:
        """The texts in a variable's value."""
        parts = value.split(self.separator) if self.separator else [value]
        return [part.strip() for part in parts if part.strip()]

    def _value_of(self, texts: Sequence[str], source: str) -> T:
        values = []
        for text in texts:
            try:
                values.append(self.parse(text))
            except ValueError as error:
                subject = source if self.secret else f"{source} is {text!r}"
                raise SettingError(f"{subject}: {error}") from error
        if self.separator:
            return cast(T, tuple(values))
        return cast(T, values[-1])


def switch(text: str) -> bool:
    if text.lower() in _TRUE_WORDS:
        return True
    if text.lower() in _FALSE_WORDS:
        return False
    raise ValueError("expected true or false")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("expected a whole number, 0 or more")
    return int(text)


def existing_folder(text: str) -> Path:
    folder = real_path(text)
    if not folder.is_dir():
        raise ValueError("no such folder")
    return folder


def choice(name: str, help: str, options: Sequence[str], default: str) -> Setting[str]:
    """A setting whose value is one of a few words, given in any case."""

    def parse(text: str) -> str:
        if text.lower() not in options:
            raise ValueError(f"expected one of {', '.join(options)}")
        return text.lower()

    return Setting(name, f"{help} (default: {default})", parse, default, metavar="|".join(options))


ROOTS: Setting[tuple[Path, ...]] = Setting(
    "root",
    "a folder that tools may touch; repeatable (default: the working directory, if it could be a project)",
    existing_folder,
    (),
    metavar="DIR",
    separator=os.pathsep,
    variable_name="SEQTHINK_ROOTS",
)
HOME: Setting[Path | None] = Setting(
    "home", "keep all state under this folder (default: the system's user folders)", real_path, None, metavar="DIR"
)
RECEIPTS = choice("receipts", "the ledger of tool results that evidence is checked against", ("on", "off"), "on")
HTTP: Setting[Address | None] = Setting(
    "http",
    "serve streamable HTTP instead of stdio; on loopback unless HOST says otherwise",
    Address.parse,
    None,
    metavar="[HOST:]PORT",
)
HTTP_NAMES: Setting[tuple[str, ...]] = Setting(
    "http-name",
    "a host name by which HTTP clients reach this server; repeatable",
    host_name,
    (),
    metavar="NAME",
    separator=",",
    variable_name="SEQTHINK_HTTP_NAMES",
)
TOKEN: Setting[str | None] = Setting(
    "token", "the bearer token that HTTP clients must send", bearer_token, None, metavar="TOKEN", secret=True
)
HTTP_SETTINGS: tuple[Setting[Any], ...] = (HTTP, HTTP_NAMES, TOKEN)
COMMON_SETTINGS: tuple[Setting[Any], ...] = (ROOTS, HOME, RECEIPTS, *HTTP_SETTINGS)


class Settings:
    """The values for one run, all checked up front: `settings[RECEIPTS]`."""

    def __init__(self, flags: Mapping[Setting[Any], Sequence[str]], environment: Mapping[str, str]) -> None:
        self.flags = flags
        """What the command line gave for every declared setting, as typed."""
        self._values = {setting: setting.read(given, environment) for setting, given in flags.items()}

    def __getitem__(self, setting: Setting[T]) -> T:
        return cast(T, self._values[setting])

    @cached_property
    def home(self) -> Home:
        return Home.locate(self[HOME])

    @cached_property
    def roots(self) -> Roots:
        return Roots.choose(self[ROOTS])

    def mask_secrets(self, text: str) -> str:
        """Hide the values of the secret settings, such as search keys, wherever they stand in `text`."""
        for setting, value in self._values.items():
            if setting.secret and value:
                text = text.replace(str(value), "[secret]")
        return text
