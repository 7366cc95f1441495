"""Reads the recorded changes of one file, to tell what is the agent's doing and what is the user's."""

from collections.abc import Sequence

from seqthink_shell.journal.records import FileChange, Version, is_version


class Trail:
    """The changes that the agent made to one file. Where one does not begin as another ended, the user came between."""

    def __init__(self, files: Sequence[FileChange]) -> None:
        """`files` has the latest change first, and is not empty."""
        self._files = files
        self.earliest = files[-1]
        self.latest = files[0]
        self.role = max(file.role for file in files)

    def first_version(self) -> Version | None:
        """The file as the agent found it. An edit records no permissions, so a later command's are taken."""
        first = self.earliest.before
        if first is None or first.kind != "file" or first.permissions is not None:
            return first
        for file in reversed(self._files):
            if file.before and file.before.kind == "file" and file.before.permissions is not None:
                return first._replace(permissions=file.before.permissions)
        return first

    def cancels_out(self) -> bool:
        """Whether the last change put the file back as the agent found it, so that any later change is the user's."""
        return is_version(self.latest.after, self.earliest.before)

    def saves_by_user(self) -> list[Version]:
        """The contents that the user saved between two of the agent's changes, the latest first."""
        known = {file.after.digest for file in self._files if file.after}
        if self.earliest.before:
            known.add(self.earliest.before.digest)
        saves = []
        for file in self._files:
            if file.before and file.before.digest and file.before.digest not in known:
                saves.append(file.before)
        return saves

    def is_unbroken_up_to(self, present: Version | None) -> bool:
        """Whether the changes form a chain from the first version to the present one.

        Calls that ran at the same time may be out of order, and may have recorded the same change twice.
        """
        unlinked = list(self._files)
        chain = [present]
        while link := _change_that_made(chain[-1], unlinked):
            unlinked.remove(link)
            chain.append(link.before)
        origin = chain[-1]
        if not is_version(origin, self.earliest.before):
            return False
        for file in unlinked:
            was_taken_back = is_version(file.before, origin)
            is_repeated = file.before in chain and file.after in chain
            if not (was_taken_back or is_repeated):
                return False
        return True


def _change_that_made(version: Version | None, files: Sequence[FileChange]) -> FileChange | None:
    for file in files:
        if is_version(version, file.after):
            return file
    return None
