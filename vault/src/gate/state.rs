//! What the gate knows of a vault, in memory and in its private file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::attachments::{self, name_print};
use super::record::Record;
use super::rules::{Matchers, Rules};
use crate::home::{read_if_present, replace_private};
use crate::{ContentHash, Error, Resolver, Result, Stamp};

pub(crate) const STATE_FILE: &str = "gate.bin";
const FORMAT: u64 = 1;

/// The stored part. The file holds the format, then the [`State::epoch`], then this.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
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
    pub linkers: OnceLock<HashMap<u64, Vec<String>>>,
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
        let damaged = |_| Error::GateDamaged(path.to_owned());
        let ((format, epoch), body) =
            postcard::take_from_bytes::<(u64, u64)>(&bytes).map_err(damaged)?;
        let checked = body
            .split_first_chunk()
            .filter(|(sum, body)| ContentHash(**sum) == ContentHash::of(body));
        let (_, body) = checked.ok_or_else(|| Error::GateDamaged(path.to_owned()))?;
        if format > FORMAT {
            return Err(Error::NewerFormat {
                file: path.to_owned(),
                found: format,
            });
        }
        Ok(Self {
            stored: postcard::from_bytes(body).map_err(damaged)?,
            epoch,
            file,
            ..Self::default()
        })
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        let body = encode(&self.stored);
        let bytes = [
            &encode(&(FORMAT, self.epoch))[..],
            ContentHash::of(&body).as_bytes(),
            &body,
        ]
        .concat();
        replace_private(path, &bytes, false)?;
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

    /// The files that may link to an attachment.
    pub fn linkers_of(&self, attachment: &str) -> &[String] {
        let linkers = self
            .linkers
            .get_or_init(|| attachments::linkers(&self.stored.records));
        linkers
            .get(&name_print(attachment))
            .map_or(&[], Vec::as_slice)
    }

    /// The marks of hidden files, the names of those that a move could expose, and the names of
    /// attachments that could become private.
    /// A change that touches none of them changes nothing about what is hidden.
    pub fn sensitive(&self) -> &HashSet<u64> {
        self.sensitive.get_or_init(|| {
            let hidden = self
                .stored
                .records
                .iter()
                .filter(|(_, record)| record.is_hidden());
            let prints = hidden.flat_map(|(path, record)| {
                let links = record.content.links.iter().map(|link| link.name);
                links
                    .chain(record.marks())
                    .chain(record.is_hidden_by_place().then(|| name_print(path)))
            });
            prints
                .chain(self.stored.departed.iter().copied())
                .filter(|&print| print != 0)
                .collect()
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

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).expect("plain data can be written to memory")
}
