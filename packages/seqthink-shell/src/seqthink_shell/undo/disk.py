"""Reads the version that is at a path, and puts another in its place. Links are never followed."""

import contextlib
import errno
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from seqthink_common.errors import ToolError
from seqthink_common.files.atomic import overwrite_file, replace_faithfully
from seqthink_common.files.decoding import Bytes
from seqthink_common.history.contents import digest_of, stream_digest
from seqthink_shell.files.access import Entry, Target, kind_of
from seqthink_shell.journal.records import Version
from seqthink_shell.text.document import check_size

_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


@dataclass(frozen=True)
class Content:
    """A regular file as it was read."""

    data: bytes
    status: os.stat_result

    @cached_property
    def version(self) -> Version:
        return Version.of_content(self.data)


def load(target: Target) -> Content | None:
    """Read a file that is about to be changed. None when there is none. Raises ToolError if it may not be changed."""
    with target.explaining("changed"), contextlib.suppress(FileNotFoundError), target.entry() as entry:
        status = entry.status()
        if status is None:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise ToolError(f"{target.name} is {kind_of(status)}, not a regular file.")
        # A rename would get past the file's permissions, and so would anything that root does.
        if not (status.st_mode & 0o222 and os.access(entry.path, os.W_OK, dir_fd=entry.folder)):
            raise ToolError(f"{target.name} is read-only, so nothing was changed. Ask the user before you lift that.")
        check_size(status.st_size)
        with entry.open() as file:
            return Content(file.read(), status)
    return None


def version_at(target: Target) -> Version | None:
    """What is at a path now, or None when nothing is. Raises OSError."""
    try:
        with target.entry() as entry:
            status = entry.status()
            if status and stat.S_ISREG(status.st_mode):
                with entry.open() as file:
                    return Version.of_status(status, stream_digest(file))
            if status and stat.S_ISLNK(status.st_mode):
                return Version.of_status(status, digest_of(_link_target(entry)))
            return Version.of_status(status) if status else None
    except OSError as error:
        if error.errno in _NOTHING_THERE:
            return None
        raise


def data_at(target: Target) -> bytes:
    """A file's content, or a link's target. Raises OSError."""
    with target.entry() as entry:
        status = entry.status()
        if status and stat.S_ISLNK(status.st_mode):
            return _link_target(entry)
        with entry.open() as file:
            return file.read()


def remove(target: Target, version: Version) -> None:
    """Remove a file, a link or a folder. A folder that is not empty stays. Raises OSError."""
    with target.entry() as entry:
        if version.kind != "folder":
            entry.remove()
            return
        with contextlib.suppress(OSError):
            os.rmdir(entry.path, dir_fd=entry.folder)


def write(target: Target, version: Version, data: Bytes, temporary: str, before_in_place: Callable[[], None]) -> None:
    """Put a version at a path, where nothing of another kind may be. Raises OSError.

    New content is written under the name `temporary` and renamed. Where a rename would lose something, such as a hard
    link, the file is overwritten instead, after a call of `before_in_place`. `set_permissions` must follow.
    """
    with target.entry(make_folders=True) as entry:
        if version.kind == "folder":
            if entry.status() is None:
                os.mkdir(entry.path, dir_fd=entry.folder)
        elif version.kind == "link":
            link = entry.path.with_name(temporary)
            os.symlink(os.fsdecode(bytes(data)), link, dir_fd=entry.folder)
            os.replace(link, entry.path, src_dir_fd=entry.folder, dst_dir_fd=entry.folder)
        elif not replace_faithfully(entry.path, data, temporary, entry.folder, version.permissions):
            before_in_place()
            overwrite_file(entry.path, data, entry.folder)


def set_permissions(target: Target, permissions: int) -> None:
    """Give a file or a folder its mode. A link has none. Raises OSError."""
    with target.entry() as entry:
        status = entry.status()
        if status and not stat.S_ISLNK(status.st_mode) and stat.S_IMODE(status.st_mode) != permissions:
            os.chmod(entry.path, permissions, dir_fd=entry.folder)


def _link_target(entry: Entry) -> bytes:
    return os.fsencode(os.readlink(entry.path, dir_fd=entry.folder))
