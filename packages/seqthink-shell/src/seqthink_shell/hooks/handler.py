"""`seqthink-shell hook CLIENT`."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots, could_be_a_project, real_path
from seqthink_common.history.entries import SharedEvent, TreeTooLarge
from seqthink_common.hooks.events import Action, Event, Kind, Reply
from seqthink_common.hooks.serving import HookArguments
from seqthink_common.state.home import Home
from seqthink_common.text import inert, new_id, plural, valid_unicode
from seqthink_shell.hooks.lost_work import warning_about
from seqthink_shell.journal.store import Journal
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.recordings import Look, Phase, Recording

_READING_SECONDS = 2.5
"""The chat waits for this hook. What is not saved by then is left for the next one."""
_PATIENCE_SECONDS = 8
_HOOK_DELAY_SECONDS = 3
"""How long after the end of a command a busy machine may start its hook."""


def handle(event: Event, arguments: HookArguments) -> Reply | None:
    if arguments.setting("undo-commands").lower() == "off":
        return None
    root, given_home = Path(event.root), arguments.setting("home")
    home = Home.locate(real_path(given_home) if given_home else None)
    is_hidden = None
    if not could_be_a_project(root):
        # Such a folder is covered only when it was named as the root, or is a repository, as `~/.config/nvim` may be.
        is_repository = (root / ".git").exists() and not real_path("~").is_relative_to(root)
        if not (arguments.root() or is_repository):
            return _not_covered(f"{root} is no project folder.") if event.kind is Kind.START else None
        is_hidden = _credentials_in(root, home)
    journal = Journal(home, _PATIENCE_SECONDS)
    with contextlib.closing(journal), contextlib.closing(Recorder(journal, is_hidden)) as recorder:
        try:
            return _Handler(event, recorder).answer()
        except StoreError as error:
            return _not_covered(str(error))


def _credentials_in(root: Path, home: Home) -> Callable[[str], bool]:
    """Tells which paths must never be copied. An ordinary project has none, and is spared these imports."""
    from seqthink_shell.files.access import Access
    from seqthink_shell.files.protection import Protection

    return Access(Protection(Roots((root,)), home)).is_hidden


class _Handler:
    """Records one event."""

    def __init__(self, event: Event, recorder: Recorder) -> None:
        self._event = event
        self._root = Path(event.root)
        self._recorder = recorder
        self._milestones = recorder.journal.milestones

    def answer(self) -> Reply | None:
        handlers = {
            Kind.START: self._start,
            Kind.REQUEST: self._request,
            Kind.BEFORE_TOOL: self._before_tool,
            Kind.AFTER_TOOL: self._after_tool,
            Kind.BACKGROUND_END: self._background_end,
            Kind.STOP: self._stop,
        }
        try:
            return handlers[self._event.kind]()
        except TreeTooLarge as error:
            is_news = self._milestones.is_news(self._root, self._event.chat, "too large")
            return _not_covered(str(error)) if is_news else None

    def _start(self) -> Reply | None:
        """The first snapshot begins here. An earlier chat may have died in the middle of a command."""
        self._recorder.catch_up([self._root], _READING_SECONDS)
        return _about_unread(self._look(self._root))

    def _request(self) -> None:
        self._close_turn()
        self._milestones.begin_turn(Path(self._event.project), self._event.chat, self._event.text)

    def _stop(self) -> None:
        self._close_turn()
        self._milestones.end_turn(self._event.chat)

    def _close_turn(self) -> None:
        """A call that was denied or interrupted is never reported as ended. Recording it now keeps later saves out."""
        looks: dict[Path, Look] = {}
        for recording in self._recorder.open_recordings():
            if recording.chat == self._event.chat and recording.phase == Phase.AWAITED:
                looks[recording.root] = looks.get(recording.root) or self._look(recording.root)
                # A subagent may well go on working after the turn.
                then = Phase.ABANDONED if recording.agent else Phase.OUTLIVED
                self._recorder.cut_off(recording, looks[recording.root], then=then)

    def _before_tool(self) -> Reply | None:
        event, call = self._event, self._event.call
        if call is None or call.action not in (Action.COMMAND, Action.EDIT):
            return None
        subject, paths = call.command, None
        if call.action is Action.EDIT:
            paths = tuple(path for path in map(Path, call.paths) if path.is_relative_to(self._root))
            if not paths:  # Such as the client's own plans and notes.
                return None
            subject = f"{call.tool} {', '.join(map(self._name_of, paths))}"
        look = self._look(self._root, subject)
        recording = Recording(
            self._key(call.id), self._root, new_id("ch_"), subject, paths, chat=event.chat, agent=event.agent
        )
        self._recorder.begin(recording, look)
        return _about_unread(look)

    def _after_tool(self) -> Reply | None:
        call, result = self._event.call, self._event.result
        if call is None or result is None:
            return None
        recordings = self._recorder.open_recordings(self._key(call.id))
        if not recordings:
            return None
        recording = recordings[0]  # Its root is where the call began. The command may have left that worktree.
        look = self._look(recording.root)
        if result.seconds is not None:
            look = look._replace(waited_until=self._event.time - result.seconds - _HOOK_DELAY_SECONDS)
        if result.has_failed:  # The edit was refused, so whatever has changed in its files is the user's.
            self._recorder.discard(recording)
            return None
        if result.ending == "running":
            self._recorder.advance(recording, look, then=Phase.BACKGROUND)
            if result.job:
                self._recorder.rename(recording, self._key(result.job))
        else:
            self._recorder.advance(recording, look, then=None)
        if call.action is Action.COMMAND and result.ending == "finished":
            in_background = recording.phase == Phase.OUTLIVED
            self._recorder.note_result(recording, result.output, result.exit_code, in_background=in_background)
        return self._about_losses(recording, look)

    def _background_end(self) -> Reply | None:
        result = self._event.result
        if result is None or not result.job:
            return None
        recordings = self._recorder.open_recordings(self._key(result.job))
        if not recordings:
            return None
        recording = recordings[0]
        look = self._look(recording.root)
        self._recorder.advance(recording, look, then=None)
        if result.ending == "finished":
            self._recorder.note_result(recording, result.output, result.exit_code, in_background=True)
        return self._about_losses(recording, look)

    def _about_losses(self, recording: Recording, look: Look) -> Reply | None:
        return warning_about(recording, self._recorder, look, self._name_of)

    def _look(self, root: Path, command: str = "") -> Look:
        return self._recorder.look(root, _READING_SECONDS, SharedEvent(self._event.id, "shell"), command=command)

    def _key(self, call_or_job: str) -> str:
        return f"{self._event.chat} {call_or_job}"

    def _name_of(self, path: Path) -> str:
        return inert(valid_unicode(Path(os.path.relpath(path, self._root)).as_posix())).replace("\n", " ")


def _about_unread(look: Look) -> Reply | None:
    if not look.unread:
        return None
    files = plural(look.unread, "file")
    return Reply(notice=f"seqthink: undo does not cover {files} of this project yet. Each command saves more of them.")


def _not_covered(reason: str) -> Reply:
    return Reply(notice=f"seqthink: undo does not cover this. {reason}")
