//! What the gate knows of a vault, in memory and in its private file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::attachments::{self, name_print};
use super::copies;
use super::format::{self, FORMAT, encode};
use super::record::Record;
use super::rules::{Matchers, Rules, UnmatchedRule};
use crate::home::{read_if_present, replace_private};
use crate::{ContentHash, Resolver, Result, Stamp};

pub(crate) const STATE_FILE: &str = "gate.bin";

/// The part that is stored, as [`format`] lays it out.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stored {
    pub rules: Rules,
    pub records: BTreeMap<String, Record>,
    /// The [`Record::marks`] of hidden files that vanished, in case they turn up elsewhere.
    pub departed: BTreeSet<u64>,
    /// Files that stopped being hidden since the person last ran `index`.
    pub released: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct State {
    pub stored: Stored,
    /// A hash of all that bears on hiding; 0 before the first scan.
    pub epoch: u64,
    /// The file as last read or written by this process.
    pub file: Option<Stamp>,
    pub matchers: OnceLock<Matchers>,
    pub resolver: OnceLock<Arc<Resolver>>,
    pub linkers: OnceLock<HashMap<String, Vec<String>>>,
    pub unmatched: OnceLock<Vec<UnmatchedRule>>,
    sensitive: OnceLock<HashSet<u64>>,
}

impl State {
    pub fn new(stored: Stored) -> Self {
        let hidden: Vec<_> = stored
            .records
            .iter()
            .filter(|(_, record)| record.is_hidden())
            .collect();
        let rules: Vec<_> = stored.rules.content().collect();
        let epoch = ContentHash::of(&encode(&(
            rules,
            hidden,
            &stored.departed,
            &stored.released,
        )))
        .short();
        Self {
            stored,
            epoch: epoch | 1,
            ..Self::default()
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let file = Stamp::at(path);
        let Some(bytes) = read_if_present(path)? else {
            return Ok(Self::default());
        };
        let (epoch, stored) = format::read(path, &bytes)?;
        Ok(Self {
            stored,
            epoch,
            file,
            ..Self::default()
        })
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        replace_private(path, &format::write(self.epoch, &self.stored), false)?;
        self.file = Stamp::at(path);
        Ok(())
    }

    /// Whether another process has stored a different view of what is hidden.
    pub fn is_outdated(&mut self, path: &Path) -> bool {
        let file = Stamp::at(path);
        if file == self.file || file.is_none() {
            self.file = file;
            return false;
        }
        let mut head = [0; 20];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut head));
        let outdated = read.is_err() || postcard::from_bytes(&head) != Ok((FORMAT, self.epoch));
        if !outdated {
            self.file = file;
        }
        outdated
    }

    pub fn matchers(&self) -> Result<&Matchers> {
        if let Some(matchers) = self.matchers.get() {
            return Ok(matchers);
        }
        let compiled = self.stored.rules.compile()?;
        Ok(self.matchers.get_or_init(|| compiled))
    }

    pub fn resolver(&self) -> &Arc<Resolver> {
        let files = self
            .stored
            .records
            .iter()
            .filter(|(_, record)| record.found.is_file());
        self.resolver
            .get_or_init(|| Arc::new(Resolver::new(files.map(|(path, _)| path))))
    }

    /// Why a file or folder at `path` would be hidden by its name alone.
    pub fn rule_for(&self, path: &str, is_folder: bool) -> Result<Option<String>> {
        let matchers = self.matchers()?;
        let as_copy = || copies::reason(path, is_folder, &self.stored.records, matchers);
        Ok(matchers.try_reason(path, is_folder)?.or_else(as_copy))
    }

    pub fn unmatched_rules(&self) -> Result<&[UnmatchedRule]> {
        if let Some(unmatched) = self.unmatched.get() {
            return Ok(unmatched);
        }
        let found = self.stored.rules.unmatched(&self.stored.records)?;
        Ok(self.unmatched.get_or_init(|| found))
    }

    /// The files that link to an attachment.
    pub fn linkers_of(&self, attachment: &str) -> &[String] {
        let linkers = self
            .linkers
            .get_or_init(|| attachments::linkers(&self.stored.records));
        linkers.get(attachment).map_or(&[], Vec::as_slice)
    }

    /// The marks of hidden files, the names of those that a move could expose, and the names of
    /// files that could become hidden with them.
    /// A change that touches none of them changes nothing about what is hidden.
    pub fn sensitive(&self) -> &HashSet<u64> {
        self.sensitive.get_or_init(|| {
            let mut prints: HashSet<u64> = self.stored.departed.iter().copied().collect();
            let records = self.stored.records.iter();
            for (path, record) in records.filter(|(_, record)| record.is_hidden()) {
                prints.extend(record.marks());
                prints.extend(record.attachment_links().map(|link| link.name));

                prints.extend(record.is_hidden_by_place().then(|| name_print(path)));
                let originals = copies::originals(path);
                prints.extend(originals.iter().map(|original| name_print(&original.path)));
            }
            prints.remove(&0);
            prints
        })
    }

    /// The record at `path` and all beneath it.
    pub fn under<'a>(
        &'a self,
        path: &str,
    ) -> impl Iterator<Item = (&'a String, &'a Record)> + use<'a> {
        crate::path::subtree(&self.stored.records, path)
    }

    /// A path as it is spelt on disk, or would be if it were made.
    pub fn spelling(&self, path: &str) -> String {
        match (self.stored.records.get(path), path.rsplit_once('/')) {
            (Some(record), _) => record.found.spelling.as_deref().unwrap_or(path).to_owned(),
            (None, Some((folder, name))) => format!("{}/{name}", self.spelling(folder)),
            (None, None) => path.to_owned(),
        }
    }
}
