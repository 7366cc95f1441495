import contextlib
import os
import time
from types import SimpleNamespace

import pytest

from seqthink_common.history import entries, expiry, places, store
from seqthink_common.history.entries import Keep, Role, SharedEvent, StateGone, TreeTooLarge
from seqthink_common.history.git import head_of
from seqthink_common.history.store import History
from seqthink_common.state.home import Home
from tests.shell.support import git, posix, put


@pytest.fixture
def folders(home):
    return Home.locate(home / "state")


@pytest.fixture
def open_history(folders, project, cleanup):
    """Each call stands for a new process."""
    return lambda folder=project: cleanup.enter_context(contextlib.closing(History(folders, folder)))


@pytest.fixture
def history(open_history):
    return open_history()


def verbs(differences):
    return {difference.path: difference.verb for difference in differences}


@pytest.mark.parametrize("keep", Keep)
def test_changes_have_deletions_but_not_what_was_only_touched_or_put_back(open_history, project, keep):
    for name in ("edited", "deleted", "touched", "put back"):
        put(project / "src" / name, "1")
    before = open_history().look(keep)
    put(project / "src/put back", "2")
    open_history().look(keep)
    for name, text in {"edited": "2", "touched": "1", "put back": "1", "created": "1"}.items():
        put(project / "src" / name, text)
    (project / "src/deleted").unlink()
    after = open_history().look(keep)
    changes = open_history().changes(before.id, after.id)
    assert verbs(changes) == {"src/edited": "changed", "src/created": "created", "src/deleted": "deleted"}
    assert changes[-1].path == "src/deleted"
    assert open_history().content(before.id, "src/deleted") == (None if keep == Keep.NOTHING else b"1")


def test_a_write_that_leaves_the_stamp_as_it_was_is_seen(history, project, monkeypatch):
    monkeypatch.setattr("seqthink_common.files.trees._CLOCK_TICK_NS", 10**12)
    monkeypatch.setattr("seqthink_common.files.trees.node_of", lambda status: (status.st_mode, 1, now, now))
    monkeypatch.setattr("seqthink_common.history.reading.stamp_of", lambda status: (1, now, now))
    now = time.time_ns()
    put(project / "a", "1")
    before = history.look()
    put(project / "a", "2")
    assert verbs(history.changes(before.id, history.look().id)) == {"a": "changed"}


@posix
def test_tracked_files_are_the_projects_and_ignored_content_is_never_shown(history, project):
    put(project / ".gitignore", ".env\nbuild/\n")
    names = (".env", "build/kept.sh", "build/out.js", "node_modules/patched/index.js")
    for name in names:
        put(project / name, "1")
    git("git init -q && git add -f build/kept.sh node_modules")
    before = history.look(Keep.EVERYTHING)
    for name in names:
        put(project / name, "22")
    after = history.look(Keep.EVERYTHING)
    assert verbs(history.changes(before.id, after.id)).keys() == {"build/kept.sh", "node_modules/patched/index.js"}
    assert verbs(history.all_changes(before.id, after.id)).keys() == set(names)
    assert history.entry(before.id, ".env").role == Role.IGNORED
    assert history.content(before.id, ".env") is None
    assert history.content_with(history.entry(before.id, ".gitignore").digest) == b".env\nbuild/\n"
    assert history.states_after(before.id) == [after.id]

    (project / "node_modules/patched/index.js").unlink()
    deleted = history.look()
    assert verbs(history.changes(after.id, deleted.id)) == {"node_modules/patched/index.js": "deleted"}
    put(project / "node_modules/patched/index.js", "3")
    assert verbs(history.changes(deleted.id, history.look().id)) == {"node_modules/patched/index.js": "created"}


@pytest.mark.parametrize("most_listed", [0, 1000])
def test_an_ignore_rule_creates_and_deletes_nothing(history, project, monkeypatch, most_listed):
    monkeypatch.setattr("seqthink_common.history.survey._MOST_IN_AN_IGNORED_FOLDER", most_listed)
    put(project / "out/deep/data", "results")
    states = []
    for rules in ("", "out/", ""):
        put(project / ".gitignore", rules)
        states.append(history.look().id)
    assert verbs(history.all_changes(*states[:2])) == {".gitignore": "changed"}
    assert verbs(history.all_changes(*states[1:])) == {".gitignore": "changed"}


