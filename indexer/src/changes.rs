//! From a scan of the vault to commits of text and graph.

use std::time::Duration;

use notegraph_vault::path::is_note;
use notegraph_vault::{Entry, FileKind, Scan, Scope, Skipped, Stamp};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::documents::Shelf;
use crate::draft::Draft;
use crate::error::Result;
use crate::index::Index;
use crate::snapshot::Snapshot;
use crate::store::Commit;
use crate::store::documents::Record;

/// About how much text one commit takes, which bounds memory however large the vault is.
const BATCH_BYTES: u64 = 24 << 20;

/// How the vault differs from the index.
#[derive(Debug, Default)]
pub struct ChangeSet {
    /// Notes that are new or whose file has changed.
    pub written: Vec<Entry>,
    /// Paths that are gone or hidden.
    pub removed: Vec<String>,
    /// Documents that must be read, each with the path that it was moved from.
    documents: Vec<(Record, Option<String>)>,
}

impl ChangeSet {
    fn between(snapshot: &Snapshot, unread: Vec<Skipped>, shelf: &Shelf, scan: &Scan) -> Self {
        let notes = || {
            scan.files
                .iter()
                .filter(|entry| entry.kind == FileKind::Note)
        };
        let is_stale = |entry: &&Entry| {
            snapshot
                .note_at(&entry.path)
                .is_none_or(|note| note.stamp != entry.stamp)
        };
        let written = notes()
            .filter(|entry| !entry.offloaded)
            .filter(is_stale)
            .cloned()
            .collect();
        let documents = scan.files.iter().filter(|entry| shelf.takes(&entry.path));
        let present: FxHashSet<&str> = notes()
            .chain(documents)
            .map(|entry| entry.path.as_str())
            .collect();
        let everything = [String::new()];
        let within = scan.within.as_deref().unwrap_or(&everything);
        let indexed = within
            .iter()
            .flat_map(|path| snapshot.notes_within(path))
            .map(|note| &note.path);
        let unread = unread
            .iter()
            .map(|file| &file.path)
            .chain(shelf.paths())
            .filter(|path| within.iter().any(|at| crate::snapshot::is_within(path, at)));
        let removed: Vec<_> = indexed
            .chain(unread)
            .filter(|path| !present.contains(path.as_str()))
            .cloned()
            .collect();
        Self {
            written,
            documents: shelf.changed(&scan.files, &removed),
            removed,
        }
    }
}

/// A second save within the clock's tick would leave the same stamp, so this gives one that cannot match.
pub(crate) fn settled(stamp: Stamp) -> Stamp {
    if stamp.is_racy() {
        Stamp {
            ctime_ns: 0,
            ..stamp
        }
    } else {
        stamp
    }
}

/// What an update did.
#[derive(Debug, Default, Clone)]
pub struct Updated {
    /// Notes that were not in the index.
    pub added: usize,
    /// Notes whose text changed.
    pub changed: usize,
    /// Notes that were deleted, moved away or hidden.
    pub removed: usize,
}

impl Index {
    /// Scans `scope` and commits what changed. When it returns, that text is found by keyword and
    /// its passages are queued for [`embed`](Self::embed). Documents are queued for [`extract`](Self::extract).
    ///
    /// Text of removed notes is [purged](Self::purge) at once, except after a plain deletion seen by
    /// a scan of some paths: a watcher purges when it is next idle.
    pub fn update(&self, scope: Scope) -> Result<(Updated, Scan)> {
        self.update_within(scope, None)
    }

    /// Like [`update`](Self::update), but fails with [`Busy`](crate::Error::Busy) if another process
    /// keeps the commit lock for longer than `patience`.
    pub fn update_within(
        &self,
        scope: Scope,
        patience: Option<Duration>,
    ) -> Result<(Updated, Scan)> {
        // Loaded before the scan: a note that another process adds in between must not look deleted.
        let (snapshot, unread, shelf) = (self.snapshot()?, self.unread()?, Shelf::load(self)?);
        let scan = self.vault().scan(scope)?;
        let mut changes = ChangeSet::between(&snapshot, unread.clone(), &shelf, &scan);
        drop(snapshot);
        changes
            .written
            .retain(|entry| !self.is_still_unreadable(entry, &unread));
        let updated = self.apply(changes, patience)?;
        if scan.within.is_none() || !scan.hidden.is_empty() {
            self.purge_within(patience)?;
        }
        Ok((updated, scan))
    }

    /// Keeps a file that can never be read from costing each query a commit.
    fn is_still_unreadable(&self, entry: &Entry, unread: &[Skipped]) -> bool {
        unread.iter().any(|file| file.path == entry.path) && self.vault().read(&entry.path).is_err()
    }

    fn apply(&self, mut changes: ChangeSet, patience: Option<Duration>) -> Result<Updated> {
        let mut updated = Updated::default();
        if changes.written.is_empty() && changes.removed.is_empty() && changes.documents.is_empty()
        {
            return self.recover(patience).map(|()| updated);
        }
        changes
            .written
            .sort_by_key(|entry| std::cmp::Reverse(entry.stamp.mtime_ns));
        let mut rest = changes.written.as_slice();
        loop {
            let mut bytes = 0;
            let fits = |entry: &&Entry| {
                let room = bytes < BATCH_BYTES;
                bytes += entry.stamp.size + 1024;
                room
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take_while(fits).count());
            // Removals go last, so that a moved note takes over its vectors in whichever batch it is.
            let (last, none) = (&changes, &ChangeSet::default());
            self.commit(
                batch,
                if rest.is_empty() { last } else { none },
                patience,
                &mut updated,
            )?;
            if rest.is_empty() {
                return Ok(updated);
            }
        }
    }

    fn commit(
        &self,
        batch: &[Entry],
        ChangeSet {
            removed, documents, ..
        }: &ChangeSet,
        patience: Option<Duration>,
        updated: &mut Updated,
    ) -> Result<()> {
        // Files are read under the lock, so that an older reading never replaces a newer one.
        let _lock = self.lock_commits(patience)?;
        let (snapshot, gate) = (self.snapshot()?, self.vault().gate()?);
        let fresh = batch.par_iter().filter(|entry| {
            snapshot
                .note_at(&entry.path)
                .is_none_or(|note| note.stamp != entry.stamp)
        });
        let read = |entry: &Entry| {
            let file = gate.read(&entry.path).map_err(|error| Skipped {
                path: entry.path.clone(),
                reason: error.to_string(),
            })?;
            Ok(Draft::new(
                entry.path.clone(),
                settled(file.stamp),
                file.text,
            ))
        };
        let drafts: Vec<std::result::Result<Draft, Skipped>> = fresh.map(read).collect();
        drop(snapshot);
        let written = self.store.write(|db| {
            let mut commit = Commit::begin(db)?;
            documents
                .iter()
                .try_for_each(|(record, from)| commit.queue(record, from.as_deref()))?;
            for path in removed {
                updated.removed += usize::from(commit.remove(path)? && is_note(path));
            }
            for draft in drafts {
                match draft {
                    Ok(draft) => match commit.put(draft)? {
                        Some(true) => updated.added += 1,
                        Some(false) => updated.changed += 1,
                        None => {}
                    },
                    Err(skipped) if gate.is_visible(&skipped.path) => commit.skip(&skipped)?,
                    // Deleted or hidden since the scan.
                    Err(skipped) => updated.removed += usize::from(commit.remove(&skipped.path)?),
                }
            }
            commit.finish()
        })?;
        self.on_queued
            .lock()
            .expect("no panic while telling")
            .iter()
            .for_each(|tell| tell());
        self.follow_store(written)
    }
}
