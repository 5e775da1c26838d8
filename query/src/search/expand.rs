//! Seed and expand: the best hits raise the notes that they lead to.
//!
//! A question that spans notes is answered in part by its first hit. So the other notes are judged
//! by what they add to that hit, and by how plausibly a seed leads to them. All values are in units
//! of the first hit's score. The weights were fitted together on single-hop and multi-hop sets.

use std::sync::Arc;

use notegraph_indexer::{NoteId, NoteMeta, cosine, keep_best, normalise, words};
use rustc_hash::FxHashMap;

use super::fuse::{Ranked, Ranker};
use crate::edges::{ConnectionKind, Edge};
use crate::error::Result;

/// How many hits are seeds, how many notes each may raise, and how many it has scored for that.
const SEEDS: usize = 6;
const RAISED_PER_SEED: usize = 4;
const TRIED_PER_SEED: usize = 20;
/// How many hits are judged again without an edge.
const DEPTH: usize = 60;
/// A note that leads to more notes than this is a hub, whose edges count less.
const HUB_EDGES: f32 = 15.0;

/// How the graph reached a note.
#[derive(Clone)]
pub(crate) struct Step {
    pub seed: NoteId,
    pub edge: Edge,
    /// Whether the seed is a weak hit.
    pub weak: bool,
}

/// The steps that one seed offers, each with what it is worth to a note with no score of its own.
type Offers = Vec<(Step, f32)>;

impl Ranker<'_> {
    /// Orders `ranking` again, with the notes that its best hits lead to. The first hit keeps its
    /// place, as does any note whose name the query resembles.
    pub(super) fn expand(&self, ranking: &mut Vec<Ranked>) -> Result<()> {
        // The index may lag, and a hidden note must not lead anywhere.
        let visible = ranking
            .iter()
            .filter_map(|ranked| Some((ranked, self.view.visible(ranked.id)?)));
        let seeds: Vec<(&Ranked, &NoteMeta)> = visible.take(SEEDS).collect();
        let Some(&(_, first)) = seeds.first() else {
            return Ok(());
        };
        let unit = seeds
            .iter()
            .map(|(seed, _)| seed.merit())
            .fold(1e-3, f32::max);
        let offers: Vec<Offers> = seeds
            .iter()
            .enumerate()
            .map(|(place, (seed, note))| self.offers(place, seed, note))
            .collect::<Result<_>>()?;

        let own_places: FxHashMap<NoteId, usize> =
            ranking.iter().map(|ranked| ranked.id).zip(0..).collect();
        let reached = offers.iter().flatten().map(|(step, _)| step.edge.other);
        ranking.extend(self.score(reached.filter(|id| !own_places.contains_key(id)).collect())?);
        let places: FxHashMap<NoteId, usize> =
            ranking.iter().map(|ranked| ranked.id).zip(0..).collect();

        let rest = Rest::after(self, first)?;
        let adds = |ranked: &Ranked| rest.added_by(self, ranked);
        let mut gains: Vec<f32> = ranking.iter().take(DEPTH).map(adds).collect();
        gains.resize(ranking.len(), 0.0);
        let mut lifts = vec![0.0; ranking.len()];
        for offers in offers {
            let mut best = Vec::new();
            for (offer, (step, worth)) in offers.iter().enumerate() {
                let Some(&at) = places.get(&step.edge.other) else {
                    continue;
                };
                if at >= DEPTH {
                    gains[at] = adds(&ranking[at]);
                }
                let own = ranking[at].merit() / unit;
                if lift(*worth, own) > 0.0 {
                    best.push(((at, offer), own + gains[at] + lift(*worth, own)));
                }
            }
            keep_best(&mut best, RAISED_PER_SEED);
            for ((at, offer), _) in best {
                let lift = lift(offers[offer].1, ranking[at].merit() / unit);
                if lift > lifts[at] {
                    (lifts[at], ranking[at].step) = (lift, Some(offers[offer].0.clone()));
                }
            }
        }

        // When the first hit has all the words, the query most likely wants more like it and no second step.
        let need = (self.terms.share(rest.lacking.iter().copied()) / 0.2).clamp(0.15, 1.0);
        let pinned = own_places[&first.id] + 1;
        let pinned = pinned
            + ranking[pinned..]
                .iter()
                .take_while(|ranked| ranked.signals.likeness > 0.0)
                .count();
        let ceiling = 0.99 * ranking[pinned - 1].score;
        let others = &mut ranking[pinned..];
        for (ranked, (gain, lift)) in others.iter_mut().zip(gains.iter().zip(&lifts).skip(pinned)) {
            ranked.score += unit * need * (gain + lift);
        }
        self.order(others);
        let highest = others.first().map_or(0.0, |ranked| ranked.score);
        if highest > ceiling && ceiling > 0.0 {
            others
                .iter_mut()
                .for_each(|ranked| ranked.score *= ceiling / highest);
        }
        // Only a note that rose came through the graph.
        for (place, ranked) in ranking.iter_mut().enumerate() {
            ranked
                .step
                .take_if(|_| own_places.get(&ranked.id).is_some_and(|&own| own <= place));
        }
        Ok(())
    }

    /// The most promising step to each neighbour of the seed at `place` in the ranking.
    fn offers(&self, place: usize, seed: &Ranked, note: &NoteMeta) -> Result<Offers> {
        let edges = self.view.edges(note)?;
        let lacking = self.lacking(seed.id);
        let outward = edges
            .iter()
            .filter(|edge| !edge.inward && edge.kind != ConnectionKind::Phrase)
            .count();
        let hub = (outward as f32 / HUB_EDGES).max(1.0).ln();
        let from_seed = 0.84 - 0.15 * (place as f32).ln_1p() + 0.21 * seed.signals.named.sqrt()
            - 0.28 * hub
            - self.routine(note);
        let mut best: FxHashMap<NoteId, (usize, f32)> = FxHashMap::default();
        // The edges of one phrase stand together and share their sentence.
        let mut wording = (None, 0.0);
        for (at, edge) in edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| self.allowed.contains(edge.other))
        {
            let Some(other) = self.view.snapshot.note(edge.other) else {
                continue;
            };
            if wording.0 != Some(edge.label.as_ptr()) {
                wording = (Some(edge.label.as_ptr()), self.wording(edge));
            }
            let worth =
                from_seed + strength(edge) + wording.1 + 0.69 * self.fills(&lacking, edge.other);
            if best.get(&edge.other).map_or(0.0, |(_, worth)| *worth) < worth {
                best.insert(edge.other, (at, worth - self.routine(other)));
            }
        }
        let mut best: Vec<_> = best.into_values().collect();
        keep_best(&mut best, TRIED_PER_SEED);
        let step = |at: usize| Step {
            seed: seed.id,
            edge: edges[at].clone(),
            weak: seed.signals.is_weak(),
        };
        Ok(best
            .into_iter()
            .map(|(at, worth)| (step(at), worth))
            .collect())
    }

    /// What an edge loses at a daily note or a template, which link to much and are about little.
    fn routine(&self, note: &NoteMeta) -> f32 {
        if self.view.is_demoted(note) {
            1.0
        } else {
            0.3 * f32::from(self.view.config.is_daily(&note.path))
        }
    }

    /// An edge is the one asked about if its sentence has the query's words. If its own name has
    /// them, the query has found that note already.
    fn wording(&self, edge: &Edge) -> f32 {
        let positions = |text: &str| {
            words(text)
                .iter()
                .map(|word| self.terms.position_of(&word.term))
                .collect::<Vec<_>>()
        };
        let (name, sentence) = (positions(&edge.label), positions(&edge.sentence));
        let around =
            self.terms
                .share((0..).map(|at| {
                    f32::from(sentence.contains(&Some(at)) && !name.contains(&Some(at)))
                }));
        let asked = name.iter().flatten().count() as f32 / name.len().max(1) as f32;
        0.3 * around - 0.27 * asked + 0.08 * f32::from(name.len() > 1)
    }

    /// For each term of the query, 1 if the note's text lacks it.
    fn lacking(&self, id: NoteId) -> Vec<f32> {
        self.terms
            .terms
            .iter()
            .map(|term| f32::from(term.count(id) == 0.0))
            .collect()
    }

    /// The note's BM25 on the `lacking` terms.
    fn fills(&self, lacking: &[f32], id: NoteId) -> f32 {
        self.terms.share(
            self.terms
                .earned(self.view, id)
                .zip(lacking)
                .map(|(earned, lacks)| earned * lacks),
        )
    }
}

