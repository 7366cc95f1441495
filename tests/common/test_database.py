import contextlib
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from seqthink_common.errors import StoreBusy, StoreError
from seqthink_common.state.database import Database
from tests.common.terminal import posix_only

FIRST = "CREATE TABLE notes (text TEXT);\nINSERT INTO notes VALUES ('a;\nb');\n"


def notes(path, *migrations):
    with contextlib.closing(Database(path, migrations, durable=True)) as database, database.read() as sql:
        return sql.execute("SELECT * FROM notes").fetchall()


def test_a_migration_keeps_the_data_and_a_failed_one_changes_nothing(tmp_path):
    path, widen = tmp_path / "new" / "store.db", "ALTER TABLE notes ADD size DEFAULT 0;\n"
    assert notes(path, FIRST) == [("a;\nb",)]
    with pytest.raises(StoreError):
        notes(path, FIRST, widen + "DROP TABLE missing;\n")
    assert notes(path, FIRST, widen) == [("a;\nb", 0)]
    with pytest.raises(StoreError, match="newer release"):
        notes(path, FIRST)


def test_stores_opened_together_are_migrated_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: len(notes(tmp_path / "store.db", FIRST)), range(8))) == [1] * 8


def test_another_programs_database_is_left_alone(tmp_path):
    with contextlib.closing(Database(tmp_path / "x.db", [FIRST], durable=False)) as other, other.write() as sql:
        sql.execute("PRAGMA user_version = 0")
    with pytest.raises(StoreError, match="not ours"):
        notes(tmp_path / "x.db", FIRST)


def test_a_failed_block_is_rolled_back():
    with contextlib.closing(Database(None, [FIRST], durable=False)) as database:
        with pytest.raises(KeyError), database.write() as sql:
            sql.execute("DELETE FROM notes")
            raise KeyError
        with database.read() as sql:
            assert sql.execute("SELECT count(*) FROM notes").fetchone() == (1,)


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="SEQTHINK_HOME"):
        notes(tmp_path / "file" / "store.db", FIRST)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "store.db"


@pytest.fixture
def connect(path, cleanup):
    def open_store(**options):
        database = Database(path, ["CREATE TABLE notes (text TEXT);\n"], durable=False, **options)
        return cleanup.enter_context(contextlib.closing(database))

    return open_store


def add(database, text, **options):
    with database.write(**options) as sql:
        sql.execute("INSERT INTO notes VALUES (?)", (text,))


def texts_at(path):
    with contextlib.closing(sqlite3.connect(path)) as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [text for (text,) in sql.execute("SELECT text FROM notes")]


@posix_only
@pytest.mark.parametrize("first", [0, 1, 2], ids=["the writer", "a reader", "a newcomer"])
@pytest.mark.parametrize("what", ["file", "folder"])
@pytest.mark.parametrize("how", ["deleted", "moved"])
def test_a_store_that_is_taken_away_is_started_anew(connect, path, tmp_path, how, what, first):
    databases = [connect(), connect(), connect()]
    add(databases[0], "old")
    with databases[1].read() as sql:
        sql.execute("SELECT * FROM notes")
    aside = (path if what == "file" else path.parent).rename(tmp_path / "aside")
    if how == "deleted":
        aside.unlink() if what == "file" else shutil.rmtree(aside)

    for database in databases[first:] + databases[:first]:
        add(database, "new")
    assert texts_at(path) == ["new"] * 3
    assert [database.generation for database in databases] == [2, 2, 1]
    if how == "moved":
        assert texts_at(aside if what == "file" else aside / path.name) == ["old"]


@posix_only
def test_a_backup_put_in_its_place_gets_none_of_the_old_log(connect, path, tmp_path):
    database = connect()
    add(database, "in the backup")
    database.close()
    shutil.copy(path, tmp_path / "backup")
    add(database, "after the backup")
    (tmp_path / "backup").replace(path)
    add(database, "after the restore")
    assert texts_at(path) == ["in the backup", "after the restore"]


@posix_only
def test_deleting_only_the_log_loses_nothing(connect, path):
    database = connect()
    add(database, "before")
    path.with_name("store.db-wal").unlink()
    add(database, "after")
    assert texts_at(path) == ["before", "after"]


@posix_only
def test_a_write_to_a_store_that_vanished_meanwhile_is_not_acknowledged(connect, path):
    with pytest.raises(StoreError, match="deleted or moved"), connect().write():
        shutil.rmtree(path.parent)


def test_moving_a_damaged_store_aside_needs_no_restart(connect, path):
    database = connect()
    add(database, "old")
    database.close()
    whole = path.read_bytes()
    path.write_bytes(whole[:4096] + b"\xff" * (len(whole) - 4096))
    with pytest.raises(StoreError, match="move it aside"):
        add(database, "refused")
    path.rename(path.with_name("damaged.db"))
    add(database, "new")
    assert texts_at(path) == ["new"]


def test_a_lock_is_named_and_holds_up_no_reader(connect, path):
    holder, other = connect(), connect(patience=0.02)
    add(other, "first")
    with holder.write():
        for wait in (True, False):
            with pytest.raises(StoreBusy, match="locked by another process"):
                add(other, "refused", wait=wait)
        with other.read() as sql:
            assert sql.execute("SELECT * FROM notes").fetchall() == [("first",)]
    add(other, "second", wait=False)
    assert texts_at(path) == ["first", "second"]


def test_a_write_that_may_not_wait_neither_opens_the_store_nor_waits_for_a_thread(connect):
    database = connect()
    with pytest.raises(StoreBusy):
        add(database, "not open yet", wait=False)
    with database.read(), ThreadPoolExecutor(1) as pool, pytest.raises(StoreBusy):
        pool.submit(add, database, "held by a reader", wait=False).result()


def test_busy_writers_all_get_their_turn(connect, path):
    def fill(database):
        for _ in range(100):
            add(database, "row")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, [connect() for _ in range(4)]))
    assert len(texts_at(path)) == 400
