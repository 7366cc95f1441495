"""The files that are made from the servers' definitions. `make generate` rewrites them; a test keeps them current."""

import argparse
import asyncio
import json
import re
import tempfile
from functools import cache
from importlib import import_module

from seqthink_common.cli.client_commands import MOUNTING_COMMANDS
from seqthink_common.cli.commands import TOOL_COMMANDS
from seqthink_common.cli.main import settings_of
from seqthink_common.state.settings import COMMON_SETTINGS, HOME, Settings
from tests.e2e.jobs import REPOSITORY, SERVERS
from tests.e2e.marketplace import marketplace_text

# Every way to start a server that changes what it lists: the snapshot's name, then the server and its settings.
VARIANTS = {
    **{server: (server, {}) for server in SERVERS},
    **{f"core-{profile}": ("core", {"profile": profile}) for profile in ("minimal", "assumptions", "tools")},
    "shell-read-only": ("shell", {"read-only": "1"}),
}
MARKETPLACE = ".claude-plugin/marketplace.json"
FILES = (
    *(f"tests/e2e/snapshots/{variant}.json" for variant in VARIANTS),
    "docs/tools.md",
    "docs/settings.md",
    MARKETPLACE,
)


def program_of(server):
    return import_module(f"seqthink_{server}.program").PROGRAM


@cache
def service_of(variant):
    """Already closed, and good only for its definitions."""
    server, given = VARIANTS[variant]
    program = program_of(server)
    with tempfile.TemporaryDirectory() as home:
        given = given | {HOME.name: home}
        flags = {one: [given[one.name]] if one.name in given else [] for one in settings_of(program)}
        service = program.build(Settings(flags, {}))
        asyncio.run(service.close())
    return service


def expected_text(name):
    if name == MARKETPLACE:
        return marketplace_text(map(program_of, SERVERS))
    path = REPOSITORY / name
    if path.suffix == ".json":
        return json.dumps(service_of(path.stem).definitions(), indent=2, ensure_ascii=False) + "\n"
    sections = {"tools": _tool_reference, "settings": _settings_reference, "commands": _command_reference}
    return re.sub(
        r"(<!-- generated: (\w+)\b.*?-->\n).*?(<!-- end generated -->)",
        lambda match: f"{match[1]}\n" + "\n\n".join(sections[match[2]]()) + f"\n\n{match[3]}",
        path.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )


def _tool_reference():
    for server in SERVERS:
        service = service_of(server)
        yield f"## seqthink-{server}"
        for tool in service.definitions():
            yield f"### `{tool['name']}`"
            yield _prose(tool["description"])
            yield f"*{_effects(tool['annotations'])}*"
            if rows := list(_argument_rows(tool["inputSchema"])):
                yield _table(("Argument", "Type", "Meaning"), rows)
        if service.prompts:
            yield f"### Prompts of seqthink-{server}"
            rows = [(f"`{one.name}`", _code_list(one.arguments), _prose(one.description)) for one in service.prompts]
            yield _table(("Prompt", "Arguments", "Purpose"), rows)


def _effects(hints):
    changes = "Can replace or delete." if hints["destructiveHint"] else "Adds, and destroys nothing."
    return ("Only reads." if hints["readOnlyHint"] else changes) + " Reaches the outside world." * hints[
        "openWorldHint"
    ]


def _argument_rows(schema, prefix=""):
    for name, field in schema.get("properties", {}).items():
        kind = _type_of(field) + ", required" * (name in schema.get("required", ()))
        yield f"`{prefix}{name}`", kind, _prose(field.get("description", ""))
        yield from _argument_rows(field.get("items", field), f"{prefix}{name}{'[]' * ('items' in field)}.")


def _type_of(field):
    if "enum" in field:
        return _code_list(field["enum"])
    if "items" in field:
        return f"list of {_type_of(field['items'])}"
    bounds = (f" {word} {field[key]:,}" for key, word in (("minimum", "from"), ("maximum", "up to")) if key in field)
    return field["type"] + "".join(bounds)


def _settings_reference():
    groups = {"Every server": COMMON_SETTINGS} | {f"seqthink-{name}": program_of(name).settings for name in SERVERS}
    for heading, settings in groups.items():
        rows = [
            (f"`{one.flag}{f' {one.metavar}' if one.metavar else ''}`", _code_list(one.variables), _sentence(one.help))
            for one in settings
        ]
        yield f"### {heading}"
        yield _table(("Flag", "Variables", "Meaning"), rows) if rows else "It has no settings of its own."


def _command_reference():
    owners = {"NAME": (*TOOL_COMMANDS, *MOUNTING_COMMANDS)} | {name: program_of(name).commands for name in SERVERS}
    rows = []
    for owner, commands in owners.items():
        for command in commands:
            parser = argparse.ArgumentParser(f"seqthink-{owner} {command.name}", add_help=False)
            command.configure(parser)
            rows.append((f"`{' '.join(parser.format_usage().split()[1:])}`", _sentence(command.help)))
    yield _table(("Command", "Purpose"), rows)


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def _code_list(names):
    return ", ".join(f"`{name}`" for name in names)


def _sentence(text):
    return _prose(text[0].upper() + text[1:])


def _prose(text):
    """Outside code spans, Markdown would take these characters for markup."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda match: match[1] or "\\" + match[0], text)


if __name__ == "__main__":
    for name in FILES:
        path, text = REPOSITORY / name, expected_text(name)
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
            print(f"Rewrote {name}")
