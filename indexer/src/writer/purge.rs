//! Wipes what removed notes leave in free pages, dead documents and old generations.
//!
//! That rewrites the database, which takes seconds in a large vault. A hidden note is wiped at once
//! all the same. A deleted one is left to the watcher or the next `index`, unless wiping is cheap or overdue.

use jiff::{SignedDuration, Timestamp};

use super::Writer;
use crate::embedded::VectorFiles;
use crate::error::{Error, Result};
use crate::{folder, store};

/// A database of this size is rewritten in a few hundredths of a second.
const CHEAP_BYTES: u64 = 8 << 20;
const OVERDUE: SignedDuration = SignedDuration::from_hours(24);

impl Writer<'_> {
    /// Removes every trace of removed notes from the index files, if any may be left. Returns false
    /// if some are, because another process is reading them: the next update then tries again.
    pub fn purge(&self) -> Result<bool> {
        let store = &self.stores.store;
        let is_wanted = || Ok::<_, Error>(store.read(store::purge_wanted_since)?.is_some());
        if !is_wanted()? {
            return Ok(true);
        }
        let lock = self.lock_commits()?;
        if is_wanted()? && self.wipe()? {
            store.write(store::mark_purged)?;
        }
        let is_done = !is_wanted()?;
        drop(lock);
        match self.catch_up_vectors() {
            // The removals stay queued, and whoever embeds next tells why.
            Ok(()) | Err(Error::Store(_)) => Ok(is_done),
            Err(error) => Err(error),
        }
    }

    /// Purges if that is cheap or overdue.
    pub(super) fn purge_if_due(&self) -> Result<()> {
        let store = &self.stores.store;
        let Some(since) = store.read(store::purge_wanted_since)? else {
            return Ok(());
        };
        // A clock that was set back must not put it off.
        let is_overdue = Timestamp::now().duration_since(since).abs() >= OVERDUE;
        if is_overdue || store.size() <= CHEAP_BYTES {
            self.purge()?;
        }
        Ok(())
    }

    /// Returns whether nothing is left.
    fn wipe(&self) -> Result<bool> {
        let stores = self.stores;
        self.follow_batch(Vec::new())?;
        let model = stores.store.read(store::model)?;
        let steps = [
            stores.keywords.expunge()?,
            stores.catalogs.rewrite(&stores.store)?,
            stores.store.scrub()?,
            // Another process may be filling the files of a new model or store.
            self.try_lock_placement()?
                .is_none_or(|_lock| VectorFiles::discard_except(&stores.dir, model.as_ref())),
            folder::remove_earlier(&stores.vault),
        ];
        Ok(!steps.contains(&false))
    }
}
