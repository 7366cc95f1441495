"""How a file spells its text as bytes: its encoding and its line endings."""

from collections import Counter

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Bytes, Encoding, is_wide

Endings = Counter[str]
"""How often a text has each kind of line ending. A kind that it lacks is no key."""

_ENDING_NAMES = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


def count_endings(text: str) -> Endings:
    r"""Count a text's line endings. A lone carriage return ends a line only in a text that has no line feeds.

    >>> dict(count_endings("a\r\nb\rc\n"))
    {'\n': 1, '\r\n': 1}
    """
    pairs, feeds = text.count("\r\n"), text.count("\n")
    counts = {"\n": feeds - pairs, "\r\n": pairs, "\r": 0 if feeds else text.count("\r")}
    return Counter({ending: count for ending, count in counts.items() if count})


def with_line_feeds(text: str, endings: Endings) -> str:
    """Write as a line feed whatever would end a line in a file with these endings."""
    text = text.replace("\r\n", "\n")
    if "\r" in endings:
        text = text.replace("\r", "\n")
    return text


def describe_encoding(encoding: Encoding) -> str:
    description = encoding.codec
    if encoding.bom:
        description += " with BOM"
    if encoding.is_guess:
        description += " (guessed)"
    return description


def describe_format(encoding: Encoding, endings: Endings) -> str:
    r"""Name an encoding and line endings, as replies do.

    >>> describe_format(Encoding("utf-8"), count_endings("a\r\nb\r\nc\n"))
    'utf-8, mixed (CRLF and LF) line endings'
    """
    names = [_ENDING_NAMES[ending] for ending, _ in endings.most_common()]
    style = " and ".join(names) or "no"
    if len(names) > 1:
        style = f"mixed ({style})"
    return f"{describe_encoding(encoding)}, {style} line endings"


def decode_exactly(data: Bytes, codec: str) -> str:
    """Decode so that `byte_length` can measure any part of the text: a byte that is not valid becomes one character."""
    return data.decode(codec, "replace" if is_wide(codec) else "surrogateescape")


def byte_length(text: str, codec: str) -> int:
    """How many bytes a text from `decode_exactly` came from."""
    return len(text.encode(codec, "surrogateescape"))


def encode_exactly(text: str, codec: str) -> bytes:
    """Encode a text, or raise a ToolError that names the first character which the codec cannot hold."""
    data = text.encode(codec, "replace")
    # Some codecs put a similar character in silence, so an error alone is no test.
    if data.decode(codec, "replace") == text:
        return data
    unfit = next((character for character in text if not can_hold(codec, character)), text[0])
    raise ToolError(
        f"The file is in {codec}, which cannot hold {unfit!r} (U+{ord(unfit):04X}). Nothing was changed. "
        "Use another character or an escape. If the file is in another encoding, name that with the argument encoding."
    )


def can_hold(codec: str, text: str) -> bool:
    return text.encode(codec, "replace").decode(codec, "replace") == text
