"""Takes the notes that hooks have left into the stores: words into their sessions, and tool calls into the ledger."""

import hashlib
import logging
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots, could_be_a_project, real_path
from seqthink_common.hooks.clients.codex import result_in_transcript
from seqthink_common.hooks.worktrees import working_root
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation, Origin, Run, SeenFile, SeenTree
from seqthink_common.text import valid_unicode
from seqthink_core.records import Activity, ActivityKind, Session
from seqthink_core.storage.inbox import Inbox
from seqthink_core.storage.notes import FileNote, Note
from seqthink_core.storage.sessions import Sessions
from seqthink_core.storage.store import Store

_CALL_SECONDS = 10
"""How long after one of our servers has answered, the hook for that call may run."""
_ECHO_SECONDS = 5
"""How far apart two hooks may be that report one event."""

log = logging.getLogger(__name__)


def import_notes(inbox: Inbox, store: Store, ledger: Ledger | None) -> None:
    """A tool call's note stays if there is no ledger to take it. Raises StoreError, and then all the notes stay."""
    if not inbox.has_unread():
        return
    done = []
    with store.write() as sessions:
        # They are read under the lock, so that two readers do not take them in different orders.
        for path, note in inbox.unread().items():
            if ledger is None and note.kind not in ("request", "message"):
                continue
            try:
                _import_note(note, sessions, ledger)
            except StoreError:  # The ledger is busy or damaged, which must not hold up the user's words.
                ledger = None
                continue
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                log.warning("A hook's note was dropped: %r", error)
            done.append(path)
    for path in done:
        inbox.discard(path)


def roots_of_chat(sessions: Sessions, chat: str, folder: Path) -> Roots:
    """The project of a chat that a hook saw in `folder`. A chat that has moved into a subfolder stays where it was."""
    if not could_be_a_project(folder):
        return Roots(())
    for project in filter(None, sessions.chats.projects_of(chat)):
        root = real_path(project)
        if folder.is_relative_to(root) or Path(working_root(str(root), str(folder))) != root:
            return Roots((root,))
    return Roots((folder,))


def _import_note(note: Note, all_sessions: Sessions, ledger: Ledger | None) -> None:
    roots = roots_of_chat(all_sessions, note.chat, Path(note.project))
    if roots.folders and roots.first != Path(note.project):
        note = note._replace(root=working_root(str(roots.first), note.root), state=None)
    worktree = note.root if roots.folders and Path(note.root) != roots.first else None

    sessions = all_sessions.in_project(roots.project)
    session = sessions.of_hooked_chat(note.chat, note.time)
    if note.agent is None and note.kind not in ("read", "ours"):
        sessions.chats.move_to(note.chat, worktree and valid_unicode(worktree))
    if note.kind in ("request", "message"):
        _add_words(sessions, session, note.kind, note)
    elif ledger and note.kind == "ours":
        _claim_receipt(ledger, roots.project, note)
    elif ledger:
        _add_receipt(ledger, roots, note)


def _add_words(sessions: Sessions, session: Session, kind: ActivityKind, note: Note) -> None:
    rows = sessions.rows(session)
    text = valid_unicode(note.text)
    if not text or rows.activity.has_words(kind, text, note.time, _ECHO_SECONDS):
        return
    rows.activity.append(Activity(0, note.time, kind, text))
    rows.update_session(updated=max(session.updated, note.time))
    if kind == "request":
        rows.set_status_without_thoughts("thinking")


def _claim_receipt(ledger: Ledger, project: str, note: Note) -> None:
    """An edit's reply names no receipt, so there the latest edit before the hook is taken."""
    receipt_id = note.receipt
    if receipt_id is None:
        for receipt in ledger.work_since(project, note.time - _CALL_SECONDS):
            if receipt.edited and receipt.worktree is None and receipt.issued <= note.time:
                receipt_id = receipt.id
    if receipt_id is not None:
        ledger.assign(receipt_id, note.chat, note.agent)


def _add_receipt(ledger: Ledger, roots: Roots, note: Note) -> None:
    if note.kind == "command":
        note = _completed_from_transcript(note)
        observed = _command_observation(note, roots)
    else:
        observed = _file_observation(note, roots)
    identity = hashlib.sha256(f"{note.chat} {note.id}".encode(errors="replace")).hexdigest()
    origin = Origin(roots.project, note.chat, note.agent, note.call, Path(note.root), "ev_" + identity[:12], note.time)
    ledger.add(note.tool, observed, note.output, origin)


def _completed_from_transcript(note: Note) -> Note:
    """Codex may write a command's result down only after its hook has run."""
    result = result_in_transcript(note.transcript, note.call)
    if result is None:
        return note
    return note._replace(output=result.output, exit_code=result.exit_code)


def _command_observation(note: Note, roots: Roots) -> Observation:
    run = Run(note.exit_code, note.ending, note.started, folder=note.folder, is_background=note.is_background)
    outcome = {"finished": "ended", "running": "still running", "interrupted": "interrupted"}[note.ending]
    if note.exit_code is not None:
        outcome = f"exit code {note.exit_code}"
    tree = None
    if roots.folders and note.ending == "finished" and not note.exit_code:
        tree = SeenTree(Path(note.root), Path(note.root), note.state)
    return Observation(note.text, outcome, tree, run=run)


def _file_observation(note: Note, roots: Roots) -> Observation:
    first_file = note.files[0]
    name = roots.display(Path(first_file.path))
    if note.kind == "read":
        return Observation(name, "read", _seen_file(first_file))
    edited = {file.path: file.digest for file in note.files}
    return Observation(name, "changed", _seen_file(first_file), edited=edited)


def _seen_file(file: FileNote) -> SeenFile | None:
    if file.stamp is None:
        return None
    size, modified, changed = file.stamp
    digest = bytes.fromhex(file.digest) if file.digest else None
    return SeenFile(Path(file.path), (size, modified, changed), digest, "utf-8")
