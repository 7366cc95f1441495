"""Outlines and facts on disk, by the hash of the text that they were read from, so that checkouts share them."""

import hashlib
import logging
import re
import time
from collections.abc import Collection, Mapping
from functools import cache
from importlib.metadata import requires, version
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home

KEPT_BYTES = 256 * 1024 * 1024
_KEY_BYTES = 16
_SECONDS_A_DAY = 86_400
_SCHEMA = """
CREATE TABLE outlines (key BLOB NOT NULL UNIQUE, used_day INTEGER NOT NULL, outline TEXT NOT NULL);
CREATE INDEX outlines_by_use ON outlines (used_day);
"""
_USED_BYTES = """SELECT (page_count - freelist_count) * page_size
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_DROP_THE_OLDEST_QUARTER = """DELETE FROM outlines WHERE rowid IN (SELECT rowid FROM outlines ORDER BY used_day, rowid
                              LIMIT (SELECT count(*) / 4 + 1 FROM outlines))"""

log = logging.getLogger(__name__)


def key_of(path: str, source: bytes) -> bytes:
    """The key of a file's outline. It covers the file's name, which picks the grammar, but not its folder."""
    digest = hashlib.sha256(_parser_fingerprint())
    digest.update(path.rpartition("/")[2].encode(errors="replace") + b"\0")
    digest.update(source)
    return digest.digest()[:_KEY_BYTES]


@cache
def _parser_fingerprint() -> bytes:
    """A hash of our parsing code and the grammars' versions, so that nobody has to remember to raise a version."""
    package = Path(__file__).parents[1]
    code = [package / "index" / "parser.py"]
    for folder in (package / "symbols", package / "languages"):
        code += folder.rglob("*.py")
        code += folder.rglob("*.scm")
    digest = hashlib.sha256()
    for file in sorted(code):
        digest.update(file.read_bytes())
    requirements = " ".join(requires("seqthink-codegraph") or ())
    for parser in re.findall(r"tree-sitter[\w-]*", requirements):
        digest.update(version(parser).encode())
    return digest.digest()


def facts_key(key: bytes) -> bytes:
    """The key of the facts of the file whose outline has `key`."""
    return key + b"f"


class OutlineCache:
    """JSON texts by key. The cache only saves time, so a fault is logged once and the work goes on without it."""

    def __init__(self, home: Home, kept_bytes: int = KEPT_BYTES) -> None:
        self.path = home.cache / "outlines.db"
        self._database = Database(self.path, [_SCHEMA], durable=False, patience=2)
        self._kept_bytes = kept_bytes
        self._reported_fault = False

    def count(self) -> int:
        """How many files have an outline here. Raises StoreError."""
        with self._database.read() as sql:
            (count,) = sql.execute("SELECT count(*) FROM outlines WHERE length(key) = ?", [_KEY_BYTES]).fetchone()
        return int(count)

    def load(self, keys: Collection[bytes]) -> dict[bytes, str]:
        """The texts that are stored under some keys. They count as used today."""
        query = f"SELECT key, used_day, outline FROM outlines WHERE key IN ({','.join('?' * len(keys))})"
        try:
            with self._database.read() as sql:
                rows = sql.execute(query, [*keys]).fetchall()
            older = [(_today(), key) for key, day, _ in rows if day != _today()]
            if older:
                with self._database.write() as sql:
                    sql.executemany("UPDATE outlines SET used_day = ? WHERE key = ?", older)
            return {key: text for key, _, text in rows}
        except StoreError as error:
            self._report(error)
            return {}

    def save(self, texts: Mapping[bytes, str]) -> None:
        """Store texts, and make room if the cache has grown too large."""
        rows = [(key, _today(), text) for key, text in texts.items()]
        try:
            with self._database.write() as sql:
                sql.executemany("INSERT OR REPLACE INTO outlines VALUES (?, ?, ?)", rows)
                (used_bytes,) = sql.execute(_USED_BYTES).fetchone()
                if used_bytes > self._kept_bytes:
                    sql.execute(_DROP_THE_OLDEST_QUARTER)
        except StoreError as error:
            self._report(error)

    def close(self) -> None:
        self._database.close()

    def _report(self, error: Exception) -> None:
        if not self._reported_fault:
            log.warning("Files are parsed without the cache. %s", error)
        self._reported_fault = True


def _today() -> int:
    return int(time.time() // _SECONDS_A_DAY)
