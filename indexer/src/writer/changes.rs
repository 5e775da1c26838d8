//! From a scan of the vault to commits of text and graph.

use std::sync::Arc;

use notegraph_vault::path::is_note;
use notegraph_vault::{Entry, FileKind, Gate, Scan, Scope, Skipped, Stamp};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use super::documents::KnownDocuments;
use crate::catalog::{Catalog, is_within};
use crate::draft::{Draft, TextHash, text_hash};
use crate::error::Result;
use crate::note::NoteId;
use crate::store::documents::Record;
use crate::store::{self, Commit, LastScan};
use crate::stores::Stores;

/// About how much text one commit takes, which bounds memory however large the vault is.
const BATCH_BYTES: u64 = 24 << 20;
/// What a note counts for in a batch beyond its text.
const NOTE_OVERHEAD_BYTES: u64 = 1024;

/// What the index holds. It is loaded before a scan, so that a note which another process adds in
/// between does not look deleted.
struct Indexed {
    catalog: Arc<Catalog>,
    unread: Vec<Skipped>,
    documents: KnownDocuments,
}

impl Indexed {
    fn load(stores: &Stores) -> Result<Self> {
        Ok(Self {
            catalog: stores.catalog()?,
            unread: stores.store.read(store::unread)?,
            documents: KnownDocuments::load(stores)?,
        })
    }
}

/// How the vault differs from the index.
#[derive(Debug, Default)]
struct ChangeSet {
    /// Notes that are new or whose file has changed.
    written: Vec<Entry>,
    /// Paths that are gone or hidden.
    removed: Vec<String>,
    /// Documents that must be read, each with the path that it was moved from.
    documents: Vec<(Record, Option<String>)>,
}

impl ChangeSet {
    fn between(
        catalog: &Catalog,
        unread: &[Skipped],
        documents: &KnownDocuments,
        scan: &Scan,
    ) -> Self {
        let everything = [String::new()];
        let within = scan.within.as_deref().unwrap_or(&everything);
        let indexed: FxHashMap<&str, Stamp> = within
            .iter()
            .flat_map(|path| catalog.notes_within(path))
            .map(|note| (note.path.as_str(), note.stamp))
            .collect();
        let is_stale = |entry: &&Entry| indexed.get(entry.path.as_str()) != Some(&entry.stamp);
        let written = scan
            .files
            .iter()
            .filter(|entry| entry.kind == FileKind::Note && !entry.offloaded)
            .filter(is_stale);

        let present: FxHashSet<&str> = scan
            .files
            .iter()
            .filter(|entry| entry.kind == FileKind::Note || documents.takes(&entry.path))
            .map(|entry| entry.path.as_str())
            .collect();
        let without_text = unread
            .iter()
            .map(|file| &file.path)
            .chain(documents.paths());
        let without_text = without_text
            .map(String::as_str)
            .filter(|path| within.iter().any(|folder| is_within(path, folder)));
        let known = indexed.keys().copied().chain(without_text);
        let gone = known.filter(|path| !present.contains(path));
        let mut removed: Vec<String> = gone.map(str::to_owned).collect();
        removed.sort_unstable();
        removed.dedup();
        Self {
            written: written.cloned().collect(),
            documents: documents.changed(&scan.files, &removed),
            removed,
        }
    }

    fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty() && self.documents.is_empty()
    }
}

/// What became of reading a note whose stamp has changed.
enum Reading<'a> {
    Changed(Box<Draft>),
    /// Its text is the one that is stored.
    Touched(&'a str, Stamp, TextHash),
    Failed(Skipped),
}

