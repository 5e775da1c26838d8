//! Opening a vault, and keeping it fresh enough to answer.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use notegraph_embed::Reranker;
use notegraph_indexer::{EmbedOptions, Index, NoteId, Options};
use notegraph_vault::{Home, Scope, Vault};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::cache::Cache;
use crate::edges::Edge;
use crate::error::Result;

/// How long a query waits for another process's commit, and how long it embeds.
const PATIENCE: Duration = Duration::from_secs(2);

/// Answers questions about one vault. It is shared between threads.
pub struct Engine {
    index: Arc<Index>,
    recovered: Vec<String>,
    pub(crate) edges: Cache<NoteId, Vec<Edge>>,
    pub(crate) name_holders: Cache<String, Vec<NoteId>>,
    pub(crate) properties: Cache<(), FxHashMap<NoteId, Map<String, Value>>>,
    /// By whether only notes with open ones were read.
    pub(crate) tasks: Cache<bool, crate::find::Tasks>,
    /// By the model's id and the text. A question is embedded once for its search and its passages.
    /// No save empties this one, so it is kept small.
    pub(crate) query_vectors: Cache<(String, String), Vec<f32>, 128>,
    /// The vault's mean vector, by the number of passages pending.
    pub(crate) means: Cache<usize, Vec<f32>>,
    pub(crate) reranker: OnceLock<Reranker>,
    /// Why the last refresh left passages without vectors.
    pub(crate) embed_failure: Mutex<Option<String>>,
}

impl Engine {
    /// Opens the vault at `root`, with its index in `home`. It reads no notes yet: call
    /// [`refresh`](Self::refresh) or [`build`](Self::build).
    pub fn open(root: &Path, home: &Home) -> Result<Self> {
        Self::open_with(root, home, Options::default())
    }

    /// [`open`](Self::open), with a say in how the model is loaded.
    pub fn open_with(root: &Path, home: &Home, options: Options) -> Result<Self> {
        let vault = Arc::new(Vault::open(root, home)?);
        Ok(Self {
            recovered: vault.history().recover()?,
            index: Arc::new(Index::open(vault, options)?),
            edges: Cache::default(),
            name_holders: Cache::default(),
            properties: Cache::default(),
            tasks: Cache::default(),
            query_vectors: Cache::default(),
            means: Cache::default(),
            reranker: OnceLock::new(),
            embed_failure: Mutex::default(),
        })
    }

    /// The vault's files, behind the gate.
    pub fn vault(&self) -> &Arc<Vault> {
        self.index.vault()
    }

    /// What opening the vault did about an interrupted edit, for the person.
    pub fn recovered(&self) -> &[String] {
        &self.recovered
    }

    /// The vault's index.
    pub fn index(&self) -> &Arc<Index> {
        &self.index
    }

    /// Picks up what changed in the vault, unless a watcher does, and embeds it for about two seconds
    /// at most. A model that fails is no error here: results say that meaning is missing, and why.
    pub fn refresh(&self) -> Result<()> {
        self.refresh_text()?;
        if !self.index.is_watched() {
            let options = EmbedOptions {
                deadline: Some(Instant::now() + PATIENCE),
                batch_seconds: 0.5,
                download: true,
            };
            let failure = self
                .index
                .embed(options, |_| true)
                .err()
                .map(|error| describe(&error.into()));
            *self.embed_failure.lock().expect("no panic while noting it") = failure;
        }
        Ok(())
    }

    /// [`refresh`](Self::refresh) for questions that need no vectors.
    pub fn refresh_text(&self) -> Result<()> {
        // A watcher that has the keywords mapped does not see their files go bad.
        let has_keywords = || {
            Ok::<_, crate::Error>(self.index.keywords(&*self.index.snapshot()?)?.generation() > 0)
        };
        if self.index.is_watched() && !self.index.snapshot()?.is_empty() && has_keywords()? {
            return Ok(());
        }
        match self
            .index
            .update_within(Scope::All, Some(PATIENCE))
            .and_then(|_| self.index.extract_briefly())
        {
            Ok(_) | Err(notegraph_indexer::Error::Busy) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

/// An error and its hint as one line, for results that go on without what failed.
pub(crate) fn describe(error: &crate::Error) -> String {
    error
        .hint()
        .map_or_else(|| error.to_string(), |hint| format!("{error} ({hint})"))
}