def test_two_programs_scan_once_for_an_event_and_each_keeps_what_it_needs(open_history, project):
    put(project / "a", "1")
    first = open_history().look(event=SharedEvent("key", "core"))
    put(project / "b", "1")
    assert open_history().look(Keep.EVERYTHING, event=SharedEvent("key", "shell")).id == first.id
    assert open_history().content(first.id, "a") == b"1"
    for name in ("c", "d"):  # The same key again is a new event.
        put(project / name, "1")
        assert name in open_history().files(open_history().look(event=SharedEvent("key", "core")).id)


def test_a_look_that_runs_out_of_time_says_so_and_the_next_goes_on(history, project):
    put(project / "a", "1")
    assert history.look(Keep.PROJECT, seconds=0).unread == 1
    state = history.look(Keep.PROJECT, seconds=60)
    assert (state.unread, history.content(state.id, "a")) == (0, b"1")


def test_a_tree_that_is_too_large_has_no_history(history, project, monkeypatch):
    monkeypatch.setattr(entries, "MOST_FILES", 1)
    put(project / "a", "1")
    put(project / "b", "1")
    for _ in range(2):
        with pytest.raises(TreeTooLarge, match="over 1 files"):
            history.look()


def test_our_own_state_is_no_part_of_a_tree(project):
    with contextlib.closing(History(Home.locate(project / "state"), project)) as history:
        put(project / "a", "1")
        history.look(Keep.EVERYTHING)
        assert history.files(history.look(Keep.EVERYTHING).id).keys() == {"a"}


def test_appends_cost_what_was_added_and_old_content_gives_its_space_back(history, folders, project, monkeypatch):
    log = put(project / "log", os.urandom(4_000_000))
    for _ in range(5):
        with log.open("ab") as file:
            file.write(b"more")
        old = history.look(Keep.PROJECT, seconds=60)
    history.close()
    assert places.stored_bytes(folders, project) < 5_000_000

    monkeypatch.setattr(entries, "MOST_OLD_BYTES", 500_000)
    monkeypatch.setattr(expiry, "_RUNNING_SECONDS", 0)
    monkeypatch.setattr(store.expiry, "is_due", lambda sql: True)
    for text in ("short", "shorter"):
        put(log, text)
        new = history.look(Keep.PROJECT)
    assert verbs(history.changes(old.id, new.id)) == {"log": "changed"}
    history.close()
    assert places.stored_bytes(folders, project) < 500_000


def test_erasing_a_project_leaves_the_others(open_history, folders, project, tmp_path_factory):
    trees = [project, put(project / "part/a", "1").parent, tmp_path_factory.mktemp("other")]
    histories = [open_history(tree) for tree in trees]
    states = [history.look().id for history in histories]
    for history in histories:
        history.close()
    places.erase(folders, project)
    assert histories[2].files(states[2]) == {}
    histories[0].look()
    for history, state in zip(histories[:2], states, strict=False):
        with pytest.raises(StateGone):
            history.files(state)


def test_states_expire_and_so_do_histories_that_nobody_uses(open_history, history, folders, project, monkeypatch):
    unused = open_history(put(project.parent / "unused/a", "1").parent)
    unused.look()
    unused.close()
    os.utime(places.store_of(folders, unused.folder), (1, 1))
    put(project / "a", "1")
    old = history.look(Keep.PROJECT)
    digest = history.entry(old.id, "a").digest
    put(project / "a", "2")
    later = time.time() + (entries.KEPT_DAYS + 1) * expiry.DAY_SECONDS
    clock = SimpleNamespace(time=lambda: later, time_ns=time.time_ns)
    for module in ("expiry", "versions"):
        monkeypatch.setattr(f"seqthink_common.history.{module}.time", clock)
    history.look()
    with pytest.raises(StateGone):
        history.files(old.id)
    assert history.content_with(digest) is None
    assert places.stored_bytes(folders, unused.folder) == 0


@posix
def test_head_is_read_from_loose_and_packed_refs_and_in_a_worktree(project):
    assert head_of(project) is None
    commit = git("git init -q -b main && git commit -q --allow-empty -m one && git rev-parse HEAD").strip()
    assert head_of(project) == ("main", commit)
    git("git worktree add -q -b side tree && git pack-refs --all && git checkout -q --detach")
    assert head_of(project / "tree") == ("side", commit)
    assert head_of(project) == ("", commit)
