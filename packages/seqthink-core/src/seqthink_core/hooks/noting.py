"""Leaves a note of one event in the inbox, after a look at the files where the event may have changed them."""

import contextlib
import re
import time
import zlib

from seqthink_common.hooks.client_files import read_output_file
from seqthink_common.hooks.events import Action, Event, Kind, Result, ToolCall
from seqthink_common.hooks.serving import HookArguments
from seqthink_common.secrets import mask
from seqthink_core.storage.inbox import Inbox
from seqthink_core.storage.notes import FileNote, Note, NoteKind, thinker_key

_LONGEST_WORDS = 20_000
_READING_SECONDS = 1
"""How long one hook may spend on keeping files' content. In a large project, the first few hooks share that work."""
_PATIENCE_SECONDS = 5
_RECEIPT_IN_REPLY = re.compile(r"receipt\W{1,6}(ev_\w{12})")
_CHANGE_IN_REPLY = "change: ch_"


class Noter:
    """Notes one event. What only some events need is imported by the method that needs it."""

    def __init__(self, event: Event, arguments: HookArguments) -> None:
        self._event = event
        self._arguments = arguments
        self._inbox = Inbox(arguments.data_folder())
        self._keeps_work = arguments.setting("receipts").lower() != "off"
        self._state: int | None = None

    def note(self) -> int | None:
        """Returns the state of the event's tree, if that was looked at."""
        event = self._event
        if event.kind is Kind.REQUEST:
            self._request()
        elif event.kind is Kind.STOP:
            self._stop()
        elif event.call and event.call.action is Action.CORE:
            self._announce(event.call)
        elif self._keeps_work:
            self._work()
        return self._state

    def _work(self) -> None:
        event = self._event
        if event.call and event.result:
            self._after_tool(event.call, event.result)
        elif event.call:
            self._look()
            self._inbox.note_start(event.chat, event.call.id, time.time())
        elif event.result:
            self._background_end(event.result)

    def _request(self) -> None:
        self._look()  # What the user has changed since the last turn is not this request's doing.
        self._inbox.add(self._new_note("request")._replace(text=self._words()))
        self._inbox.forget_old_calls()

    def _stop(self) -> None:
        self._look()
        if self._keeps_work:
            self._note_running_jobs()
        self._inbox.add(self._new_note("message")._replace(text=self._words() if self._keeps_work else ""))

    def _announce(self, call: ToolCall) -> None:
        """Tells core's server whose call is coming. A client that gives the server no id is known by the thought."""
        if self._event.kind is Kind.BEFORE_TOOL:
            key = call.thought if call.has_stand_in_id else call.id
            self._inbox.announce_call(key, thinker_key(self._event.chat, self._event.agent))

    def _after_tool(self, call: ToolCall, result: Result) -> None:
        if call.action is Action.SEQTHINK:
            self._note_our_call(call, result.output)
            return
        if call.action is not Action.READ:
            self._look()
        started = self._inbox.start_of(self._event.chat, call.id)
        if call.action is Action.COMMAND:
            self._note_command(call, result, started)
        elif call.paths and not result.has_failed:
            note = self._new_note("read" if call.action is Action.READ else "edit", call)
            self._inbox.add(note._replace(files=[FileNote.of(path) for path in call.paths]))

    def _note_our_call(self, call: ToolCall, reply: str) -> None:
        receipts = _RECEIPT_IN_REPLY.findall(reply)
        if receipts or _CHANGE_IN_REPLY in reply:
            self._inbox.add(self._new_note("ours", call)._replace(receipt=receipts[-1] if receipts else None))

    def _note_command(self, call: ToolCall, result: Result, started: float | None) -> None:
        event = self._event
        note = _with_result(self._new_note("command", call), result)
        note = note._replace(text=mask(call.command), started=started, folder=event.folder)
        if event.client == "codex" and result.exit_code is None:
            note = note._replace(transcript=event.transcript)
        self._inbox.add(note)
        if result.job and result.ending == "running":
            job = note._replace(started=started or note.time, is_background=True, output_file=result.output_file)
            self._inbox.keep_job(result.job, job)

    def _background_end(self, result: Result) -> None:
        assert result.job
        job = self._inbox.job(self._event.chat, result.job)
        if job is None:  # It is a subagent's task, or began before the hooks were installed.
            return
        ended = _with_result(job, result)._replace(id=self._event.id, time=time.time(), state=None, output_file=None)
        self._inbox.add(ended)
        # Copilot CLI reports the end a second time, with the output, when the model asks for that.
        self._inbox.keep_job(result.job, ended._replace(output=""))

    def _note_running_jobs(self) -> None:
        """A model may have read a background command's output, though no hook has been told of its end."""
        for job in self._inbox.jobs_of(self._event.chat):
            output = read_output_file(job.output_file)
            if output:
                # With the same id, it is stored again only when its output has changed.
                identity = f"{job.id} {zlib.crc32(output.encode())}"
                self._inbox.add(job._replace(id=identity, time=time.time(), state=None, output=mask(output)))

    def _new_note(self, kind: NoteKind, call: ToolCall | None = None) -> Note:
        event = self._event
        note = Note(kind, event.id, time.time(), event.chat, event.project, event.root, event.agent, state=self._state)
        return note._replace(tool=call.tool, call=call.id) if call else note

    def _words(self) -> str:
        words = mask(self._event.text)
        if self._arguments.setting("injection").lower() == "redact":
            from seqthink_common.injection import redact

            words = redact(words)
        return words[:_LONGEST_WORDS]

    def _look(self) -> None:
        """Records the files in their history. If shell's hook has just done so for this event, that look is shared."""
        from pathlib import Path

        from seqthink_common.errors import StoreError
        from seqthink_common.files.roots import could_be_a_project
        from seqthink_common.history.entries import Keep, SharedEvent
        from seqthink_common.history.store import History
        from seqthink_common.state.home import Home

        root = Path(self._event.root)
        if not could_be_a_project(Path(self._event.project)) or not root.is_dir():
            return
        home = self._arguments.home()
        history = History(Home.locate(Path(home) if home else None), root, patience=_PATIENCE_SECONDS)
        keep = Keep.PROJECT if self._keeps_work else Keep.NOTHING
        with contextlib.closing(history), contextlib.suppress(StoreError):
            self._state = history.look(keep, seconds=_READING_SECONDS, event=SharedEvent(self._event.id, "core")).id


def _with_result(note: Note, result: Result) -> Note:
    return note._replace(output=mask(result.output), exit_code=result.exit_code, ending=result.ending)
