"""Replaces a file so that a reader, or a crash, sees the old content or the new and never a part."""

import contextlib
import errno
import os
import secrets
import stat
import sys
import time
from pathlib import Path

_BINARY = getattr(os, "O_BINARY", 0)
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
# On Windows, a virus scanner or an editor that holds a file open blocks its renaming, mostly for a moment.
_RETRY_DELAYS = (0.01, 0.05, 0.1, 0.3)
# The folder is not ours to write in, or the file is held open, or it is a mount point.
_RENAME_IMPOSSIBLE = (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EXDEV, errno.EROFS)


def replace_file(path: Path, data: bytes) -> None:
    """Replace or create the file at `path`, or the file that a link there leads to.

    An existing file keeps its mode, and its owner and extended attributes where we may set them. A new one is readable
    by the user alone.
    """
    target = Path(os.path.realpath(path))
    _replace(target, data, temporary_name(), folder=None, new_mode=0o600, faithful=False)


def replace_faithfully(
    path: Path, data: bytes | bytearray, temporary: str, folder: int | None = None, mode: int | None = None
) -> bool:
    """Replace or create a file, unless a rename cannot be done or would lose something that the file has.

    Then nothing changes, and the result is False. A link is not followed. A new file gets at most `mode`.
    `path` starts at the descriptor `folder`, when one is given.
    """
    new_mode = 0o666 if mode is None else mode
    try:
        return _replace(path, data, temporary, folder=folder, new_mode=new_mode, faithful=True)
    except OSError as error:
        if error.errno in _RENAME_IMPOSSIBLE and _status(path, folder):
            return False
        raise


def overwrite_file(path: Path, data: bytes | bytearray, folder: int | None = None) -> None:
    """Write in place, which keeps all that the file is. A crash can leave a mixture, so save the old content first."""
    with open(os.open(path, os.O_WRONLY | _BINARY | _NO_FOLLOW, dir_fd=folder), "wb") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def temporary_name() -> str:
    """A fresh name for a file that is being written. Its length is fixed, since the target's may be at the limit."""
    return f".seqthink-{secrets.token_hex(6)}.tmp"


def _status(path: Path, folder: int | None) -> os.stat_result | None:
    try:
        return os.stat(path, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        return None


def _replace(
    path: Path, data: bytes | bytearray, name: str, *, folder: int | None, new_mode: int, faithful: bool
) -> bool:
    """Write `data` to a temporary file called `name` beside `path`, and rename it into place.

    With `faithful`, give up and return False if the new file would lack the old one's hard links or metadata.
    """
    status = _status(path, folder)
    if faithful and status and status.st_nlink > 1:
        return False
    temporary = path.with_name(name)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
    descriptor = os.open(temporary, flags, 0o600 if status else new_mode, dir_fd=folder)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            has_metadata = status is None or _copy_metadata(path, folder, status, descriptor)
            if faithful and not has_metadata:
                return False
            os.fsync(descriptor)
        _rename(temporary, path, folder)
        return True
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary, dir_fd=folder)


def _rename(source: Path, target: Path, folder: int | None) -> None:
    for delay in _RETRY_DELAYS:
        try:
            return os.replace(source, target, src_dir_fd=folder, dst_dir_fd=folder)
        except PermissionError:
            time.sleep(delay)
    return os.replace(source, target, src_dir_fd=folder, dst_dir_fd=folder)


if sys.platform == "win32":

    def _copy_metadata(path: Path, folder: int | None, status: os.stat_result, copy: int) -> bool:
        """The new file takes its access rights from the folder, as nearly every file there does."""
        return True

else:

    def _copy_metadata(path: Path, folder: int | None, status: os.stat_result, copy: int) -> bool:
        """Give `copy` the owner, extended attributes and mode of the file at `path`. False if one could not be set."""
        try:
            made = os.fstat(copy)
            if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
                os.fchown(copy, status.st_uid, status.st_gid)
            original = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            try:
                _copy_attributes(original, copy)
            finally:
                os.close(original)
        except OSError:
            return False
        finally:
            with contextlib.suppress(OSError):  # Some file systems have no modes.
                os.fchmod(copy, stat.S_IMODE(status.st_mode))
        return os.fstat(copy).st_mode == status.st_mode


def _copy_attributes(original: int, copy: int) -> None:
    if sys.platform == "darwin":
        import ctypes

        acl_and_attributes = 1 | 4
        if ctypes.CDLL(None, use_errno=True).fcopyfile(original, copy, None, acl_and_attributes):
            raise OSError(ctypes.get_errno(), "fcopyfile failed")
    if sys.platform == "linux":
        wanted, present = _attributes(original), _attributes(copy)
        for name in present.keys() - wanted.keys():  # Such as an access list that came from the folder.
            os.removexattr(copy, name)
        for name, value in wanted.items() - present.items():
            os.setxattr(copy, name, value)


if sys.platform == "linux":

    def _attributes(file: int) -> dict[str, bytes]:
        try:
            return {name: os.getxattr(file, name) for name in os.listxattr(file)}
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return {}
            raise
