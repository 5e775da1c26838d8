//! Seed and expand: the best hits of a search offer the notes that their edges lead to.
//!
//! Each step from a seed is described by [`StepFeatures`], whose weights the caller gives.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::features;
use crate::graph::EdgeKind;
use crate::select::keep_best;

/// How many hits are seeds.
pub const SEEDS: usize = 6;
/// How many notes each seed offers to have scored.
const OFFERS_PER_SEED: usize = 20;
/// Reading an edge's words takes time, so only this many of the best are read.
const EDGES_READ: usize = 100;

features! {
    /// What speaks for a step from a seed along an edge.
    StepFeatures {
        /// The logarithm of the seed's place.
        seed_rank,
        /// The logarithm of the seed's odds against the first hit.
        seed_gap,
        /// The root of the share of the query that names the seed.
        seed_named,
        /// The logarithm of the number of notes that the seed leads to.
        hub,
        /// Whether the seed is a daily note.
        from_daily,
        /// Whether the edge is a link, an embed or a relation.
        is_link,
        /// Whether it is a shared phrase.
        is_phrase,
        /// Whether the other note holds it.
        is_inward,
        /// Whether it is a mention in lower case.
        is_lower_case,
        /// The logarithm of the number of links and mentions between the two notes.
        ties,
        /// The logarithm of the number of notes that lead to the other note too.
        outward_sharing,
        /// The logarithm of the number of notes that lead to the seed too, or have the phrase.
        inward_sharing,
        /// The logarithm of the number of notes that the name could mean.
        ambiguity,
        /// See [`WordingMatch::asked`].
        asked,
        /// See [`WordingMatch::label_in_query`].
        label_in_query,
        /// See [`WordingMatch::is_long_label`].
        is_long_label,
        /// The other note's BM25 for the words of the query that the seed lacks.
        missing_words,
    }
}

/// An edge as seen from one of its notes. `W` holds the words that made it.
#[derive(Debug, Clone)]
pub struct Neighbour<W> {
    /// The id of the other note.
    pub note: u32,
    /// What made the edge.
    pub kind: EdgeKind,
    /// Whether the other note holds the link or the mention.
    pub inward: bool,
    /// How many notes share its target, name or phrase.
    pub sharing: usize,
    /// How many notes the name could mean.
    pub meanings: usize,
    /// Whether it is a mention in lower case, which may be only a word.
    pub is_lower_case: bool,
    /// Its relation, name or phrase, and the sentence around that.
    pub wording: W,
}

/// How the words of an edge compare with a query.
#[derive(Debug, Clone, Copy, Default)]
pub struct WordingMatch {
    /// Of the part of the query that is not the seed's name, the share that stands in the relation, or
    /// in the sentence outside the label: the "works" of "who works at Acme".
    pub asked: f32,
    /// The share of the label that stands in the query, which has then found that note already.
    pub label_in_query: f32,
    /// Whether the label has several words.
    pub is_long_label: bool,
}

/// What expansion needs to know about a query.
pub trait Query<W> {
    /// Whether a step may lead to the note.
    fn admits(&self, note: u32) -> bool;
    /// Tells how the words of an edge at `seed` compare with the query.
    fn match_wording(&self, seed: u32) -> impl Fn(&Neighbour<W>) -> WordingMatch;
    /// Tells how much of the query a note has, among the terms that `seed` lacks.
    fn missing_terms(&self, seed: u32) -> impl Fn(u32) -> f32;
}

/// One of the best hits.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seed {
    /// Its id.
    pub note: u32,
    /// Its place among the seeds, from 0.
    pub rank: usize,
    /// The logarithm of its odds against the first hit.
    pub gap: f32,
    /// The share of the query that is one of its names.
    pub named: f32,
    /// Whether it is a daily note, which links to much and is about little.
    pub is_daily: bool,
}

/// A step that a seed offers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offer {
    /// The note that it leads to.
    pub note: u32,
    /// Its position among the seed's neighbours.
    pub edge: usize,
    /// What speaks for it.
    pub features: StepFeatures,
}

/// How many links and mentions lead from a seed to a note, and back.
#[derive(Clone, Copy, Default)]
struct Ties {
    outward: u32,
    inward: u32,
}

