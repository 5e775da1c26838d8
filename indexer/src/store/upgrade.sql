-- From the first release's tables to today's. Slots and vectors stay as they are.
ALTER TABLE links ADD COLUMN fragment TEXT;

-- With no stamp or hash that could match, every note is read again by the next update.
UPDATE notes SET stamp = zeroblob(32), hash = x'' WHERE path NOT IN (SELECT path FROM documents);

PRAGMA user_version = 2;