/// How far a step raises a note. One that was found anyway has less to gain.
fn lift(worth: f32, own: f32) -> f32 {
    worth - 0.63 * own
}

/// What an edge is worth whatever the query, against a link that no other note makes.
fn strength(edge: &Edge) -> f32 {
    let is_phrase = edge.kind == ConnectionKind::Phrase;
    let sharing = if is_phrase || edge.inward {
        0.085
    } else {
        0.055
    } * (edge.sharing.max(1) as f32).ln();
    // A name in lower case may be only a word.
    let is_word = edge.kind == ConnectionKind::Mention
        && !edge.inward
        && !edge.label.contains(char::is_uppercase)
        && edge.label.contains(char::is_lowercase);
    -sharing
        - 0.125 * (edge.meanings.max(1) as f32).ln()
        - 0.27 * f32::from(is_phrase)
        - 0.18 * f32::from(is_word)
}

/// The part of the query that the first hit leaves open.
struct Rest {
    lacking: Vec<f32>,
    /// The vault's mean, and the direction to look in: the query's without the first hit's, and the
    /// first hit's own, since the second note of a chain is on a related subject.
    direction: Option<(Arc<Vec<f32>>, Vec<f32>)>,
}

impl Rest {
    fn after(ranker: &Ranker, first: &NoteMeta) -> Result<Self> {
        let mean = if ranker.meaning.is_some() {
            ranker.view.mean()?
        } else {
            None
        };
        let direction = ranker
            .meaning
            .as_ref()
            .zip(mean)
            .and_then(|(meaning, mean)| {
                let hit = meaning.vectors.direction(first, &mean)?;
                let mut open: Vec<f32> = meaning
                    .vector
                    .iter()
                    .zip(mean.iter())
                    .map(|(query, mean)| query - mean)
                    .collect();
                let along = cosine(&open, &hit);
                open.iter_mut()
                    .zip(&hit)
                    .for_each(|(open, hit)| *open -= along * hit);
                normalise(&mut open);
                Some((
                    mean,
                    open.iter()
                        .zip(&hit)
                        .map(|(open, hit)| 0.5 * open + 0.53 * hit)
                        .collect(),
                ))
            });
        Ok(Self {
            lacking: ranker.lacking(first.id),
            direction,
        })
    }

    fn added_by(&self, ranker: &Ranker, ranked: &Ranked) -> f32 {
        let Some(note) = ranker
            .view
            .snapshot
            .note(ranked.id)
            .filter(|note| !ranker.view.is_demoted(note))
        else {
            return 0.0;
        };
        let meaning = self
            .direction
            .as_ref()
            .zip(ranker.meaning.as_ref())
            .and_then(|((mean, direction), meaning)| {
                Some(cosine(direction, &meaning.vectors.direction(note, mean)?))
            });
        1.55 * ranker.fills(&self.lacking, ranked.id)
            + 0.48 * ranked.signals.named.sqrt()
            + meaning.unwrap_or(0.0)
    }
}
