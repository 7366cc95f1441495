"""The `encoding` argument, with which a caller overrules our guess."""

import codecs

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes, Encoding, detect_encoding, marked_encoding
from seqthink_common.text import shorten

_MARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
"""The names that ask for a byte order mark, and the codec of the text after it."""
# Their bytes mean nothing without what came before, so a file could be neither paged nor spliced.
_STATEFUL = ("utf-7", "hz", "iso2022", "idna", "punycode", "unicode-escape", "raw-unicode-escape")


def named_encoding(name: str) -> Encoding:
    """The encoding that a name means for a new file. Raises ToolError."""
    try:
        codec = codecs.lookup(name).name
        "".encode(codec)  # Refuses codecs that are no character sets, such as base64.
    except (LookupError, ValueError):
        codec = ""
    if not codec or codec.startswith(_STATEFUL):
        raise ToolError(f"encoding: {shorten(name, 40)!r} is not supported. Use a name such as utf-8, cp1252 or gbk.")
    if codec in _MARKED:
        return Encoding(_MARKED[codec], "\ufeff".encode(_MARKED[codec]))
    return Encoding(codec)


def encoding_of(data: Bytes, name: str | None) -> Encoding | None:
    """The encoding of an existing file, or None when it is not text. Raises ToolError."""
    if name is None:
        return detect_encoding(data)
    named, marked = named_encoding(name), marked_encoding(data)
    if marked is None:
        return Encoding(named.codec)
    if not fits_mark(named, marked):
        raise ToolError(f"The file starts with the byte order mark of {marked.codec}. Leave out encoding.")
    return marked


def fits_mark(named: Encoding, marked: Encoding) -> bool:
    """Whether a named encoding agrees with a byte order mark. The name `utf-16` leaves the byte order open."""
    if named.codec == marked.codec:
        return True
    return bool(named.bom) and len(named.bom) == len(marked.bom)
