//! What one question sees: the stores at one generation, and the gate as it is now.

use std::sync::{Arc, OnceLock};

use notegraph_indexer::{Body, Keywords, NoteId, NoteMeta, Snapshot, Vectors};
use notegraph_vault::{Gate, VaultConfig};

use crate::engine::{Engine, describe};
use crate::error::Result;

pub(crate) struct View<'a> {
    pub engine: &'a Engine,
    pub snapshot: Arc<Snapshot>,
    pub keywords: Arc<Keywords>,
    vectors: Option<Vectors>,
    /// Why the store gave no vectors, or no more. The question then goes on by words alone.
    store_failure: OnceLock<String>,
    pending: OnceLock<usize>,
    pub config: Arc<VaultConfig>,
    gate: Gate<'a>,
}

impl Engine {
    pub(crate) fn view(&self) -> Result<View<'_>> {
        let (index, gate) = (self.index(), self.vault().gate()?);
        let snapshot = index.snapshot()?;
        let (keywords, config) = (index.keywords(&snapshot)?, self.vault().config());
        let (vectors, store_failure, pending) = Default::default();
        let mut view = View {
            engine: self,
            snapshot,
            keywords,
            vectors,
            store_failure,
            pending,
            config,
            gate,
        };
        view.vectors = view.reached(index.vectors(&view.snapshot))?.flatten();
        Ok(view)
    }
}

impl View<'_> {
    /// The note, if the gate still lets it through.
    pub fn visible(&self, id: NoteId) -> Option<&NoteMeta> {
        self.snapshot
            .note(id)
            .filter(|note| self.gate.is_visible(&note.path))
    }

    pub fn body(&self, id: NoteId) -> Result<Body> {
        Ok(self.engine.index().body(id)?.unwrap_or_default())
    }

    /// The vectors, unless there are none or their store has failed.
    pub fn vectors(&self) -> Option<&Vectors> {
        self.vectors
            .as_ref()
            .filter(|_| self.store_failure.get().is_none())
    }

    /// The same, with those of `notes` ready to be read.
    pub fn vectors_of<'a>(
        &self,
        notes: impl IntoIterator<Item = &'a NoteMeta>,
    ) -> Result<Option<&Vectors>> {
        let Some(vectors) = self.vectors() else {
            return Ok(None);
        };
        Ok(self.reached(vectors.fetch(notes))?.map(|()| vectors))
    }

    /// What the store gave, or `None` with the [reason](Self::store_failure) noted if it failed.
    pub fn reached<T>(
        &self,
        outcome: std::result::Result<T, impl Into<crate::Error>>,
    ) -> Result<Option<T>> {
        match outcome.map_err(Into::into) {
            Err(error @ crate::Error::Index(notegraph_indexer::Error::Store(_))) => {
                self.store_failure.get_or_init(|| describe(&error));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    pub fn store_failure(&self) -> Option<String> {
        self.store_failure.get().cloned()
    }

    /// The vault's mean vector, if there are vectors.
    pub fn mean(&self) -> Result<Option<Arc<Vec<f32>>>> {
        let Some(vectors) = self.vectors() else {
            return Ok(None);
        };
        let mean = || Ok(vectors.mean(&self.snapshot)?);
        self.reached(
            self.engine
                .means
                .get(self.snapshot.generation, self.pending()?, mean),
        )
    }

    /// How many passages had no vector when this was first asked. Counting them reads the whole queue.
    pub fn pending(&self) -> Result<usize> {
        let pending = self
            .pending
            .get()
            .map_or_else(|| self.engine.index().pending(), |known| Ok(*known))?;
        Ok(*self.pending.get_or_init(|| pending))
    }

    /// BM25's weight for a term that `notes` notes hold.
    pub fn idf(&self, notes: usize) -> f32 {
        let all = self.snapshot.len() as f32;
        let notes = all.min(notes as f32);
        ((all - notes + 0.5) / (notes + 0.5)).ln_1p()
    }

    /// Whether the note is a template or a file of data, or the vault's settings rank it lower.
    pub fn is_demoted(&self, note: &NoteMeta) -> bool {
        self.config.is_demoted(&note.path)
            || self.config.is_template(&note.path)
            || notegraph_extract::Format::of(&note.path).is_some_and(|format| format.is_data())
    }
}
