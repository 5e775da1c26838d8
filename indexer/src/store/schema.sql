CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- What the catalog is made from. Lists of text are joined by line feeds.
CREATE TABLE notes (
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
CREATE INDEX notes_by_generation ON notes (generation);

CREATE TABLE properties (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE bodies (id INTEGER PRIMARY KEY, lines BLOB NOT NULL, passages TEXT NOT NULL, text TEXT NOT NULL);

-- Lets readers and the keyword index learn of a removal without comparing every note.
CREATE TABLE removed (generation INTEGER, id INTEGER, PRIMARY KEY (generation, id)) WITHOUT ROWID;

-- Links as written; one within its own note has an empty target. They are resolved when read, so no stored row depends on another file.
CREATE TABLE links (
    source INTEGER,
    position INTEGER,
    key TEXT NOT NULL,
    target TEXT NOT NULL,
    embed INTEGER NOT NULL,
    relation TEXT,
    start INTEGER NOT NULL,
    line INTEGER NOT NULL,
    sentence TEXT NOT NULL,
    fragment TEXT,
    PRIMARY KEY (source, position)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);

CREATE TABLE lines (hash INTEGER, note INTEGER, PRIMARY KEY (hash, note)) WITHOUT ROWID;

-- A slot is a row among the vectors, shared by all passages with the same embedded text.
CREATE TABLE slots (slot INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, uses INTEGER NOT NULL);
CREATE TABLE free_slots (wiped INTEGER, slot INTEGER, PRIMARY KEY (wiped, slot)) WITHOUT ROWID;
CREATE TABLE queue (slot INTEGER PRIMARY KEY, priority INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX queue_by_priority ON queue (priority);

-- Files that could not be read.
CREATE TABLE unread (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

-- Caches of the layers above. `durable` rows hold no text and outlive a purge.
CREATE TABLE derived (key TEXT PRIMARY KEY, durable INTEGER NOT NULL, value BLOB NOT NULL);

-- Every visible file that is not Markdown but can be read. Its text, once read, is stored as a note's is.
-- `recipe` holds the settings that bear on it, and `content` a hash of those and of its bytes.
CREATE TABLE documents (
    path TEXT PRIMARY KEY,
    stamp BLOB NOT NULL,
    recipe TEXT NOT NULL,
    state INTEGER NOT NULL,
    content BLOB
) WITHOUT ROWID;
CREATE INDEX documents_by_content ON documents (content);

-- The arrows between two files on a canvas.
CREATE TABLE arrows (
    canvas TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    relation TEXT,
    sentence TEXT NOT NULL
);
CREATE INDEX arrows_by_source ON arrows (source);
CREATE INDEX arrows_by_target ON arrows (target);

PRAGMA user_version = 3;
