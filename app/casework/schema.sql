-- Case format 2. A change here needs a new user_version, a step in migration.py and a stored fixture.
PRAGMA application_id = 0x47414E53;
PRAGMA user_version = 2;

CREATE TABLE IF NOT EXISTS details (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A row is one content under one name. An item inside a file shares that file's path, signature and integrity.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL,  -- Absolute, in the file system's own bytes.
    member TEXT NOT NULL DEFAULT '',  -- An item's place in the file, such as !/folder/inner.jpg
    parent INTEGER REFERENCES files,
    outer_file INTEGER REFERENCES files,
    sha256 TEXT,
    signature TEXT,  -- Size, times and inode when hashed. While they stay, the file is not hashed again.
    integrity TEXT NOT NULL DEFAULT 'ok',  -- ok, changed, missing or unreadable
    finding TEXT NOT NULL DEFAULT '',  -- generated, not_generated, undecided, a mark of format 1, or empty
    finding_by TEXT NOT NULL DEFAULT '',
    verdict_seen TEXT NOT NULL DEFAULT '',  -- The verdict on show when the finding was made, if that is known.
    source TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX files_by_path ON files (path, member);
CREATE INDEX files_by_hash ON files (sha256, removed);
CREATE INDEX items_by_file ON files (outer_file) WHERE outer_file IS NOT NULL;
CREATE INDEX items_by_parent ON files (parent) WHERE parent IS NOT NULL;

-- The software version, engines and model hashes that each key stands for.
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, json TEXT NOT NULL);

-- The whole result, with its regions.
CREATE TABLE IF NOT EXISTS records (
    file INTEGER NOT NULL REFERENCES files,
    settings TEXT NOT NULL REFERENCES settings,
    json TEXT NOT NULL,
    PRIMARY KEY (file, settings)
);

-- What a list shows, apart from the wide records so that 100,000 rows load at once.
CREATE TABLE outcomes (
    file INTEGER NOT NULL REFERENCES files,
    settings TEXT NOT NULL REFERENCES settings,
    outcome TEXT NOT NULL,
    score REAL,
    error TEXT,
    width INTEGER,
    height INTEGER,
    video INTEGER NOT NULL DEFAULT 0,
    declared INTEGER NOT NULL DEFAULT 0,
    rests_on_declaration INTEGER NOT NULL DEFAULT 0,
    tampered INTEGER NOT NULL DEFAULT 0,
    device TEXT,
    PRIMARY KEY (file, settings)
) WITHOUT ROWID;

CREATE TABLE scores (
    file INTEGER NOT NULL REFERENCES files,
    settings TEXT NOT NULL REFERENCES settings,
    engine TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (file, settings, engine)
) WITHOUT ROWID;

-- What groups of near-copies are computed from.
CREATE TABLE likenesses (file INTEGER PRIMARY KEY REFERENCES files, likeness TEXT NOT NULL);

CREATE TABLE tags (file INTEGER NOT NULL REFERENCES files, tag TEXT NOT NULL, PRIMARY KEY (file, tag)) WITHOUT ROWID;

CREATE TABLE kept_regions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES files,
    json TEXT NOT NULL,
    settings TEXT NOT NULL,
    examiner TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX kept_regions_by_file ON kept_regions (file);

CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    examiner TEXT NOT NULL,
    account TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    hash TEXT NOT NULL  -- Of this entry and of the hash before it.
);
CREATE TRIGGER log_keeps_entries BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END;
CREATE TRIGGER log_keeps_wording BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END;
