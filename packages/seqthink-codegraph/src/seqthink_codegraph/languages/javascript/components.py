"""Cuts the code out of a Vue, Svelte or Astro component."""

import re
from typing import NamedTuple

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.model import Import

COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")

_SCRIPT_BLOCK = re.compile(
    rb"""<!--.*?(?:-->|\Z)  # Matched so that the blocks inside a comment are not.
       | <script(?=[\s>]) (?P<attributes> (?: [^>"']++ | "[^"]*+" | '[^']*+' )*+ )
         (?: (?<=/)> | \Z | > (?P<code>.*?) (?:</script\s*>|\Z) )""",
    re.DOTALL | re.VERBOSE,
)
_FRONT_MATTER = re.compile(rb"(?:\s|<!--.*?-->)*+---(?P<code>.*?)\n[ \t]*(?P<closing>---)", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""([\w-]+)\s*=\s*["']?([^"'\s]*)""")
_DIALECTS = {"ts": "ts", "typescript": "ts", "tsx": "tsx"}


class Component(NamedTuple):
    code: bytes
    """The file with all but its script blocks blanked."""
    suffix: str
    """The suffix that a file with this code would have."""
    script_files: list[Import]
    """The files that its script tags name in `src`."""


def read_component(source: bytes, is_astro: bool) -> Component:
    """Finds a component's script blocks, and Astro's front matter. A `;` after each keeps it apart from the next.

    >>> read_component(b'<p/><script lang="ts">let a</script>', is_astro=False)
    Component(code=b'                      let a;        ', suffix='ts', script_files=[])
    """
    code = bytearray(trees.blanked(source))
    suffix = "ts" if is_astro else "js"
    script_files = []
    markup_start = 0
    front_matter = _FRONT_MATTER.match(source) if is_astro else None
    if front_matter:
        code[front_matter.start("code") : front_matter.end("code")] = front_matter["code"]
        code[front_matter.start("closing")] = ord(";")
        markup_start = front_matter.end()

    for block in _SCRIPT_BLOCK.finditer(source, markup_start):
        attributes = {name: value.decode() for name, value in _ATTRIBUTE.findall(block["attributes"] or b"")}
        if "json" in attributes.get(b"type", ""):
            continue
        suffix = _DIALECTS.get(attributes.get(b"lang", ""), suffix)
        address = attributes.get(b"src", "")
        is_bundled = not is_astro or address.startswith(".")  # Astro serves the others as they are.
        if address and is_bundled:
            script_files.append(Import(address, trees.line_at(source, block.start())))
        if block["code"]:
            code[block.start("code") : block.end("code") + 1] = block["code"] + b";"
    return Component(bytes(code), suffix, script_files)
