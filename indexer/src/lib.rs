//! Keeps a vault's passages, keywords, links and vectors current.
//!
//! Invariant: SQLite is the truth. The keyword index and the store of vectors follow it, and catch up
//! after a crash.
//! Invariant: any history of changes leaves the same [`Index::dump`] as a fresh build.
//! Invariant: nothing is written in the vault, and notes are read through its gate alone.
//! Invariant: the commit lock is never held while embedding or waiting for a server, and readers never take it.

mod changes;
mod documents;
mod draft;
mod dump;
mod embedded;
mod embedding;
mod error;
mod index;
mod keywords;
mod locks;
mod model;
mod owners;
mod placement;
mod postgres;
mod snapshot;
mod store;
#[cfg(feature = "testing")]
pub mod testing;
mod text;
mod vectors;
mod watch;

pub use changes::{ChangeSet, Updated};
pub use embedding::{EmbedOptions, EmbedProgress};
pub use error::{Error, Result};
pub use index::{Index, Options};
pub use keywords::{Field, Keywords};
pub use locks::Lease;
pub use model::{DownloadProgress, Model, default_model, load_options};
pub use placement::{Placement, store_setting};
pub use postgres::{Addresses, StoreError, Worked, WorkerEvent, work};
pub use snapshot::{NoteId, NoteMeta, PassageRef, Snapshot};
pub use store::{BOILERPLATE_NOTES, Body, LinkRow};
pub use text::{
    Passage, Word, document_prose, estimate_tokens, fold, is_cjk, is_joining, name_key, phrases,
    prose, sentence_around, sentences, stem, terms, words,
};
pub use vectors::{Probe, Vectors, cosine, keep_best, nearest_among, normalise};
pub use watch::{Problem, WatchEvent, WatchMode, WatchOptions, WatchState, Watcher};
