-- Case format 1. A change here needs a new user_version, a migration in database.py and a stored fixture.
PRAGMA application_id = 0x47414E53;
PRAGMA user_version = 1;

CREATE TABLE details (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,  -- Absolute, in the file system's own bytes.
    sha256 TEXT,
    signature TEXT,  -- Size and times when hashed. While they stay, the file is not hashed again.
    integrity TEXT NOT NULL DEFAULT 'ok',  -- ok, changed or missing
    review TEXT NOT NULL DEFAULT '',  -- confirmed, dismissed, to_check or empty
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX files_by_hash ON files (sha256);

-- The software version, engines and model hashes that each key stands for.
CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL);

-- What a list shows, apart from the wide records so that 100,000 rows load at once.
CREATE TABLE outcomes (
    file INTEGER NOT NULL REFERENCES files,
    settings TEXT NOT NULL REFERENCES settings,
    outcome TEXT NOT NULL,
    score REAL,
    spectrum REAL,
    landmarks REAL,
    backbone REAL,
    error TEXT,
    PRIMARY KEY (file, settings)
) WITHOUT ROWID;

CREATE TABLE records (
    file INTEGER NOT NULL REFERENCES files,
    settings TEXT NOT NULL REFERENCES settings,
    json TEXT NOT NULL,
    PRIMARY KEY (file, settings)
);

CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    examiner TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE TRIGGER log_keeps_entries BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END;
CREATE TRIGGER log_keeps_wording BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END;
