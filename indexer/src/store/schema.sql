CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- What a reader keeps in memory. Lists of text are joined by line feeds.
CREATE TABLE IF NOT EXISTS notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    generation INTEGER NOT NULL,
    stamp BLOB NOT NULL,
    hash BLOB NOT NULL,
    title TEXT NOT NULL,
    names TEXT NOT NULL,
    name_keys TEXT NOT NULL,
    tags TEXT NOT NULL,
    date TEXT,
    passages BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS notes_by_generation ON notes (generation);

CREATE TABLE IF NOT EXISTS properties (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS bodies (id INTEGER PRIMARY KEY, lines BLOB NOT NULL, passages TEXT NOT NULL, text TEXT NOT NULL);

-- Lets readers and the keyword index learn of a removal without comparing every note.
CREATE TABLE IF NOT EXISTS removed (generation INTEGER, id INTEGER, PRIMARY KEY (generation, id)) WITHOUT ROWID;

-- Links as written. They are resolved when read, so no stored row depends on another file.
CREATE TABLE IF NOT EXISTS links (
    source INTEGER,
    position INTEGER,
    key TEXT NOT NULL,
    target TEXT NOT NULL,
    embed INTEGER NOT NULL,
    relation TEXT,
    start INTEGER NOT NULL,
    line INTEGER NOT NULL,
    sentence TEXT NOT NULL,
    PRIMARY KEY (source, position)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_key ON links (key);

CREATE TABLE IF NOT EXISTS lines (hash INTEGER, note INTEGER, PRIMARY KEY (hash, note)) WITHOUT ROWID;

-- A slot is a row among the vectors, shared by all passages with the same embedded text.
CREATE TABLE IF NOT EXISTS slots (slot INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, uses INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS free_slots (wiped INTEGER, slot INTEGER, PRIMARY KEY (wiped, slot)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queue (slot INTEGER PRIMARY KEY, priority INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS queue_by_priority ON queue (priority);

-- Files that could not be read.
CREATE TABLE IF NOT EXISTS unread (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

-- Caches of the layers above. `durable` rows hold no text and outlive a purge.
CREATE TABLE IF NOT EXISTS derived (key TEXT PRIMARY KEY, durable INTEGER NOT NULL, value BLOB NOT NULL);