/// The best step to each of the most promising neighbours of a seed, best first.
pub fn offers<W>(
    seed: Seed,
    neighbours: &[Neighbour<W>],
    query: &impl Query<W>,
    weights: &StepFeatures,
) -> Vec<Offer> {
    let ties = ties(neighbours);
    let outward = ties.values().filter(|ties| ties.outward > 0).count();
    let missing_terms = query.missing_terms(seed.note);
    let unread = |neighbour: &Neighbour<W>| StepFeatures {
        hub: (outward as f32).ln_1p(),
        missing_words: missing_terms(neighbour.note),
        ..edge_features(
            seed,
            neighbour,
            ties.get(&neighbour.note).copied().unwrap_or_default(),
        )
    };
    let mut steps: Vec<StepFeatures> = neighbours.iter().map(unread).collect();
    let mut best: Vec<_> = steps
        .iter()
        .map(|step| step.dot(weights))
        .enumerate()
        .collect();
    keep_best(&mut best, usize::MAX);
    let admitted = best
        .into_iter()
        .filter(|&(edge, _)| query.admits(neighbours[edge].note));

    let match_wording = query.match_wording(seed.note);
    let read = |(edge, _): (usize, f32)| {
        let wording = match_wording(&neighbours[edge]);
        let step = &mut steps[edge];
        step.asked = wording.asked;
        step.label_in_query = wording.label_in_query;
        step.is_long_label = f32::from(wording.is_long_label);
        (edge, step.dot(weights))
    };
    let mut best: Vec<_> = admitted.take(EDGES_READ).map(read).collect();
    keep_best(&mut best, usize::MAX);

    let mut reached = FxHashSet::default();
    let offer = |(edge, _): (usize, f32)| Offer {
        note: neighbours[edge].note,
        edge,
        features: steps[edge],
    };
    let offers = best.into_iter().map(offer);
    offers
        .filter(|offer| reached.insert(offer.note))
        .take(OFFERS_PER_SEED)
        .collect()
}

fn ties<W>(neighbours: &[Neighbour<W>]) -> FxHashMap<u32, Ties> {
    let mut ties: FxHashMap<u32, Ties> = FxHashMap::default();
    for edge in neighbours
        .iter()
        .filter(|edge| edge.kind != EdgeKind::Phrase)
    {
        let ties = ties.entry(edge.note).or_default();
        ties.inward += u32::from(edge.inward);
        ties.outward += u32::from(!edge.inward);
    }
    ties
}

/// The features that need neither the edge's words nor the other note's.
fn edge_features<W>(seed: Seed, edge: &Neighbour<W>, ties: Ties) -> StepFeatures {
    let is_phrase = edge.kind == EdgeKind::Phrase;
    let is_link = !is_phrase && edge.kind != EdgeKind::Mention;
    let sharing = (edge.sharing.max(1) as f32).ln();
    let shares_source = is_phrase || edge.inward;
    StepFeatures {
        seed_rank: (seed.rank as f32).ln_1p(),
        seed_gap: seed.gap,
        seed_named: seed.named.sqrt(),
        from_daily: f32::from(seed.is_daily),
        is_link: f32::from(is_link),
        is_phrase: f32::from(is_phrase),
        is_inward: f32::from(edge.inward),
        is_lower_case: f32::from(edge.is_lower_case),
        ties: ((ties.inward + ties.outward).max(1) as f32).ln(),
        outward_sharing: if shares_source { 0.0 } else { sharing },
        inward_sharing: if shares_source { sharing } else { 0.0 },
        ambiguity: (edge.meanings.max(1) as f32).ln(),
        ..StepFeatures::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A query that asks about the edges whose wording is `true`.
    struct Asking;

    impl Query<bool> for Asking {
        fn admits(&self, note: u32) -> bool {
            note != 13
        }

        fn match_wording(&self, _: u32) -> impl Fn(&Neighbour<bool>) -> WordingMatch {
            |edge| WordingMatch {
                asked: f32::from(edge.wording),
                ..WordingMatch::default()
            }
        }

        fn missing_terms(&self, _: u32) -> impl Fn(u32) -> f32 {
            |_| 0.0
        }
    }

    fn offered(edges: &[Neighbour<bool>]) -> Vec<Offer> {
        let weights = StepFeatures {
            is_phrase: -2.0,
            asked: 3.0,
            ..StepFeatures::default()
        };
        offers(Seed::default(), edges, &Asking, &weights)
    }

    fn edge_to(note: u32, kind: EdgeKind) -> Neighbour<bool> {
        Neighbour {
            note,
            kind,
            inward: false,
            sharing: 1,
            meanings: 1,
            is_lower_case: false,
            wording: false,
        }
    }

    #[test]
    fn of_several_edges_to_a_note_the_best_is_kept() {
        let mut edges = [edge_to(2, EdgeKind::Link), edge_to(2, EdgeKind::Phrase)];
        for link in [0, 1] {
            let taken: Vec<_> = offered(&edges).iter().map(|offer| offer.edge).collect();
            assert_eq!(taken, [link]);
            edges.reverse();
        }
    }

    #[test]
    fn words_can_put_a_poor_edge_before_many_better_ones() {
        let mut edges: Vec<_> = (2..60).map(|note| edge_to(note, EdgeKind::Link)).collect();
        edges.push(Neighbour {
            wording: true,
            ..edge_to(99, EdgeKind::Phrase)
        });
        let offered = offered(&edges);
        assert_eq!((offered[0].note, offered.len()), (99, OFFERS_PER_SEED));
        assert!(offered.iter().all(|offer| offer.note != 13));
    }
}
