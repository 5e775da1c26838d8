//! The file that holds the gate's record, in this format and in those before it.
//!
//! It starts with the format's number, the epoch, and a checksum of all that follows. Then come the
//! [`Outline`], with a length and a checksum of its own so that it can be read alone, and the records.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::attachments::LinkPrint;
use super::outline::Outline;
use super::record::{Content, Found, Record};
use super::rules::{Rules, Source};
use super::state::Stored;
use crate::{ContentHash, Error, Result, Stamp};

pub(super) const FORMAT: u64 = 2;
/// Enough for all that stands before the outline, and less than the shortest file.
const HEAD_BYTES: usize = 64;

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).expect("plain data can be written to memory")
}

pub(super) fn write(epoch: u64, stored: &Stored) -> Vec<u8> {
    let outline = with_checksum(&encode(&Outline::of(epoch, stored)));
    let length = (outline.len() as u64).to_le_bytes();
    let records = encode(&(&stored.records, &stored.departed, &stored.released));
    let body = [&length[..], &outline, &records].concat();
    [encode(&(FORMAT, epoch)), with_checksum(&body)].concat()
}

/// The epoch and the record in `bytes`, which are those of `file`.
pub(super) fn read(file: &Path, bytes: &[u8]) -> Result<(u64, Stored)> {
    let damaged = || Error::GateDamaged(file.to_owned());
    let ((format, epoch), rest) =
        postcard::take_from_bytes::<(u64, u64)>(bytes).map_err(|_| damaged())?;
    let body = checked(rest).ok_or_else(damaged)?;
    let stored = match format {
        1 => postcard::from_bytes(body).ok().map(StoredV1::upgrade),
        FORMAT => read_body(body),
        found => {
            let file = file.to_owned();
            return Err(Error::NewerFormat { file, found });
        }
    };
    Ok((epoch, stored.ok_or_else(damaged)?))
}

fn read_body(body: &[u8]) -> Option<Stored> {
    let (length, rest) = body.split_first_chunk()?;
    let (outline, records) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    let outline: Outline = postcard::from_bytes(checked(outline)?).ok()?;
    let (records, departed, released) = postcard::from_bytes(records).ok()?;
    Some(Stored {
        rules: outline.rules,
        records,
        departed,
        released,
    })
}

/// The outline in `file`, unless the file is damaged or in another format.
pub(super) fn read_outline(file: &Path) -> Option<Outline> {
    let mut file = File::open(file).ok()?;
    let mut head = [0; HEAD_BYTES];
    file.read_exact(&mut head).ok()?;
    let ((FORMAT, _), rest) = postcard::take_from_bytes::<(u64, u64)>(&head).ok()? else {
        return None;
    };
    let (length, start) = rest.get(size_of::<ContentHash>()..)?.split_first_chunk()?;
    let mut outline = Vec::new();
    let mut section = start.chain(file).take(u64::from_le_bytes(*length));
    section.read_to_end(&mut outline).ok()?;
    postcard::from_bytes(checked(&outline)?).ok()
}

fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [ContentHash::of(bytes).as_bytes(), bytes].concat()
}

/// What follows the checksum, if it is whole.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (checksum, rest) = bytes.split_first_chunk()?;
    (ContentHash(*checksum) == ContentHash::of(rest)).then_some(rest)
}

#[derive(Deserialize)]
struct StoredV1 {
    sources: Vec<Source>,
    settings: Option<Stamp>,
    _racy: bool,
    records: BTreeMap<String, RecordV1>,
    departed: BTreeSet<u64>,
    released: BTreeSet<String>,
}

#[derive(Deserialize)]
struct RecordV1 {
    found: Found,
    denies: bool,
    print: u64,
    links: Vec<LinkPrint>,
    keys: Arc<[u32]>,
    problem: Option<String>,
    _unsure: bool,
    rule: Option<String>,
    held: bool,
    private: bool,
}

impl StoredV1 {
    /// Format 1 judged by narrower readings, so every rule and file is marked to be read again.
    /// What was held stays held.
    fn upgrade(self) -> Stored {
        let records = self.records.into_iter();
        Stored {
            rules: Rules {
                sources: self.sources,
                settings: self.settings,
                racy: true,
                vault_name: String::new(),
            },
            records: records.map(|(path, old)| (path, old.upgrade())).collect(),
            departed: self.departed,
            released: self.released,
        }
    }
}

impl RecordV1 {
    fn upgrade(self) -> Record {
        Record {
            found: Found {
                // No file has this stamp, so none is taken for one that has been judged.
                stamp: Stamp {
                    ctime_ns: 0,
                    ..self.found.stamp
                },
                ..self.found
            },
            content: Content {
                denies: self.denies,
                print: self.print,
                links: self.links,
                keys: self.keys,
                mentions: None,
                problem: self.problem,
                unsure: true,
            },
            rule: self.rule,
            held: self.held,
            private: self.private,
        }
    }
}
