"""The store's format. Columns carry the names of the fields in `records.py`; lists and objects are JSON, or NULL when
empty. A released script is never edited: append one that migrates."""

MIGRATIONS = (
    """
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, name TEXT NOT NULL,
    created REAL NOT NULL, updated REAL NOT NULL, status TEXT NOT NULL,
    steps INTEGER NOT NULL, live INTEGER NOT NULL, last_number INTEGER NOT NULL, total INTEGER NOT NULL,
    main_tip INTEGER, tools_step INTEGER, streak INTEGER NOT NULL, cleared REAL, plan TEXT
);
CREATE UNIQUE INDEX sessions_by_name ON sessions (project, name) WHERE cleared IS NULL;

CREATE TABLE steps (
    serial INTEGER PRIMARY KEY, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    position INTEGER NOT NULL, number INTEGER NOT NULL, total INTEGER NOT NULL, created REAL NOT NULL,
    status TEXT NOT NULL, branch INTEGER NOT NULL, parent INTEGER, revises INTEGER,
    depends_on TEXT, depends_on_assumptions TEXT, assumes TEXT, merges TEXT, score REAL, superseded_by INTEGER,
    is_summary INTEGER NOT NULL, archived INTEGER NOT NULL, summarized_by INTEGER,
    decision TEXT, given TEXT, text TEXT NOT NULL,
    UNIQUE (session, id)
);
CREATE INDEX steps_by_number ON steps (session, number, id) WHERE NOT is_summary;
CREATE INDEX live_steps ON steps (session, position) WHERE NOT archived;
CREATE INDEX scored_steps ON steps (session, id) WHERE score IS NOT NULL;

CREATE TABLE branches (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    name TEXT NOT NULL, label TEXT NOT NULL, origin INTEGER, origin_number INTEGER, tip INTEGER,
    outcome TEXT NOT NULL, closed_by INTEGER, warned INTEGER NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;

CREATE TABLE assumptions (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    made_by INTEGER NOT NULL, status TEXT NOT NULL, settled_by INTEGER, verified INTEGER NOT NULL,
    warned INTEGER NOT NULL, folded TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;
CREATE INDEX assumptions_by_text ON assumptions (session, folded);
CREATE INDEX assumptions_by_status ON assumptions (session, status, id);

CREATE TABLE options (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    offered_by INTEGER NOT NULL, outcome TEXT NOT NULL, decided_by INTEGER, warned INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;

CREATE TABLE citations (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    step INTEGER NOT NULL, source TEXT NOT NULL, status TEXT NOT NULL, mentioned INTEGER NOT NULL,
    file TEXT, summary TEXT NOT NULL, quotations TEXT,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;

CREATE VIEW searchable AS
SELECT serial, session, id, text || coalesce((
    SELECT char(10) || group_concat(atom, char(10)) FROM json_tree(given)
    WHERE type = 'text' AND fullkey NOT GLOB '*tools*' AND fullkey NOT GLOB '*current_step*'
        AND fullkey NOT GLOB '*previous_steps*' AND fullkey NOT GLOB '*thought_type*'
), '') AS body FROM steps;
CREATE VIRTUAL TABLE search_index USING fts5(body, content='', tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE search_progress (serial INTEGER NOT NULL);  -- Steps up to this one are in the index.
INSERT INTO search_progress VALUES (0);

-- The contents that each THOUGHTS_STORAGE_PATH file is known to have had, so that another writer's are noticed.
CREATE TABLE history_files (serial INTEGER PRIMARY KEY, path TEXT NOT NULL, digest TEXT NOT NULL);
""",
    """
ALTER TABLE sessions ADD COLUMN is_provisional INTEGER NOT NULL DEFAULT 0;

CREATE TABLE activity (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, id INTEGER NOT NULL,
    time REAL NOT NULL, kind TEXT NOT NULL, outcome TEXT NOT NULL, receipt TEXT, is_own INTEGER NOT NULL,
    digest TEXT, earlier_digest TEXT, tests TEXT, text TEXT NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;
CREATE INDEX activity_by_receipt ON activity (receipt) WHERE receipt IS NOT NULL;

-- The session that each of a client's chats writes to.
CREATE TABLE chats (
    chat TEXT NOT NULL, project TEXT NOT NULL, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    since REAL NOT NULL, is_hooked INTEGER NOT NULL,
    PRIMARY KEY (chat, project)
) WITHOUT ROWID;
CREATE INDEX chats_by_session ON chats (session);

-- The project's files when a session last looked at them. NULL when they were too many.
CREATE TABLE looks (session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, time REAL NOT NULL, files BLOB);
""",
    """
ALTER TABLE citations ADD COLUMN facts TEXT NOT NULL DEFAULT '';
ALTER TABLE citations ADD COLUMN changed_paths TEXT;
UPDATE citations SET facts = iif(
    status != 'verified' AND instr(summary, ' — '), substr(summary, 1, instr(summary, ' — ') - 1), summary
);

ALTER TABLE activity ADD COLUMN agent TEXT;
ALTER TABLE activity ADD COLUMN worktree TEXT;
ALTER TABLE activity ADD COLUMN started REAL;
ALTER TABLE activity ADD COLUMN state INTEGER;
ALTER TABLE activity ADD COLUMN folder TEXT NOT NULL DEFAULT '';
ALTER TABLE activity ADD COLUMN exit_code INTEGER;
ALTER TABLE activity ADD COLUMN ending TEXT NOT NULL DEFAULT 'finished';
ALTER TABLE activity ADD COLUMN checks TEXT;
ALTER TABLE activity ADD COLUMN output_withheld INTEGER NOT NULL DEFAULT 0;
-- Format 2 had the exit code only in words, and at most one result, of tests.
UPDATE activity SET exit_code = CAST(substr(outcome, 11) AS INTEGER)
WHERE kind = 'command' AND outcome GLOB 'exit code [0-9]*';
UPDATE activity SET checks = json_array(json_set(tests, '$.kind', 'tests')) WHERE tests IS NOT NULL;
ALTER TABLE activity DROP COLUMN tests;

-- What each command printed, compressed. It is apart from the activity, which is read at every stop.
CREATE TABLE outputs (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, activity INTEGER NOT NULL, text BLOB NOT NULL,
    UNIQUE (session, activity)
);

ALTER TABLE chats ADD COLUMN worktree TEXT;  -- Where it works now. NULL for the project itself.
ALTER TABLE chats ADD COLUMN has_news INTEGER NOT NULL DEFAULT 0;  -- Its session has not caught up with its hooks.

-- How far a session has followed the history of each tree. The files themselves are now in that history.
CREATE TABLE followed (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, worktree TEXT NOT NULL,  -- '' for the project.
    time REAL NOT NULL, state INTEGER, is_too_large INTEGER NOT NULL,
    PRIMARY KEY (session, worktree)
) WITHOUT ROWID;
INSERT INTO followed SELECT session, '', time, NULL, files IS NULL FROM looks;
DROP TABLE looks;
""",
)
