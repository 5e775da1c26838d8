//! The vectors of passages and notes, for one question.

use std::sync::Arc;

use notegraph_embed::simd;
use rayon::prelude::*;

use super::{Probe, Reader, Search, VectorStore, keep_best, minus, normalise};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::model::Model;
use crate::note::{NoteId, NoteMeta};

/// How many notes estimate the vault's mean.
const MEAN_SAMPLE: usize = 512;
/// How many notes' vectors are in memory at once in a pass over many.
const PASS_NOTES: usize = 2048;

/// The vectors of one model. Those of a note must be [fetched](Self::fetch) before they are read.
pub struct Vectors {
    pub(crate) model: Arc<Model>,
    pub(crate) store: Arc<dyn VectorStore>,
    pub(crate) reader: Arc<dyn Reader>,
}

impl Vectors {
    /// The model that made them.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Gets the vectors of `notes` from the database, if that is where they are.
    pub fn fetch<'a>(&self, notes: impl IntoIterator<Item = &'a NoteMeta>) -> Result<()> {
        self.reader
            .fetch(&mut notes.into_iter().map(|note| -> &NoteMeta { note }))
    }

    /// What `read` makes of each of `notes`, which may be all there are, with its vectors fetched.
    pub fn pass<T: Send>(
        &self,
        notes: &[&NoteMeta],
        read: impl Fn(&Self, &NoteMeta) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::with_capacity(notes.len());
        for notes in notes.chunks(PASS_NOTES) {
            let reader = self
                .store
                .reader(true)?
                .unwrap_or_else(|| self.reader.clone());
            let part = Self {
                model: self.model.clone(),
                store: self.store.clone(),
                reader,
            };
            part.fetch(notes.iter().copied())?;
            results.par_extend(notes.par_iter().map(|note| read(&part, note)));
        }
        Ok(results)
    }

    /// Prepares `vector`, which need not have unit length, for [`score`](Self::score).
    pub fn probe(&self, vector: &[f32]) -> Probe {
        Probe::new(vector, &self.model.centre)
    }

    /// The dot product of the probe and the passage in `slot`, or `None` while that has no vector.
    pub fn score(&self, probe: &Probe, slot: u32) -> Option<f32> {
        Some(probe.score(&self.reader.row(slot)?))
    }

    /// The vector in `slot`.
    pub fn vector(&self, slot: u32) -> Option<Vec<f32>> {
        Some(
            self.reader
                .row(slot)?
                .offset()
                .zip(&self.model.centre)
                .map(|(a, centre)| a + centre)
                .collect(),
        )
    }

    /// The mean of a note's passage vectors, not normalised, or `None` while it has none.
    pub fn centroid(&self, note: &NoteMeta) -> Option<Vec<f32>> {
        let mut sum = vec![0.0; self.model.centre.len()];
        let mut count = 0.0_f32;
        for row in note.slots().filter_map(|slot| self.reader.row(slot)) {
            simd::add_scaled_i8(&mut sum, &row.values, row.scale);
            count += 1.0;
        }
        for (sum, centre) in sum.iter_mut().zip(&self.model.centre) {
            *sum = *sum * count.recip() + centre;
        }
        (count > 0.0).then_some(sum)
    }

    /// What sets a note apart in its vault: its centroid less the vault's [`mean`](Self::mean), at unit length.
    pub fn direction(&self, note: &NoteMeta, mean: &[f32]) -> Option<Vec<f32>> {
        let mut direction = minus(&self.centroid(note)?, mean);
        normalise(&mut direction);
        Some(direction)
    }

    /// The mean note of the vault, from an even sample. It leans on the model's centre while there
    /// are too few notes to tell what they share from what they are about.
    pub fn mean(&self, catalog: &Catalog) -> Result<Vec<f32>> {
        const CENTRE_WEIGHT: f32 = 8.0;
        let mut sum: Vec<f32> = self
            .model
            .centre
            .iter()
            .map(|value| value * CENTRE_WEIGHT)
            .collect();
        let mut count = CENTRE_WEIGHT;
        let sample =
            (0..catalog.id_limit() as NoteId).step_by(catalog.len().div_ceil(MEAN_SAMPLE).max(1));
        let sample = sample.filter_map(|id| catalog.note(id));
        self.fetch(sample.clone())?;
        for centroid in sample.filter_map(|note| self.centroid(note)) {
            sum.iter_mut()
                .zip(centroid)
                .for_each(|(sum, value)| *sum += value);
            count += 1.0;
        }
        Ok(sum.iter().map(|sum| sum / count).collect())
    }

    /// The `most` notes among the `allowed` whose best passage is closest to the probe, best first.
    pub fn nearest(
        &self,
        catalog: &Catalog,
        probe: &Probe,
        allowed: impl Fn(NoteId) -> bool + Sync,
        most: usize,
    ) -> Result<Vec<(NoteId, f32)>> {
        self.nearest_by(catalog, probe, allowed, most, None)
    }

    /// [`nearest`](Self::nearest), with the caller's say in whether every passage is compared.
    pub fn nearest_by(
        &self,
        catalog: &Catalog,
        probe: &Probe,
        allowed: impl Fn(NoteId) -> bool + Sync,
        most: usize,
        exact: Option<bool>,
    ) -> Result<Vec<(NoteId, f32)>> {
        let mut found = self.reader.nearest(&Search {
            catalog,
            owners: catalog.owners(),
            probe,
            allowed: &allowed,
            most,
            exact,
        })?;
        keep_best(&mut found, most);
        Ok(found)
    }
}
