//! The small part of the gate's record that a search needs, so that it need not load the rest.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::format;
use super::record::{Found, Kind, key_print};
use super::rules::Rules;
use super::state::{STATE_FILE, State, Stored};
use super::walk::Listing;
use crate::path::stem;
use crate::{Stamp, Vault};

/// Stands for all that is hidden at one time, and changes when any of it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub(super) u64);

/// Stands for the state of every file and rule of a vault, and changes when any of them does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub epoch: Epoch,
    pub rules: Rules,
    /// Sorted: the [`key_print`] of each name by which a link may lead past the indexed notes, to a
    /// hidden file or to the attachment that a note such as `a.png.md` is named after.
    contested_keys: Vec<u32>,
}

impl Outline {
    pub fn of(epoch: u64, stored: &Stored) -> Self {
        let mut contested_keys = Vec::new();
        let mut dotted_notes = HashSet::new();
        let mut attachments = Vec::new();
        for (path, record) in &stored.records {
            match record.found.kind {
                Kind::Folder | Kind::Other => {}
                Kind::Note if !record.is_hidden() && record.content.problem.is_none() => {
                    dotted_notes.extend(stem(path).contains('.').then(|| key_print(path)));
                }
                Kind::Attachment if !record.is_hidden() => attachments.push(path),
                _ => contested_keys.push(key_print(path)),
            }
        }
        if !dotted_notes.is_empty() {
            let keys = attachments.into_iter().map(|path| key_print(path));
            contested_keys.extend(keys.filter(|key| dotted_notes.contains(key)));
        }
        contested_keys.sort_unstable();
        contested_keys.dedup();
        Self {
            epoch: Epoch(epoch),
            rules: stored.rules.clone(),
            contested_keys,
        }
    }

    pub fn is_contested(&self, target: &str) -> bool {
        !self.contested_keys.is_empty()
            && self
                .contested_keys
                .binary_search(&key_print(target))
                .is_ok()
    }
}

impl Fingerprint {
    /// The order of the `files` makes no difference.
    fn of<'a>(
        epoch: Epoch,
        rules: &Rules,
        files: impl Iterator<Item = (&'a String, &'a Found)>,
    ) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let start = hasher.hash_one((epoch.0, rules.settings));
        Self(files.fold(start, |sum, file| sum.wrapping_add(hasher.hash_one(file))))
    }

    /// `None` while a file could change without its stamp showing it.
    pub(super) fn of_state(state: &State) -> Option<Self> {
        let records = &state.stored.records;
        let is_settled = records
            .values()
            .all(|record| !record.content.unsure && !record.found.stamp.is_racy());
        let files = records.iter().map(|(path, record)| (path, &record.found));
        is_settled.then(|| Self::of(Epoch(state.epoch), &state.stored.rules, files))
    }
}

impl Vault {
    /// Whether `listing` shows the vault just as it was at the scan that gave `fingerprint`. It
    /// opens no note and loads no record.
    pub(super) fn is_unchanged(&self, listing: &Listing, fingerprint: Fingerprint) -> bool {
        let Some(outline) = self.current_outline() else {
            return false;
        };
        let files = listing.found.iter().map(|(path, found)| (path, found));
        let mut rule_files = listing.rule_files.iter();
        rule_files.all(|file| outline.rules.knows(file))
            && Fingerprint::of(outline.epoch, &outline.rules, files) == fingerprint
    }

    /// The stored outline, unless there is none or the rules have changed since.
    pub(super) fn current_outline(&self) -> Option<Arc<Outline>> {
        let file = self.data_dir().join(STATE_FILE);
        let stamp = Stamp::at(&file)?;
        let mut cached = self
            .outline
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        let outline = match &*cached {
            Some((known, outline)) if *known == stamp => outline.clone(),
            _ => Arc::new(format::read_outline(&file)?),
        };
        *cached = (!stamp.is_racy()).then(|| (stamp, outline.clone()));
        drop(cached);
        (!outline.rules.are_stale(self.root(), self.home())).then_some(outline)
    }
}
