//! Tries edits on a copy of the gate's records, to see if a private attachment would come out.

use std::collections::BTreeMap;

use crate::file::{locate, read_regular};
use crate::gate::attachments::{link_prints, settle, targets};
use crate::gate::record::{Content, Found, Kind, Record};
use crate::gate::{Gate, walk};
use crate::path::{file_name, is_dotted, is_note, move_keys, parent};
use crate::{Stamp, decode, limits};

type Records = BTreeMap<String, Record>;

/// One step of an edit.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say what they are")]
pub enum Change<'a> {
    Write { path: &'a str, bytes: &'a [u8] },
    Remove { path: &'a str },
    Move { from: &'a str, to: &'a str },
}

impl Gate<'_> {
    /// Whether `changes` would show an attachment that only hidden notes link to: now, or once the
    /// person has let go of what is only held.
    pub fn would_expose<'c>(&self, changes: impl Iterator<Item = Change<'c>>) -> bool {
        let mut before = {
            let records = &self.vault.state().stored.records;
            if !records.values().any(|record| record.private) {
                return false;
            }
            records.clone()
        };
        let mut after = self.changed(before.clone(), changes);
        // A release forgets what was held, so it can be tried on the same copies, but only second.
        [false, true].into_iter().any(|release| {
            settle(&mut before, release);
            settle(&mut after, release);
            let mut once_private = before.iter().filter(|(_, record)| record.private);
            once_private.any(|(path, _)| !after.get(path).is_some_and(|record| record.private))
        })
    }

    fn changed<'c>(
        &self,
        mut records: Records,
        changes: impl Iterator<Item = Change<'c>>,
    ) -> Records {
        let mut texts = BTreeMap::new();
        for change in changes {
            match change {
                Change::Write { path, bytes } => {
                    texts.insert(path.to_owned(), decode(bytes).0);
                }
                Change::Remove { path } => {
                    texts.remove(path);
                    records.remove(path);
                }
                Change::Move { from, to } => {
                    // A note's relative links lead elsewhere from its new place.
                    let moved = walk::subtree(self.vault.root(), parent(from), file_name(from));
                    for (path, _) in moved.found.iter().filter(|(_, found)| found.is_file()) {
                        let read = || self.note_text(path).unwrap_or_default();
                        texts.entry(path.clone()).or_insert_with(read);
                    }
                    move_keys(&mut texts, from, to);
                    move_keys(&mut records, from, to);
                }
            }
        }
        records.retain(|path, _| !is_dotted(path));
        for (path, text) in texts.iter().filter(|(path, _)| !is_dotted(path)) {
            let record = records
                .entry(path.clone())
                .or_insert_with(|| new_record(path));
            if is_note(path) {
                record.content.links = link_prints(path, &targets(path, text));
            }
        }
        records
    }

    fn note_text(&self, path: &str) -> Option<String> {
        let file = locate(self.vault.root(), path)
            .ok()
            .filter(|_| is_note(path))?;
        let (bytes, _) = read_regular(&file, limits::NOTE_BYTES).ok()?;
        Some(decode(&bytes).0)
    }
}

fn new_record(path: &str) -> Record {
    let kind = if is_note(path) {
        Kind::Note
    } else {
        Kind::Attachment
    };
    let found = Found {
        kind,
        stamp: Stamp::default(),
        born: 0,
        offloaded: false,
        spelling: None,
        obstacle: None,
    };
    Record {
        found,
        content: Content::default(),
        rule: None,
        held: false,
        private: false,
    }
}
