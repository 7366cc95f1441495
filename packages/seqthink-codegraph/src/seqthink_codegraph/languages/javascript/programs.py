"""Reads the paths of the programs that a script starts: workers, worklets and forked processes."""

import re
from collections.abc import Iterator

from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.symbols.model import Import

_HINTS = (b"orker", b"fork", b"addModule", b"importScripts", b"iscina", b"inypool")
_STARTER = (
    rb"(?:new\s+(?:\w+\.)?(?:Shared)?Worker|\bfork|serviceWorker\s*\.register|\.addModule|\bimportScripts"
    rb"|new\s+(?:Piscina|Tinypool)|workerpool\.pool)\s*\(\s*"
)
_STARTS_PROGRAM = re.compile(_STARTER)
_PATH = re.compile(
    rb"""(?: (?:%b | \bfilename:\s* | new\s+URL\(\s* | (?:require|import\.meta)\.resolve\(\s*) ["'`]
           | (?:__dirname|import\.meta\.dirname) (?:\s*[,+]\s*["'`] | \}) )
         (?P<path> (?:[\w@./-]+ ["'] \s*,\s* ["'])* [\w@./-]+ \.[cm]?[jt]sx?) ["'`]"""
    % _STARTER,
    re.VERBOSE,
)
_BETWEEN_PARTS = re.compile(r"""["']\s*,\s*["']""")
# A job queue's `new Worker(name, handler)` starts no file, and `__filename` is the file itself.
_COMPUTED = re.compile(rb"new\s+(?:Shared)?Worker\((?!__filename)[\w$.]+(?:\)|(?=,\s*\{\s*(?:type|workerData)\b))")


def started_programs(script: Script) -> Iterator[Import]:
    """A path is often put in a variable first, so in a file that starts a program every path to a script counts."""
    source = script.source
    if not any(hint in source for hint in _HINTS) or not _in_code(_STARTS_PROGRAM, script):
        return
    paths = _in_code(_PATH, script)
    for match in paths:
        path = _BETWEEN_PARTS.sub("/", match["path"].decode())
        yield Import(path, source.count(b"\n", 0, match.start()) + 1, "lazy", form="path")
    for match in [] if paths else _in_code(_COMPUTED, script):
        yield Import(match[0].decode(), source.count(b"\n", 0, match.start()) + 1, "lazy", form="computed")


def _in_code(pattern: re.Pattern[bytes], script: Script) -> list[re.Match[bytes]]:
    matches = pattern.finditer(script.source)
    return [match for match in matches if script.node_at(match.start()).type not in ("comment", "string_fragment")]
