"""A package's public surface and the start of its README, for `get_repo_map`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seqthink_codegraph.dependencies.docs import cut
from seqthink_codegraph.dependencies.ecosystem import Entry
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.libraries.access import Access
from seqthink_codegraph.queries.libraries.describing import main_entry, shown_path
from seqthink_codegraph.queries.libraries.finding import Finder, Located
from seqthink_common.text import plural, shorten

_LONGEST_SIGNATURE = 160
_SHARE_OF_README = 0.25
_SHARE_OF_MODULES = 0.1
_SHARE_OF_BARE_NAMES = 0.65
_FEWEST_SIGNATURES = 10
_DECORATION = re.compile(
    r"""
    <!--.*?-->
    | \[!\[[^\]]*\]\s*[(\[][^)\]]*[)\]]\]\s*[(\[][^)\]]*[)\]]    # A badge in a link.
    | !\[[^\]]*\][(\[][^)\]]*[)\]]                               # An image.
    | </?(?:a|p|img|div|picture|source|br|h\d|table|tr|td)\b[^>]*>
    | ^\.\.\ (?:\|[^|]*\|\ )?image::[^\n]*(?:\n[ \t]+[^\n]*)*    # An image in reStructuredText.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Surface(NamedTuple):
    package: str
    text: str
    notes: list[str]


def surface_of(graph: Graph, access: Access, name: str, focus: Sequence[str], budget: int, deadline: float) -> Surface:
    """With `focus`, only the names that hold one of its words. Raises ToolError."""
    finder = Finder(graph, access, deadline)
    located = finder.package(name)
    entry = main_entry(located.entries)
    package = entry.package
    members = located.lookup.public_members(located.entries)
    words = re.findall(r"\w+", " ".join(focus).casefold())
    names = [name for name in members if _holds_any(name, words)]
    names.sort(key=lambda name: members[name].item.kind == "variable")

    tail = []
    modules = [name for each in located.entries for name in located.lookup.ecosystem.submodules(each)]
    if modules:
        tail.append(cut(f"Modules: {', '.join(modules)}", int(budget * _SHARE_OF_MODULES)))
    readme = re.sub(r"\n\s*\n\s*\n", "\n\n", _DECORATION.sub("", package.readme()[: 20 * budget])).strip()
    if readme and not focus:
        tail.append(f"README:\n{cut(readme, int(budget * _SHARE_OF_README))}")
    head = f"{package} ({shown_path(entry.file, finder.top)})"
    room = budget - sum(len(part.encode()) + 2 for part in (head, *tail))
    lines, shown_count = _lines(located, {name: members[name] for name in names}, room)

    notes = [f"documentation: {package.documentation}"] if package.documentation else []
    if package.types_from:
        notes.append(f"types: {package.types_from}")
    notes.append(f"{shown_count:,} of {plural(len(members), 'public name')}.")
    if shown_count < len(names):
        notes.append("Raise maxLength or give a focus to see others.")
    return Surface(str(package), "\n\n".join(["\n".join([head, *lines]), *tail]) + "\n", notes)


def _holds_any(name: str, words: Sequence[str]) -> bool:
    """True when there are no words."""
    return not words or any(word in name.casefold() for word in words)


def _lines(located: Located, members: dict[str, Entry], room: int) -> tuple[list[str], int]:
    """Signatures for as long as the names of all the rest still fit, and then bare names. Also how many are shown."""
    lines: list[str] = []
    rest = list(members)
    while rest:
        kept_for_names = len(", ".join(rest))
        if len(lines) < _FEWEST_SIGNATURES:
            kept_for_names = min(kept_for_names, int(room * _SHARE_OF_BARE_NAMES))
        if room - kept_for_names <= _LONGEST_SIGNATURE:
            break
        name = rest.pop(0)
        item = main_entry(located.lookup.walk(located.entries, [name]) or [members[name]]).item
        signature = shorten(item.signature or f"module {name}", _LONGEST_SIGNATURE)
        lines.append(f"  {signature}" if name in signature else f"  {name}: {signature}")
        room -= len(lines[-1].encode()) + 1
    bare = []
    for name in rest:
        room -= len(name.encode()) + 2
        if room < 2:
            break
        bare.append(name)
    return [*lines, *([f"  {', '.join(bare)}"] if bare else [])], len(lines) + len(bare)
