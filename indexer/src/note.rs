//! What is known of a note without its text.

use jiff::civil::Date;
use notegraph_vault::{IndexedFile, Stamp};
use serde::{Deserialize, Serialize};

/// The slot of a passage that has no vector. Real slots start at 1.
pub(crate) const NO_SLOT: u32 = 0;

/// Names a note for as long as it keeps its path. Never used for another.
pub type NoteId = u32;

/// Where a passage is found among the vectors and among its note's terms.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
pub struct PassageRef {
    pub(crate) slot: u32,
    /// The position after its last term.
    pub terms_end: u32,
}

impl PassageRef {
    /// Its row among the vectors, unless it has nothing to embed.
    pub fn vector_slot(&self) -> Option<u32> {
        (self.slot != NO_SLOT).then_some(self.slot)
    }
}

/// A note without its text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NoteMeta {
    /// Its id.
    pub id: NoteId,
    /// Its path in the vault.
    pub path: String,
    /// Its `title` property, else its file stem.
    pub title: String,
    /// Its file stem, `title` property, aliases and leading H1.
    pub names: Vec<String>,
    /// The [`name_key`](notegraph_text::name_key) of each name.
    pub name_keys: Vec<String>,
    /// Its tags as written, without `#`.
    pub tags: Vec<String>,
    /// The date in its properties or name.
    pub stated_date: Option<Date>,
    /// The file as it was when indexed.
    pub stamp: Stamp,
    /// Its passages, in order.
    pub passages: Vec<PassageRef>,
}

impl NoteMeta {
    /// The date that it states, else the local day on which its file last changed.
    pub fn date(&self) -> Date {
        self.stated_date.unwrap_or_else(|| {
            let changed =
                jiff::Timestamp::from_nanosecond(self.stamp.mtime_ns.into()).unwrap_or_default();
            changed.to_zoned(jiff::tz::TimeZone::system()).date()
        })
    }

    /// Whether it is a document or a canvas, and not Markdown.
    pub fn is_document(&self) -> bool {
        !notegraph_vault::path::is_note(&self.path)
    }

    /// The slots of its passages that have something to embed.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.passages.iter().filter_map(PassageRef::vector_slot)
    }

    /// How many terms its text has.
    pub fn length(&self) -> u32 {
        self.passages.last().map_or(0, |last| last.terms_end)
    }

    /// Its names as other notes would write them in running text: "Mercury (planet)" is "mercury".
    pub fn spoken_names(&self) -> impl Iterator<Item = String> {
        let bare = self.names.iter().filter_map(|name| {
            Some(notegraph_text::name_key(
                name.strip_suffix(')')?.rsplit_once(" (")?.0,
            ))
        });
        self.name_keys
            .iter()
            .cloned()
            .chain(bare)
            .filter(|key| !key.is_empty())
    }
}

impl IndexedFile for &NoteMeta {
    fn path(&self) -> &str {
        &self.path
    }

    fn stamp(&self) -> Stamp {
        self.stamp
    }
}
