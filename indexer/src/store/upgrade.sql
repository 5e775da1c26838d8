-- With no stamp, hash or recipe that could match, every file is read again by the next update.
-- Slots and vectors stay as they are.
UPDATE notes SET hash = x'';
UPDATE notes SET stamp = zeroblob(32) WHERE path NOT IN (SELECT path FROM documents);
UPDATE documents SET recipe = 'earlier';
DELETE FROM meta WHERE key = 'last_scan';
DELETE FROM derived WHERE NOT durable;

-- Readers start over, and so read the stamps again.
UPDATE meta SET value = value + 1 WHERE key = 'generation';
UPDATE notes SET generation = (SELECT value FROM meta WHERE key = 'generation');

PRAGMA user_version = 3;
