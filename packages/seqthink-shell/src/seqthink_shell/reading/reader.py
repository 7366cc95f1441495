"""Looks at what a path is, and shows it in the way that fits."""

import os
import stat
from typing import BinaryIO

from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import Observation, SeenFile
from seqthink_common.server.replies import TextReply
from seqthink_common.text import plural
from seqthink_shell.files.access import Access, Target, kind_of
from seqthink_shell.reading import images
from seqthink_shell.reading.folders import list_folder
from seqthink_shell.reading.text_files import OpenFile, read_text
from seqthink_shell.reading.window import Window
from seqthink_shell.text.named_encoding import encoding_of

_SHOWN_BINARY_BYTES = 16


def read(access: Access, path: str, window: Window) -> TextReply:
    """A page of a text file or a folder, an image, or a description of anything else. Raises ToolError."""
    target = access.to_show(path)
    with target.explaining("read"), target.entry() as entry:
        status = entry.status()
        if status is None:
            raise target.missing()
        if stat.S_ISDIR(status.st_mode):
            return list_folder(target, window, access)
        if window.glob:
            raise ToolError(f"glob lists a folder, and {target.name} is not one.")
        if not stat.S_ISREG(status.st_mode):
            kind = kind_of(status)
            return TextReply(f"{target.name} is {kind}, so it was not read.", observed=Observation(target.name, kind))
        with entry.open() as stream:
            return _read_file(target, stream, window)


def _read_file(target: Target, stream: BinaryIO, window: Window) -> TextReply:
    file = OpenFile(target, stream, os.fstat(stream.fileno()))
    encoding = encoding_of(file.whole_lines_of_head, window.encoding)
    if encoding is None:
        return _read_binary(file)
    return read_text(file, encoding, window)


def _read_binary(file: OpenFile) -> TextReply:
    name = file.target.name
    media_type = images.media_type_of(file.head)
    facts = f"{media_type or 'a binary file'}, {plural(file.size, 'byte')}"
    observed = Observation(name, facts, SeenFile.of(file.target.path, file.status, codec=None, whole=file.whole))
    if media_type is None:
        text = f"{name} is {facts}, so it was not read as text. It starts with {file.head[:_SHOWN_BINARY_BYTES]!r}."
        return TextReply(text, observed=observed)
    if file.size <= images.LARGEST_SENT:
        return TextReply("", [facts], observed=observed, image=(file.head, media_type))
    scaled = images.scale_down(file.stream, name)
    return TextReply("", [facts, scaled.note], observed=observed, image=(scaled.jpeg, "image/jpeg"))
