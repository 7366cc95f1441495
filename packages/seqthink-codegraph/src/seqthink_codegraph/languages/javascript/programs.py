"""Reads the paths of the programs that a script starts: workers, worklets and forked processes."""

import re
from collections.abc import Iterator

from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.symbols.model import Import
from seqthink_codegraph.symbols.trees import line_at

# A file without any of these needs no search by pattern.
_HINTS = (b"orker", b"fork", b"addModule", b"importScripts", b"iscina", b"inypool", b"spawn", b"execFile")
_PARTS = {
    # A call that starts a program, up to where its path would be.
    b"start": rb"""(?: (?: new\s+(?:\w+\.)?(?:Shared)?Worker | new\s+(?:Piscina|Tinypool) | workerpool\.pool
                       | \bfork | serviceWorker\s*\.register | \.addModule | \bimportScripts ) \s*\(\s*
                     | \b(?:spawn|execFile)(?:Sync)? \(\s* (?:process\.execPath|["']node["']) \s*,\s* \[\s* )""",
    b"resolve": rb"(?:require|import\.meta)\.resolve\(\s*",
    # `__dirname, "` or `__dirname + "` or `${__dirname}`
    b"own_folder": rb"""(?:__dirname|import\.meta\.dirname) (?: \s*[,+]\s*["'`] | \} )""",
    # `a/b`, or `a", "b` as in `path.join`
    b"stem": rb"""(?: [\w@./-]+ ["'] \s*,\s* ["'] )* [\w@./-]+""",
}
_STARTS_PROGRAM = re.compile(_PARTS[b"start"], re.VERBOSE)
_SCRIPT_PATH = re.compile(
    rb"""(?: (?: %(start)b | \bfilename:\s* | new\s+URL\(\s* | %(resolve)b ) ["'`] | %(own_folder)b )
         (?P<path> %(stem)b \.[cm]?[jt]sx? ) ["'`]"""
    % _PARTS,
    re.VERBOSE,
)
# Without its ending a path could be that of anything, so it counts only where it can be nothing but a module's.
_BARE_PATH = re.compile(
    rb"""(?: (?: %(start)b | %(resolve)b ) ["'`] (?=\.\.?/)
           | %(start)b (?: [\w.]+\(\s* | `\$\{ )? %(own_folder)b )
         (?P<path> %(stem)b ) ["'`]"""
    % _PARTS,
    re.VERBOSE,
)
_HAS_ENDING = re.compile(r"\.(?:[cm]?[jt]sx?|json|node|wasm|html|css)$")
_BETWEEN_PARTS = re.compile(r"""["']\s*,\s*["']""")
# A job queue's `new Worker(name, handler)` starts no file, and `__filename` is the file itself.
_COMPUTED = re.compile(rb"new\s+(?:Shared)?Worker\((?!__filename)[\w$.]+(?:\)|(?=,\s*\{\s*(?:type|workerData)\b))")


def started_programs(script: Script) -> Iterator[Import]:
    """A lazy import for each program that a script starts.

    A path is often put in a variable first, so in a file that starts a program every path to a script counts.

    >>> script = Script("a.js", b"fork(path.join(__dirname, 'jobs', 'mail')); new Worker('./b.js')")
    >>> [found.module for found in started_programs(script)]
    ['./b.js', 'jobs/mail']
    """
    source = script.source
    if not any(hint in source for hint in _HINTS) or not _in_code(_STARTS_PROGRAM, script):
        return
    paths = _in_code(_SCRIPT_PATH, script)
    paths += [match for match in _in_code(_BARE_PATH, script) if not _HAS_ENDING.search(match["path"].decode())]
    for match in paths:
        path = _BETWEEN_PARTS.sub("/", match["path"].decode())
        yield Import(path, line_at(source, match.start()), "lazy", form="path")
    if not paths:
        for match in _in_code(_COMPUTED, script):
            yield Import(match[0].decode(), line_at(source, match.start()), "lazy", form="computed")


def _in_code(pattern: re.Pattern[bytes], script: Script) -> list[re.Match[bytes]]:
    """The matches of a pattern that do not start in a comment or a string."""
    matches = pattern.finditer(script.source)
    return [match for match in matches if script.node_at(match.start()).type not in ("comment", "string_fragment")]
