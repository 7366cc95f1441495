"""The shell server's settings. Light to import."""

import re
from typing import Any

from seqthink_common.state.settings import Setting, choice, switch


def _variable_name(text: str) -> str:
    if not re.fullmatch(r"[^=\s]+", text):
        raise ValueError("expected the name of a variable, without a value")
    return text


SANDBOX = choice(
    "sandbox",
    "what confines commands; auto takes the first that works here",
    ("auto", "bubblewrap", "landlock", "seatbelt", "off"),
    "auto",
)
NETWORK = choice("network", "whether commands may use the network", ("on", "off"), "on")
PASSED_VARIABLES: Setting[tuple[str, ...]] = Setting(
    "pass-env",
    "a variable that commands get although it looks like a secret; repeatable",
    _variable_name,
    (),
    metavar="NAME",
    separator=",",
)
READ_ONLY: Setting[bool] = Setting("read-only", "offer read_file alone", switch, False)
UNDO_COMMANDS = choice("undo-commands", "whether what commands do to files can be undone", ("on", "off"), "on")
SETTINGS: tuple[Setting[Any], ...] = (SANDBOX, NETWORK, PASSED_VARIABLES, READ_ONLY, UNDO_COMMANDS)
