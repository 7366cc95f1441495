"""The codegraph server's settings, beyond those that every server has."""

from typing import Any

from seqthink_common.state.settings import Setting, choice

DEPENDENCIES = choice("dependencies", "read installed libraries, also outside the roots", ("on", "off"), "on")

SETTINGS: tuple[Setting[Any], ...] = (DEPENDENCIES,)
