"""The codegraph server's settings. It has none beyond those that every server has."""

from typing import Any

from seqthink_common.cli.settings import Setting

SETTINGS: tuple[Setting[Any], ...] = ()
