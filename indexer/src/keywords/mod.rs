//! The inverted index, on tantivy: one document per note.
//!
//! Tantivy stores the postings and this crate's [`words`](notegraph_text::words) are its terms. Scoring is
//! left to the caller, which finds a note's best passage from the positions of its terms.

mod read;
mod tokenizer;
mod unflushed;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use read::Keywords;
use tantivy::schema::{FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use crate::files::CheckedFiles;

/// What part of a note a term is looked for in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// The whole text, with positions.
    Body,
    /// The note's names.
    Names,
    /// Its capitalised [`phrases`](notegraph_text::phrases), each as one term.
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
            .set_tokenizer(tokenizer::NAME)
            .set_index_option(record);
        schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    schema.add_u64_field("id", INDEXED | FAST);
    schema.build()
}

/// The generation of the database that a commit of the keyword index has caught up with.
fn generation_of(metas: &tantivy::IndexMeta) -> i64 {
    let payload = metas.payload.as_deref();
    payload
        .and_then(|payload| payload.parse().ok())
        .unwrap_or(0)
}

/// The keyword index on disk.
pub(crate) struct KeywordStore {
    dir: PathBuf,
    checked: CheckedFiles,
    reader: Mutex<Arc<Keywords>>,
}

impl KeywordStore {
    pub fn new(index_dir: &Path) -> Self {
        Self {
            dir: index_dir.join("keywords"),
            checked: CheckedFiles::new(index_dir),
            reader: Mutex::default(),
        }
    }

    /// A reader at `generation`, or at the newest one written. A missing or damaged index reads as
    /// an empty one at generation 0, which the next update writes again.
    pub fn reader(&self, generation: i64) -> Arc<Keywords> {
        let mut reader = self.reader.lock().expect("no panic while reloading");
        if reader.generation() < generation
            && let Ok(opened) = self.open()
        {
            *reader = Arc::new(opened);
        }
        reader.clone()
    }

    fn open(&self) -> crate::error::Result<Keywords> {
        // A merge in another process may delete segments between their listing and their opening.
        let open = || Keywords::open(&self.dir, &self.checked);
        open().or_else(|_| open()).or_else(|_| open())
    }

    /// Lets go of the mapped files, so that they can be deleted on Windows too.
    fn close(&self) {
        *self.reader.lock().expect("no panic while reloading") = Arc::default();
    }
}
