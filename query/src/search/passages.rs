//! From a ranked note to its best passage, and to a hit.

use notegraph_indexer::{Body, NoteId, Passage};

use super::fuse::{Ranked, Ranker};
use super::{Hit, SearchRequest, Via, snippet};
use crate::engine::Engine;
use crate::error::Result;

/// A passage of a note against a query.
#[derive(Debug, Clone)]
pub struct ScoredPassage {
    /// Where it stands.
    pub passage: Passage,
    /// Its text as written.
    pub text: String,
    /// Words and meaning together, about 0 to 1. Comparable between notes for one query.
    pub score: f32,
    /// Its BM25 as a share of the most that the query allows.
    pub words: f32,
    /// Its closeness in meaning, 0 for unrelated text and 1 for the query itself. Absent with no vector.
    pub meaning: Option<f32>,
}

impl Engine {
    /// For each of `paths`, the note's passages in order, scored against `query`. A note that is
    /// missing or hidden has none.
    pub fn passages_for(&self, query: &str, paths: &[&str]) -> Result<Vec<Vec<ScoredPassage>>> {
        let view = self.view()?;
        let ranker = Ranker::new(&view, &SearchRequest::new(query))?;
        ranker.fetch(&Vec::from_iter(
            paths
                .iter()
                .filter_map(|path| Some(view.snapshot.note_at(path)?.id)),
        ))?;
        let score = |path: &&str| {
            let Some(note) = view
                .snapshot
                .note_at(path)
                .and_then(|note| view.visible(note.id))
            else {
                return Ok(Vec::new());
            };
            let Body { text, passages } = view.body(note.id)?;
            let scored = passages
                .into_iter()
                .zip(ranker.passage_scores(note.id)?)
                .map(|(passage, (words, meaning))| ScoredPassage {
                    text: text[passage.range.clone()].to_owned(),
                    passage,
                    score: blend(words, meaning),
                    words,
                    meaning,
                });
            Ok(scored.collect())
        };
        paths.iter().map(score).collect()
    }
}

fn blend(words: f32, meaning: Option<f32>) -> f32 {
    meaning.map_or(words, |meaning| (words + meaning) / 2.0)
}

impl Ranker<'_> {
    /// The words and the meaning of each passage of a note.
    fn passage_scores(&self, id: NoteId) -> Result<Vec<(f32, Option<f32>)>> {
        let words = self
            .terms
            .passage_scores(self.view, [id].into_iter())?
            .remove(&id)
            .unwrap_or_default();
        let meanings = self
            .meaning
            .as_ref()
            .zip(self.view.snapshot.note(id))
            .map(|(meaning, note)| meaning.passages(note));
        Ok(words
            .into_iter()
            .zip(
                meanings
                    .into_iter()
                    .flatten()
                    .chain(std::iter::repeat(None)),
            )
            .collect())
    }

    pub(super) fn best_passage(&self, id: NoteId) -> Result<(Body, Passage)> {
        let body = self.view.body(id)?;
        let scores = if body.passages.len() > 1 {
            self.passage_scores(id)?
        } else {
            Vec::new()
        };
        // Reversed, so that the first of equals wins.
        let scored = scores
            .into_iter()
            .map(|(words, meaning)| blend(words, meaning))
            .enumerate()
            .rev();
        let best = scored
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(at, _)| at);
        let passage = body
            .passages
            .get(best)
            .or(body.passages.first())
            .cloned()
            .unwrap_or_default();
        Ok((body, passage))
    }

    pub fn hit(&self, ranked: &Ranked) -> Result<Hit> {
        let note = |id| {
            self.view
                .snapshot
                .note(id)
                .expect("ranked from this snapshot")
        };
        let (body, passage) = self.best_passage(ranked.id)?;
        let mut hit = snippet::hit(note(ranked.id), &body.text, passage, &self.terms);
        hit.score = ranked.score;
        hit.weak = ranked.signals.is_weak() && ranked.step.as_ref().is_none_or(|step| step.weak);
        if let Some(step) = &ranked.step {
            hit.via = Some(Via {
                seed: note(step.seed).path.clone(),
                edge: step.edge.kind,
                inward: step.edge.inward,
                label: step.edge.label.to_string(),
                sentence: self.view.sentence_of(&step.edge)?,
            });
        }
        Ok(hit)
    }
}