impl<'a> Reading<'a> {
    fn of(gate: &Gate, path: &'a str, stored: Option<TextHash>) -> Self {
        let file = match gate.read(path) {
            Ok(file) => file,
            Err(error) => {
                return Self::Failed(Skipped {
                    path: path.to_owned(),
                    reason: error.to_string(),
                });
            }
        };
        let stamp = settled(file.stamp);
        match stored.filter(|&hash| hash == text_hash(&file.text)) {
            Some(hash) => Self::Touched(path, stamp, hash),
            None => Self::Changed(Box::new(Draft::new(path.to_owned(), stamp, file.text))),
        }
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

impl Writer<'_> {
    /// Scans `scope` and commits what changed. When it returns, that text is found by keyword and
    /// its passages are queued for [`embed`](Self::embed). Documents are queued for [`extract`](Self::extract).
    ///
    /// The text of a hidden note is [purged](Self::purge) at once. So is that of a deleted one under
    /// [`Scope::Release`], and under [`Scope::All`] if that is cheap or a day overdue.
    pub fn update(&self, scope: Scope) -> Result<(Updated, Scan)> {
        self.follow_dating()?;
        let indexed = Indexed::load(self.stores)?;
        let scan = self.stores.vault.scan(scope)?;
        let updated = self.follow_scan(indexed, &scan, matches!(scope, Scope::Release))?;
        Ok((updated, scan))
    }

    fn follow_scan(&self, indexed: Indexed, scan: &Scan, must_purge: bool) -> Result<Updated> {
        let Indexed {
            catalog,
            unread,
            documents,
        } = indexed;
        let mut changes = ChangeSet::between(&catalog, &unread, &documents, scan);
        let generation = catalog.generation;
        drop(catalog);
        changes
            .written
            .retain(|entry| !self.is_still_unreadable(entry, &unread));

        let mut updated = Updated::default();
        let commits = self.apply(changes, &mut updated)?;
        let last_scan = self.stores.store.read(LastScan::read)?;
        let hiding_changed = last_scan.is_none_or(|last| last.epoch != scan.epoch);
        let mut is_settled = true;
        if hiding_changed || must_purge {
            is_settled = self.purge()?;
        } else if scan.within.is_none() {
            self.purge_if_due()?;
        }
        let this_scan = LastScan {
            epoch: scan.epoch,
            fingerprint: scan.fingerprint,
            generation: generation + commits,
        };
        if scan.within.is_none() && is_settled && last_scan != Some(this_scan) {
            self.remember(this_scan);
        }
        Ok(updated)
    }

    /// [`update`](Self::update) for the whole vault. If no file has changed since the last scan of
    /// everything, it does no more than list them.
    pub fn refresh(&self) -> Result<()> {
        self.follow_dating()?;
        let indexed = Indexed::load(self.stores)?;
        let last_scan = self.stores.store.read(LastScan::read)?;
        let last_scan = last_scan.filter(|scan| scan.generation == indexed.catalog.generation);
        let last_scan = last_scan.filter(|_| !indexed.documents.has_outdated());
        let vault = &self.stores.vault;
        let scan = match last_scan.and_then(|scan| scan.fingerprint) {
            Some(fingerprint) => vault.scan_if_changed(fingerprint)?,
            None => Some(vault.scan(Scope::All)?),
        };
        match scan {
            Some(scan) => self.follow_scan(indexed, &scan, false).map(drop),
            None => self.recover().and_then(|()| self.purge_if_due()),
        }
    }

    /// Dates the notes again if the vault's formats for dates have changed.
    fn follow_dating(&self) -> Result<()> {
        let store = &self.stores.store;
        if store.read(store::dating)? == self.stores.vault.config().dating {
            return Ok(());
        }
        let _lock = self.lock_commits()?;
        let written = store.write(|db| {
            let mut commit = Commit::begin(db)?;
            commit.redate(&self.stores.vault.config().dating)?;
            commit.finish()
        })?;
        self.follow_store(written)
    }

    /// It only saves later work, so it waits for no other writer, and a failure does no harm.
    fn remember(&self, scan: LastScan) {
        let store = &self.stores.store;
        if let Ok(_lock) = store.lock_commits(Some(std::time::Duration::ZERO)) {
            let _ = store.write(|db| scan.write(db));
        }
    }

    /// Keeps a file that can never be read from costing each query a commit.
    fn is_still_unreadable(&self, entry: &Entry, unread: &[Skipped]) -> bool {
        unread.iter().any(|file| file.path == entry.path)
            && self.stores.vault.read(&entry.path).is_err()
    }

    /// Returns how many commits it took.
    fn apply(&self, mut changes: ChangeSet, updated: &mut Updated) -> Result<i64> {
        if changes.is_empty() {
            return self.recover().map(|()| 0);
        }
        changes
            .written
            .sort_by_key(|entry| std::cmp::Reverse(entry.stamp.mtime_ns));
        let mut rest = changes.written.as_slice();
        let mut commits = 0;
        loop {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest));
            commits += 1;
            // Files are read under the lock, so that an older reading never replaces a newer one.
            let _lock = self.lock_commits()?;
            if rest.is_empty() {
                // Removals go last, so that a moved note takes over its vectors in whichever batch it is.
                self.follow_store(self.commit(batch, &changes, updated)?)?;
                return Ok(commits);
            }
            self.follow_batch(self.commit(batch, &ChangeSet::default(), updated)?)?;
        }
    }

    /// Writes the notes of `batch`, with the removals and documents of `changes`, as one generation.
    fn commit(
        &self,
        batch: &[Entry],
        changes: &ChangeSet,
        updated: &mut Updated,
    ) -> Result<Vec<(NoteId, Draft)>> {
        let store = &self.stores.store;
        let gate = self.stores.vault.gate()?;
        // Another process may have written some of them while this one waited for the lock.
        let stale = store.read(|db| store::not_yet_written(db, batch))?;
        let readings: Vec<_> = stale
            .into_par_iter()
            .map(|(entry, stored)| Reading::of(&gate, &entry.path, stored))
            .collect();
        let written = store.write(|db| {
            LastScan::forget_unless(db, gate.epoch())?;
            let mut commit = Commit::begin(db)?;
            for (record, from) in &changes.documents {
                commit.queue(record, from.as_deref())?;
            }
            for path in &changes.removed {
                updated.removed += usize::from(commit.remove(path)? && is_note(path));
            }
            for reading in readings {
                match reading {
                    Reading::Changed(draft) => match commit.put(*draft)? {
                        Some(true) => updated.added += 1,
                        Some(false) => updated.changed += 1,
                        None => {}
                    },
                    Reading::Touched(path, stamp, hash) => drop(commit.touch(path, stamp, hash)?),
                    Reading::Failed(skipped) if gate.is_visible(&skipped.path) => {
                        commit.skip(&skipped)?
                    }
                    // Deleted or hidden since the scan.
                    Reading::Failed(skipped) => {
                        updated.removed += usize::from(commit.remove(&skipped.path)?)
                    }
                }
            }
            commit.finish()
        })?;
        let listener = self.stores.on_queued.lock();
        if let Some(tell) = &*listener.expect("no panic while telling") {
            tell();
        }
        Ok(written)
    }
}

/// How many of `entries` fit in one commit.
fn batch_length(entries: &[Entry]) -> usize {
    let mut bytes = 0;
    let fits = |entry: &&Entry| {
        let has_room = bytes < BATCH_BYTES;
        bytes += entry.stamp.size + NOTE_OVERHEAD_BYTES;
        has_room
    };
    entries.iter().take_while(fits).count()
}

/// A second save within the clock's tick would leave the same stamp, so this gives one that cannot match.
pub(super) fn settled(stamp: Stamp) -> Stamp {
    match stamp.is_racy() {
        true => Stamp {
            ctime_ns: 0,
            ..stamp
        },
        false => stamp,
    }
}
