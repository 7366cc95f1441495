"""How firmly a call can claim the files that changed in one stretch of its time."""

from typing import NamedTuple

from seqthink_shell.journal.records import Claim, FileChange, is_version
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recordings import Look, Phase, Recording


class Stretch(NamedTuple):
    """The time from a recording's last look to a new one."""

    recording: Recording
    look: Look
    is_last: bool
    is_cut_off: bool
    """Whether the end of the call was not seen."""


def claim_on(file: FileChange, stretch: Stretch, command: CommandText, *, written: float, is_new: bool) -> Claim:
    """`written` is when the file was last written, or 0. `is_new` is false if an earlier stretch had it too."""
    recording = stretch.recording
    if stretch.is_cut_off and recording.phase == Phase.AWAITED:
        return Claim.CUT_OFF
    if recording.started < written < stretch.look.waited_until:
        return Claim.IDLE
    if recording.phase in (Phase.BACKGROUND, Phase.OUTLIVED):
        return _background_claim(file, stretch, command) if is_new else Claim.IDLE
    if recording.paths is not None:
        return Claim.WRITTEN
    if command.mentions(file.path.parts[len(recording.root.parts) :]):
        return Claim.NAMED
    return Claim.ALONE


def joined(earlier: FileChange, later: FileChange) -> FileChange:
    """One record for a file that changed in two stretches of one command. It never mixes the agent's and the user's."""
    is_earlier_agents = earlier.claim >= Claim.SHARED
    is_later_agents = later.claim >= Claim.SHARED
    if is_earlier_agents and not is_later_agents:
        return earlier
    if is_earlier_agents != is_later_agents or not is_version(earlier.after, later.before):
        return later
    if later.after is None and not is_later_agents:  # What the user may have saved last is what should come back.
        return later
    claim = min(earlier.claim, later.claim)
    return later._replace(before=earlier.before, claim=claim, has_grown=earlier.has_grown or later.has_grown)


def _background_claim(file: FileChange, stretch: Stretch, command: CommandText) -> Claim:
    """Only the command's own words can tell its work from the user's. That it reads or runs a file is not enough."""
    if file.verb != "changed" and command.spells_out(file.path.name):
        return Claim.NAMED
    if stretch.is_cut_off:
        return Claim.CUT_OFF
    if stretch.is_last and command.writes_to(file.path.name):
        return Claim.NAMED
    return Claim.IDLE
