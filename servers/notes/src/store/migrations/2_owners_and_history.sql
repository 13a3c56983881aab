-- The empty owner is the local user, who has all notes from before there were owners.
ALTER TABLE notes ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE notes ADD COLUMN source TEXT NOT NULL DEFAULT 'unknown';

-- Whether the note has a script whose words the full-text index cannot tell apart: Thai and Lao, Myanmar,
-- Khmer, kana and Han, Hangul, half-width kana, and the rarer Han.
ALTER TABLE notes ADD COLUMN unspaced INTEGER GENERATED ALWAYS AS (
    title || tags || text GLOB '*[' || char(
        0x0E00, 45, 0x0EFF, 0x1000, 45, 0x109F, 0x1780, 45, 0x17FF, 0x3040, 45, 0x9FFF,
        0xAC00, 45, 0xD7AF, 0xFF66, 45, 0xFF9F, 0xF900, 45, 0xFAFF, 0x20000, 45, 0x3FFFF
    ) || ']*'
) VIRTUAL;

DROP INDEX notes_by_title;
CREATE INDEX notes_by_title ON notes (owner, title);
CREATE INDEX notes_by_owner ON notes (owner, position);
CREATE INDEX unspaced_notes ON notes (owner, position) WHERE unspaced;

CREATE TABLE signing_key (only_row INTEGER PRIMARY KEY CHECK (only_row = 1), key BLOB NOT NULL) STRICT;

-- In the tables below, expires_at counts seconds since 1970.

CREATE TABLE deleted_notes (
    deletion   INTEGER PRIMARY KEY AUTOINCREMENT,
    owner      TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    restored   INTEGER NOT NULL DEFAULT FALSE,
    position   INTEGER NOT NULL,
    id         TEXT NOT NULL,
    title      TEXT NOT NULL,
    tags       TEXT NOT NULL,
    revision   INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    source     TEXT NOT NULL,
    text       TEXT NOT NULL
) STRICT;

CREATE TABLE receipts (
    owner      TEXT NOT NULL,
    key        TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    request    BLOB NOT NULL, -- a digest
    note       TEXT NOT NULL, -- its summary, as JSON
    PRIMARY KEY (owner, key)
) STRICT;

CREATE TABLE imports (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    updated_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    -- JSON, all three. An import is at work until it has an ending.
    job        TEXT NOT NULL,
    progress   TEXT NOT NULL,
    ending     TEXT
) STRICT;

-- Only the last change of each kind to each note, so a slow reader misses no note and the table stays small.
CREATE TABLE changes (
    sequence     INTEGER PRIMARY KEY AUTOINCREMENT,
    owner        TEXT NOT NULL,
    expires_at   INTEGER NOT NULL DEFAULT (unixepoch('now', '+1 day')),
    id           TEXT NOT NULL,
    changes_list INTEGER NOT NULL,
    UNIQUE (id, changes_list)
) STRICT;

CREATE TRIGGER record_added_note AFTER INSERT ON notes BEGIN
    REPLACE INTO changes (owner, id, changes_list) VALUES (new.owner, new.id, TRUE);
END;

CREATE TRIGGER record_changed_note AFTER UPDATE ON notes BEGIN
    REPLACE INTO changes (owner, id, changes_list) VALUES (new.owner, new.id, new.title != old.title);
END;

CREATE TRIGGER record_deleted_note AFTER DELETE ON notes BEGIN
    REPLACE INTO changes (owner, id, changes_list) VALUES (old.owner, old.id, TRUE);
END;

CREATE INDEX deleted_notes_by_expiry ON deleted_notes (expires_at);
CREATE INDEX receipts_by_expiry ON receipts (expires_at);
CREATE INDEX imports_by_expiry ON imports (expires_at);
CREATE INDEX changes_by_expiry ON changes (expires_at);
