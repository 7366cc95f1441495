import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from seqthink_common.errors import StoreError
from seqthink_common.state.database import Database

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
