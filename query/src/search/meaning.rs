//! How close a note is to a query in meaning.

use std::sync::Arc;

use notegraph_indexer::{NoteId, NoteMeta, Probe, Vectors, cosine};

use crate::error::{Error, Result};
use crate::view::View;

/// A query's vector against the vault's.
pub(crate) struct Meaning<'a> {
    pub vectors: &'a Vectors,
    pub vector: Arc<Vec<f32>>,
    probe: Probe,
}

/// Three views of one note, each 0 for unrelated text and 1 for the query itself.
#[derive(Clone, Copy)]
pub(crate) struct Closeness {
    pub best: f32,
    pub first: f32,
    pub whole: f32,
}

impl<'a> Meaning<'a> {
    /// Embeds `text`. It fails with the reason if the vault has no vectors of the model in use.
    pub fn of(view: &'a View, text: &str) -> Result<Self> {
        let failure = view
            .engine
            .embed_failure
            .lock()
            .expect("no panic while noting it")
            .clone();
        let failure = view.store_failure().or(failure);
        let missing = |reason: String| Error::NoMeaning(failure.clone().unwrap_or(reason));
        let embedder = view
            .engine
            .index()
            .models()
            .embedder(false)
            .map_err(|error| missing(Error::from(error).with_hint()))?;
        let id = &embedder.info().id;
        let vectors = view.vectors().filter(|vectors| vectors.model().id == *id);
        let vectors = vectors
            .ok_or_else(|| missing("no passage has been embedded with this model yet".into()))?;
        let vector = view
            .engine
            .caches
            .query_vectors
            .get(0, (id.clone(), text.to_owned()), || {
                Ok(embedder.embed_query(text)?)
            });
        let vector = vector.map_err(|error| missing(error.with_hint()))?;
        Ok(Self {
            probe: vectors.probe(&vector),
            vectors,
            vector,
        })
    }

    /// The `most` notes among the `allowed` with the closest passages.
    pub fn best(
        &self,
        view: &View,
        allowed: impl Fn(NoteId) -> bool + Sync,
        most: usize,
    ) -> Result<Vec<(NoteId, f32)>> {
        let found =
            view.reached(
                self.vectors
                    .nearest(&view.catalog, &self.probe, allowed, most),
            )?;
        found.ok_or_else(|| Error::NoMeaning(view.store_failure().unwrap_or_default()))
    }

    /// The closeness of each of the note's passages that has a vector.
    pub fn passages(&self, note: &NoteMeta) -> impl Iterator<Item = Option<f32>> {
        note.passages.iter().map(|passage| {
            Some(self.scaled(self.vectors.score(&self.probe, passage.vector_slot()?)?))
        })
    }

    /// `None` while the note has no vector.
    pub fn closeness(&self, note: &NoteMeta) -> Option<Closeness> {
        let mut passages = self.passages(note).flatten();
        let first = passages.next()?;
        let Some(rest) = passages.reduce(f32::max) else {
            return Some(Closeness {
                best: first,
                first,
                whole: first,
            });
        };
        let centroid = self.vectors.centroid(note)?;
        let whole =
            self.scaled(cosine(&centroid, &self.vector) / cosine(&centroid, &centroid).sqrt());
        Some(Closeness {
            best: first.max(rest),
            first,
            whole,
        })
    }

    /// Models differ in how close they put unrelated texts, so cosines are measured from there.
    fn scaled(&self, cosine: f32) -> f32 {
        let unrelated = self.vectors.model().unrelated;
        (cosine - unrelated) / (1.0 - unrelated)
    }
}
