//! The inverted index, on tantivy: one document per note.
//!
//! Tantivy stores the postings and this crate's [`words`](crate::words) are its terms. Scoring is
//! left to the caller, which finds a note's best passage from the positions of its terms.

mod read;
mod unflushed;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use read::Keywords;
use tantivy::schema::{FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use crate::error::Result;
use crate::text::{Passage, phrases, terms};

/// What part of a note a term is looked for in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// The whole text, with positions.
    Body,
    /// The note's names.
    Names,
    /// Its capitalised [`phrases`], each as one term.
    Phrases,
}

impl Field {
    fn handle(self) -> tantivy::schema::Field {
        tantivy::schema::Field::from_field_id(self as u32)
    }
}

const ID: tantivy::schema::Field = tantivy::schema::Field::from_field_id(3);

fn schema() -> Schema {
    let mut schema = Schema::builder();
    for (name, record) in [
        ("body", IndexRecordOption::WithFreqsAndPositions),
        ("names", IndexRecordOption::Basic),
        ("phrases", IndexRecordOption::Basic),
    ] {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(record);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.add_u64_field("id", INDEXED | FAST);
    schema.build()
}

/// A note's terms for each field, between spaces.
#[derive(Default)]
pub(crate) struct KeywordDoc {
    body: String,
    names: String,
    phrases: String,
    /// For each passage, the position after its last term.
    pub passage_ends: Vec<u32>,
}

impl KeywordDoc {
    pub fn new<'a>(
        text: &str,
        names: &[String],
        passages: impl Iterator<Item = &'a Passage>,
    ) -> Self {
        let mut doc = Self::default();
        let mut position = 0;
        for passage in passages {
            // Frontmatter that is in no passage, having no prose, is searchable all the same.
            let is_first = doc.passage_ends.is_empty() && passage.range.start < 4096;
            let text = &text[if is_first { 0 } else { passage.range.start }..passage.range.end];
            position += terms(text, &mut doc.body);
            doc.passage_ends.push(position);
            doc.phrases.extend(
                phrases(text)
                    .iter()
                    .flat_map(|(_, key)| [key.as_str(), " "]),
            );
        }
        terms(&names.join("\n"), &mut doc.names);
        doc
    }
}

/// The keyword index on disk.
pub(crate) struct KeywordStore {
    dir: PathBuf,
    reader: Mutex<Arc<Keywords>>,
}

impl KeywordStore {
    pub fn new(index_dir: &Path) -> Self {
        Self {
            dir: index_dir.join("keywords"),
            reader: Mutex::default(),
        }
    }

    /// A reader at `generation`, or at the newest one written if that is older. A missing or damaged
    /// index reads as an empty one at generation 0, which the next update writes again.
    pub fn reader(&self, generation: i64) -> Result<Arc<Keywords>> {
        let mut reader = self.reader.lock().expect("no panic while reloading");
        if reader.generation < generation
            && let Ok(opened) = Keywords::open(&self.dir)
        {
            *reader = Arc::new(opened);
        }
        Ok(reader.clone())
    }
}
