"""The tables of one site's index. It is a cache: a change here raises FORMAT, and sites are read again."""

from enum import StrEnum

FORMAT = 3

_TOKENIZER = "porter unicode61 remove_diacritics 2 tokenchars '_'"


class State(StrEnum):
    UNREAD = "unread"
    READ = "read"
    ABSENT = "absent"
    """It is gone, has moved, is no page, or is a copy of another."""
    FORBIDDEN = "forbidden"
    FAILED = "failed"


SCHEMA = f"""
CREATE TABLE starts (address TEXT PRIMARY KEY, scope TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    address TEXT NOT NULL,
    kind TEXT NOT NULL,
    family TEXT,
    state TEXT NOT NULL DEFAULT 'unread',
    due REAL NOT NULL DEFAULT 1,  -- 0: no need to fetch it. 1: in its turn. More: when a search began to wait for it.
    depth INTEGER NOT NULL,  -- In links from the front page.
    priority REAL NOT NULL,
    mentions INTEGER NOT NULL DEFAULT 0,  -- The pages that linked to it while it was unread.
    title TEXT NOT NULL DEFAULT '',
    checked REAL NOT NULL DEFAULT 0,  -- When it was last asked for.
    problem TEXT,  -- Why that failed, if it did.
    needs_scripts INTEGER NOT NULL DEFAULT 0,
    etag TEXT,
    modified TEXT,
    digest INTEGER,  -- Of all that it gave.
    likeness INTEGER,  -- A digest of its text without the numbers.
    size INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX pages_by_state ON pages (state, kind, size);
CREATE INDEX pages_by_family ON pages (family) WHERE family IS NOT NULL;
CREATE INDEX pages_by_likeness ON pages (likeness) WHERE likeness IS NOT NULL;
CREATE TABLE sections (id INTEGER PRIMARY KEY, page INTEGER NOT NULL, fragment TEXT NOT NULL, heading TEXT NOT NULL);
CREATE INDEX sections_by_page ON sections (page);
CREATE VIRTUAL TABLE section_words USING fts5 (title, above, heading, body, parts, tokenize = "{_TOKENIZER}");
-- The words of the links to a page: each once, and all in one row whose id is the page's.
CREATE TABLE labels (page INTEGER NOT NULL, label TEXT NOT NULL, PRIMARY KEY (page, label)) WITHOUT ROWID;
CREATE VIRTUAL TABLE label_words USING fts5 (words, tokenize = "{_TOKENIZER}");
-- The words that a listing says a page has.
CREATE VIRTUAL TABLE listed_words USING fts5 (words, tokenize = "{_TOKENIZER}");
"""
