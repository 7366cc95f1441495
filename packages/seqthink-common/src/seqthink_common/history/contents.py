"""The content of files, stored by its digest, in tables that any store can include.

Content is cut into chunks, and each chunk is stored once. So a large file that grows costs only what was added.
"""

import hashlib
import io
import sqlite3
import zlib
from collections.abc import Iterable

SCHEMA = """
CREATE TABLE chunks (digest BLOB NOT NULL UNIQUE, is_compressed INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE content_chunks (
    content BLOB NOT NULL, position INTEGER NOT NULL, chunk BLOB NOT NULL, PRIMARY KEY (content, position)
) WITHOUT ROWID;
CREATE INDEX content_chunks_by_chunk ON content_chunks (chunk);
"""
_DIGEST_BYTES = 16
_CHUNK_BYTES = 256 * 1024
_SAMPLE_BYTES = 4096
_WORTHWHILE_SHARE = 0.9
_FASTEST = 1

Data = bytes | bytearray | memoryview


def digest_of(data: Data) -> bytes:
    """The name of some content, in histories, journals and receipts alike."""
    return hashlib.sha256(data).digest()[:_DIGEST_BYTES]


def stream_digest(file: io.BufferedReader) -> bytes:
    """`digest_of` a file's content, in flat memory."""
    return hashlib.file_digest(file, "sha256").digest()[:_DIGEST_BYTES]


def keep(sql: sqlite3.Connection, data: Data, *, compress: bool = True) -> bytes:
    """Store content, unless it is there already, and return its digest."""
    digest = digest_of(data)
    if is_kept(sql, digest):
        return digest
    view = memoryview(data)
    for position, start in enumerate(range(0, max(len(view), 1), _CHUNK_BYTES)):
        chunk = view[start : start + _CHUNK_BYTES]
        is_whole = len(chunk) == len(view)
        chunk_digest = digest if is_whole else digest_of(chunk)
        if is_whole or not _has_chunk(sql, chunk_digest):
            is_compressed = compress and _is_worth_compressing(chunk)
            stored = zlib.compress(chunk, _FASTEST) if is_compressed else chunk
            sql.execute("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?)", (chunk_digest, is_compressed, stored))
        sql.execute("INSERT INTO content_chunks VALUES (?, ?, ?)", (digest, position, chunk_digest))
    return digest


def is_kept(sql: sqlite3.Connection, digest: bytes) -> bool:
    return sql.execute("SELECT 1 FROM content_chunks WHERE content = ?", (digest,)).fetchone() is not None


def load(sql: sqlite3.Connection, digest: bytes) -> bytes | None:
    """The content with this digest, or None when it is not kept."""
    if not is_kept(sql, digest):
        return None
    query = """SELECT is_compressed, data FROM content_chunks JOIN chunks ON digest = chunk
               WHERE content = ? ORDER BY position"""
    whole = io.BytesIO()
    for is_compressed, data in sql.execute(query, (digest,)):
        whole.write(zlib.decompress(data) if is_compressed else data)
    return whole.getvalue()


def copy(source: sqlite3.Connection, target: sqlite3.Connection, digest: bytes) -> bool:
    """Copy content from one store to another. Returns whether the target has it now."""
    if is_kept(target, digest):
        return True
    rows = source.execute("SELECT * FROM content_chunks WHERE content = ?", (digest,)).fetchall()
    for _, _, chunk in rows:
        if not _has_chunk(target, chunk):
            stored = source.execute("SELECT * FROM chunks WHERE digest = ?", (chunk,)).fetchone()
            target.execute("INSERT INTO chunks VALUES (?, ?, ?)", stored)
    target.executemany("INSERT INTO content_chunks VALUES (?, ?, ?)", rows)
    return bool(rows)


def drop(sql: sqlite3.Connection, digests: Iterable[bytes]) -> None:
    """Delete contents, with those of their chunks that no other content shares."""
    unshared = "DELETE FROM chunks WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM content_chunks WHERE chunk = ?1)"
    for digest in digests:
        chunks = sql.execute("DELETE FROM content_chunks WHERE content = ? RETURNING chunk", (digest,)).fetchall()
        sql.executemany(unshared, chunks)


def stored_bytes(sql: sqlite3.Connection, digests_query: str, *parameters: object) -> int:
    """The space that some contents take together. `digests_query` is the SQL that selects their digests."""
    query = f"""SELECT total(length(data)) FROM chunks
                WHERE digest IN (SELECT chunk FROM content_chunks WHERE content IN ({digests_query}))"""
    return int(sql.execute(query, parameters).fetchone()[0])


def _has_chunk(sql: sqlite3.Connection, digest: bytes) -> bool:
    return sql.execute("SELECT 1 FROM chunks WHERE digest = ?", (digest,)).fetchone() is not None


def _is_worth_compressing(chunk: memoryview) -> bool:
    """A small chunk gains too little. A large one is judged by a sample, since it may be an image or an archive."""
    if len(chunk) < _SAMPLE_BYTES:
        return False
    if len(chunk) < 8 * _SAMPLE_BYTES:
        return True
    return len(zlib.compress(chunk[:_SAMPLE_BYTES], _FASTEST)) < _SAMPLE_BYTES * _WORTHWHILE_SHARE
