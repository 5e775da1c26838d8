//! Matches a word of the question to one of the vault's own by the embedding model.

use notegraph_indexer::cosine;

use super::question::{Place, Question};
use crate::view::View;

/// Where 0 is unrelated and 1 the same. Translations mostly lie above it, and neighbours such as
/// "publisher" and "author" below.
const LEAST_LIKENESS: f32 = 0.73;
/// How much better than the next the best must be.
const LEAST_LEAD: f32 = 0.1;
/// The most labels that are embedded for one question.
pub(super) const MAX_LABELS: usize = 32;

/// The first unknown word of `question` that means the same as one of `labels`, and the index of that label.
/// The labels may go to a model elsewhere, so they must come from visible notes.
pub(super) fn alike(view: &View, question: &Question, labels: &[&str]) -> Option<(Place, usize)> {
    let mut unknown = question.left_over();
    unknown.retain(|place| question.meanings_at(place).next().is_none());
    // With more, no plan would account for the rest.
    if !(1..=2).contains(&unknown.len()) || !(1..=MAX_LABELS).contains(&labels.len()) {
        return None;
    }
    let embedder = view.engine.index().models().embedder(false).ok()?;
    let words: Vec<&str> = unknown.iter().map(|place| question.at(place)).collect();
    let vectors = embedder
        .embed_passages(&[&words, labels].concat())
        .ok()?
        .vectors;
    let (asked, known) = vectors.split_at(words.len());
    let unrelated = embedder.info().unrelated;
    unknown.into_iter().zip(asked).find_map(|(place, word)| {
        let likeness = |label: &Vec<f32>| (cosine(word, label) - unrelated) / (1.0 - unrelated);
        let mut ranked: Vec<(usize, f32)> = known.iter().map(likeness).enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (label, best) = ranked[0];
        let next = ranked.get(1).map_or(0.0, |(_, next)| *next);
        (best >= LEAST_LIKENESS && best - next >= LEAST_LEAD).then_some((place, label))
    })
}
