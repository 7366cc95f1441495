"""The command that lists catalogues, and writes one from a server's tool list."""

import argparse

from seqthink_common.errors import SettingError
from seqthink_common.files.atomic import replace_file
from seqthink_common.state.home import make_private_folder
from seqthink_common.state.settings import Settings
from seqthink_common.text import inert, plural
from seqthink_core.recommend.catalog import NAME, Entry, catalog_files, catalog_text, read_catalog
from seqthink_core.settings import catalog_folder


def run_catalog(settings: Settings, options: argparse.Namespace) -> None:
    if options.action == "add":
        _add(settings, options.words)
        return
    for name, path in catalog_files(catalog_folder(settings)).items():
        print(inert(f"{name:<16}{plural(len(read_catalog(path)), 'tool'):<10}{path}"))


def _add(settings: Settings, words: list[str]) -> None:
    from seqthink_common.transport.client import list_tools

    if len(words) < 2 or not NAME.fullmatch(words[0]):
        raise SettingError("Give a name of letters, digits and dashes, and a command: catalog add NAME -- COMMAND ...")
    name, *command = words
    path = catalog_folder(settings) / f"{name}.toml"
    if path.exists():  # It may hold the user's own cues.
        raise SettingError(f"{path} exists already. Remove it, or choose another name.")
    tools = [Entry(tool_name, description) for tool_name, description in list_tools(command).items()]
    if not tools:
        raise SettingError(f"{command[0]} lists no tools, so no catalogue was written.")
    try:
        make_private_folder(path.parent)
        replace_file(path, catalog_text(tools).encode())
    except OSError as error:
        raise SettingError(f"{path} cannot be written: {error.strerror}.") from error
    print(f"Wrote {plural(len(tools), 'tool')} to {path}. Use it with --catalog {name}.")
