//! Where the words of a query stand in a note: in which passages, and how close together.

use notegraph_indexer::{NoteId, NoteMeta};
use rustc_hash::FxHashMap;

use super::{Terms, saturated};
use crate::error::Result;
use crate::view::View;

/// About how many words a paragraph has.
const PARAGRAPH_WORDS: u32 = 50;
/// Two words that follow each other in the query are a pair in a note up to this distance.
const PAIR_DISTANCE: u32 = 3;

/// How a note holds the words of a query. Each value is a share of the most that the query allows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Placement {
    /// The BM25 of each passage.
    pub passages: Vec<f32>,
    /// The most words that stand within the length of a paragraph. Those of the
    /// note's names count as standing everywhere.
    pub paragraph: f32,
    /// The pairs of neighbouring words that are neighbours in the note too.
    pub pairs: f32,
}

/// A word of the query in a note.
#[derive(Clone, Copy)]
struct Occurrence {
    position: u32,
    /// Its place among the terms.
    term: usize,
    share: f32,
}

impl Terms {
    /// The placement in each of `notes`, read from the positions of the terms.
    pub fn placements(
        &self,
        view: &View,
        notes: &[NoteId],
    ) -> Result<FxHashMap<NoteId, Placement>> {
        let mut forms = Vec::new();
        let mut owners = Vec::new();
        for (term, place) in self.terms.iter().zip(0..) {
            forms.extend(term.forms.iter().map(|(form, _)| form.as_str()));
            owners.extend(term.forms.iter().map(|&(_, share)| (place, share)));
        }
        let mut found: FxHashMap<NoteId, Vec<Occurrence>> = FxHashMap::default();
        view.keywords
            .positions(&forms, notes, |form, id, positions| {
                let (term, share) = owners[form];
                let occurrence = |&position: &u32| Occurrence {
                    position,
                    term,
                    share,
                };
                found
                    .entry(id)
                    .or_default()
                    .extend(positions.iter().map(occurrence));
            })?;
        let place = |note: &NoteMeta| {
            let mut occurrences = found.remove(&note.id).unwrap_or_default();
            // The sort is stable, so of several forms at one position the truest is kept.
            occurrences.sort_by_key(|it| it.position);
            occurrences.dedup_by_key(|it| (it.position, it.term));
            let placement = Placement {
                passages: self.passage_scores(note, &occurrences),
                paragraph: self.paragraph_share(note.id, &occurrences),
                pairs: self.pair_share(&occurrences),
            };
            (note.id, placement)
        };
        Ok(notes
            .iter()
            .filter_map(|&id| view.catalog.note(id))
            .map(place)
            .collect())
    }

    fn passage_scores(&self, note: &NoteMeta, mut rest: &[Occurrence]) -> Vec<f32> {
        let mut scores = Vec::with_capacity(note.passages.len());
        let mut counts = vec![0.0; self.terms.len()];
        let mut start = 0;
        for passage in &note.passages {
            let inside = rest
                .iter()
                .take_while(|it| it.position < passage.terms_end)
                .count();
            let length = (passage.terms_end - start) as f32 / self.mean_passage;
            let mut score = 0.0;
            for occurrence in &rest[..inside] {
                counts[occurrence.term] += occurrence.share;
            }
            for occurrence in &rest[..inside] {
                let count = std::mem::take(&mut counts[occurrence.term]);
                score += self.terms[occurrence.term].idf * saturated(count, length);
            }
            scores.push(score / self.total_idf);
            rest = &rest[inside..];
            start = passage.terms_end;
        }
        scores
    }

    fn paragraph_share(&self, note: NoteId, occurrences: &[Occurrence]) -> f32 {
        let in_names = self.terms.iter().map(|term| term.in_names(note));
        // For each term, how often the window has it and what it counts for there.
        let mut inside: Vec<(u32, f32)> = in_names
            .map(|share| (u32::from(share > 0.0), share))
            .collect();
        let mut sum = self.share(inside.iter().map(|(_, share)| *share)) * self.total_idf;
        let mut best = sum;
        let mut oldest = occurrences.iter().peekable();
        for newest in occurrences {
            while let Some(left) =
                oldest.next_if(|it| it.position + PARAGRAPH_WORDS <= newest.position)
            {
                let (count, share) = &mut inside[left.term];
                *count -= 1;
                if *count == 0 {
                    sum -= *share * self.terms[left.term].idf;
                }
            }
            let (count, share) = &mut inside[newest.term];
            if *count == 0 {
                *share = newest.share;
                sum += *share * self.terms[newest.term].idf;
            }
            *count += 1;
            best = best.max(sum);
        }
        best / self.total_idf
    }

    fn pair_share(&self, occurrences: &[Occurrence]) -> f32 {
        let mut follows = vec![false; self.terms.len()];
        for (at, first) in occurrences.iter().enumerate() {
            let near = occurrences[at + 1..].iter();
            for second in near.take_while(|it| it.position - first.position <= PAIR_DISTANCE) {
                follows[second.term] |= second.term == first.term + 1;
            }
        }
        let pairs = self.terms.windows(2).zip(follows.iter().skip(1));
        let found = pairs.filter(|(_, is_found)| **is_found);
        found
            .map(|(pair, _)| pair[0].idf.min(pair[1].idf))
            .sum::<f32>()
            / self.total_idf
    }
}
