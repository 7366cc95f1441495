"""Reads files as UTF-8 with plain line feeds, whatever they were saved as."""

import codecs
import contextlib
import os
import re
import stat
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.decoding import decode_text, detect_encoding
from seqthink_common.files.trees import Stamp, trusted_stamp

LARGEST_SEARCHED_FILE = 16 * 1024 * 1024
_KEPT_BYTES = 96 * 1024 * 1024
_SNIFFED_BYTES = 8192
# A file may have become a link or a FIFO since it was listed.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_BLANK_OR_COMMENT_LINE = rb"[ \t]*(?:#.*)?\r?\n"
_CODING_COMMENT = rb"[ \t]*#.*?coding[:=][ \t]*(?P<encoding>[-\w.]+)"
_CODING_LINE = re.compile(rb"(?:%b)??%b" % (_BLANK_OR_COMMENT_LINE, _CODING_COMMENT))
"""As in `# -*- coding: latin-1 -*-`, on the first or second line."""
_BYTES_WITH_CODING_LINE = 400
_NOT_IN_SOURCE = re.compile(r"[\x01-\x08\x0e-\x1a\ufffd]|\0.?\0", re.DOTALL)
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


class Unreadable(Exception):
    """The message is the reason, in a few words."""


class Binary(Unreadable):
    """The file is no text."""


def read_source(path: str, limit: int) -> bytes:
    """The text of a file of at most `limit` bytes. Raises Unreadable."""
    try:
        data = _read_bytes(path, limit)
    except OSError as error:
        raise Unreadable(error.strerror or "cannot be read") from error
    if not data.isascii() or b"\0" in data[:_SNIFFED_BYTES]:
        data = _as_utf8(data)
    if b"\r" not in data:
        return data
    if b"\n" in data:
        return data.replace(b"\r\n", b"\n")
    return data.replace(b"\r", b"\n")


def _read_bytes(path: str, limit: int) -> bytes:
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        data = os.read(descriptor, _SNIFFED_BYTES)
        if b"\0" in data and not _is_text_with_nuls(data):
            raise Binary("binary")
        if status.st_size > limit:
            raise Unreadable(f"larger than {limit >> 20} MB")
        while len(data) < status.st_size:
            more = os.read(descriptor, status.st_size - len(data))
            if not more:
                break
            data += more
        return data
    finally:
        os.close(descriptor)


def _is_text_with_nuls(head: bytes) -> bool:
    """Whether a file that starts so is in UTF-16 or UTF-32, or is source code with a NUL in a string."""
    if head.startswith(_WIDE_MARKS):
        return True
    if b"\0\0\0" in head or b"\n" not in head:  # This spares most binary formats a guess.
        return False
    whole_characters = head.decode(errors="replace")[:-1]
    return not _NOT_IN_SOURCE.search(whole_characters) or detect_encoding(head) is not None


def _as_utf8(data: bytes) -> bytes:
    if b"\0" in data[:_SNIFFED_BYTES]:  # UTF-16 is often valid UTF-8 too.
        wide = decode_text(data)
        if wide:
            return wide.encode(errors="replace")
    with contextlib.suppress(UnicodeError):
        data.decode()
        return data.removeprefix(codecs.BOM_UTF8)
    declared = _CODING_LINE.match(data[:_BYTES_WITH_CODING_LINE])
    if declared:
        with contextlib.suppress(LookupError, UnicodeError):
            return data.decode(declared["encoding"].decode()).encode(errors="replace")
    return (decode_text(data) or "").encode(errors="replace")


class _Kept(NamedTuple):
    stamp: Stamp
    text: bytes | None
    """None for a binary file."""


class Texts:
    """The text of a project's files, kept while their stamps stand. Safe to share between threads.

    When full it keeps what it has: searches visit files in the same order, so evicting would make every one a miss.
    """

    def __init__(self, folder: Path, kept_bytes: int = _KEPT_BYTES) -> None:
        self._prefix = os.path.join(folder, "")
        self._kept: dict[str, _Kept] = {}
        self._room = kept_bytes
        self._lock = threading.Lock()

    def get(self, path: str, stamp: Stamp) -> bytes:
        """The text of a file that now has this stamp. Raises Unreadable."""
        kept = self._kept.get(path)
        if kept is None or kept.stamp != stamp:
            kept = _Kept(stamp, self._read(path, stamp))
        if kept.text is None:
            raise Binary("binary")
        return kept.text

    def _read(self, path: str, stamp: Stamp) -> bytes | None:
        may_keep = trusted_stamp(stamp) is not None
        try:
            text = read_source(self._prefix + path, LARGEST_SEARCHED_FILE)
        except Binary:
            text = None
        size = len(text or b"")
        with self._lock:
            self._forget(path)
            if may_keep and size <= self._room:
                self._kept[path] = _Kept(stamp, text)
                self._room -= size
        return text

    def keep_only(self, files: Mapping[str, Stamp]) -> None:
        """Forget the files that are no longer in the project."""
        with self._lock:
            for path in self._kept.keys() - files.keys():
                self._forget(path)

    def _forget(self, path: str) -> None:
        kept = self._kept.pop(path, None)
        if kept and kept.text:
            self._room += len(kept.text)
