//! How often each note has one word of a query.

use notegraph_indexer::{Field, NoteId};

use crate::error::Result;
use crate::view::View;

/// A word that one note in this many has gets a table by id, which needs no sorting or searching.
const DENSE_SHARE: usize = 16;

/// Term frequencies. A form that is only a guess at the word counts for its share. Several forms may
/// stand at one position, so the most frequent one counts.
pub(super) enum Frequencies {
    /// Sorted by note.
    Sparse(Vec<(NoteId, f32)>),
    /// By note.
    Dense(Vec<f32>),
}

impl Frequencies {
    pub fn read(view: &View, field: Field, forms: &[(String, f32)]) -> Result<Self> {
        let id_limit = view.catalog.id_limit();
        let notes = forms
            .iter()
            .map(|(form, _)| view.keywords.frequency(field, form));
        let mut frequencies = match notes.sum::<u32>() as usize * DENSE_SHARE >= id_limit {
            true => Self::Dense(vec![0.0; id_limit]),
            false => Self::Sparse(Vec::new()),
        };
        for (form, share) in forms {
            view.keywords.visit_postings(field, form, |id, count| {
                // The keywords may be a commit ahead of the catalog.
                if (id as usize) < id_limit {
                    frequencies.add(id, count as f32 * share);
                }
            })?;
        }
        if let Self::Sparse(postings) = &mut frequencies {
            postings.sort_by_key(|(id, _)| *id);
            postings.dedup_by(|later, first| {
                let is_same_note = later.0 == first.0;
                if is_same_note {
                    first.1 = first.1.max(later.1);
                }
                is_same_note
            });
        }
        Ok(frequencies)
    }

    fn add(&mut self, id: NoteId, frequency: f32) {
        match self {
            Self::Sparse(postings) => postings.push((id, frequency)),
            Self::Dense(table) => table[id as usize] = table[id as usize].max(frequency),
        }
    }

    pub fn get(&self, id: NoteId) -> f32 {
        match self {
            Self::Sparse(postings) => postings
                .binary_search_by_key(&id, |(id, _)| *id)
                .map_or(0.0, |at| postings[at].1),
            Self::Dense(table) => table.get(id as usize).copied().unwrap_or(0.0),
        }
    }

    /// How many notes have the word, and how many if a guess counts only for its share.
    pub fn document_frequency(&self) -> (usize, f32) {
        let count = |(notes, weighted): (usize, f64), frequency: f32| {
            let notes = notes + usize::from(frequency > 0.0);
            (notes, weighted + f64::from(frequency.min(1.0)))
        };
        let (notes, weighted) = match self {
            Self::Sparse(postings) => postings.iter().map(|it| it.1).fold((0, 0.0), count),
            Self::Dense(table) => table.iter().copied().fold((0, 0.0), count),
        };
        (notes, weighted as f32)
    }

    /// Adds `score(frequency, length)` to each note's total. It must be 0 for a frequency of 0.
    pub fn add_scores(&self, lengths: &[u32], totals: &mut [f32], score: impl Fn(f32, u32) -> f32) {
        match self {
            Self::Sparse(postings) => {
                for &(id, frequency) in postings {
                    totals[id as usize] += score(frequency, lengths[id as usize]);
                }
            }
            Self::Dense(table) => {
                for ((total, &frequency), &length) in totals.iter_mut().zip(table).zip(lengths) {
                    *total += score(frequency, length);
                }
            }
        }
    }
}
