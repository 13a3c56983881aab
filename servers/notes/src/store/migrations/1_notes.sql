CREATE TABLE notes (
    -- Never reused, so a cursor keeps its meaning while notes come and go.
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    title      TEXT NOT NULL,
    tags       TEXT NOT NULL, -- a sorted JSON array
    revision   INTEGER NOT NULL DEFAULT 1,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    updated_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    -- Last, so that a list does not read through it.
    text       TEXT NOT NULL
) STRICT;

CREATE INDEX notes_by_title ON notes (title);

CREATE VIRTUAL TABLE notes_index USING fts5 (
    title, tags, text,
    content = 'notes', content_rowid = 'position',
    tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TRIGGER index_added_note AFTER INSERT ON notes BEGIN
    INSERT INTO notes_index (rowid, title, tags, text) VALUES (new.position, new.title, new.tags, new.text);
END;

CREATE TRIGGER index_changed_note AFTER UPDATE ON notes BEGIN
    INSERT INTO notes_index (notes_index, rowid, title, tags, text)
        VALUES ('delete', old.position, old.title, old.tags, old.text);
    INSERT INTO notes_index (rowid, title, tags, text) VALUES (new.position, new.title, new.tags, new.text);
END;

CREATE TRIGGER index_deleted_note AFTER DELETE ON notes BEGIN
    INSERT INTO notes_index (notes_index, rowid, title, tags, text)
        VALUES ('delete', old.position, old.title, old.tags, old.text);
END;
