//! Lets the best hits raise the notes that they lead to. [`notegraph_graph::expand`] weighs the steps,
//! and this tells it how notes and edges compare with the query.

use std::sync::Arc;

use notegraph_graph::EdgeKind;
use notegraph_graph::expand::{self, Boost, Offer, Role, SEEDS, Seed, WordingMatch};
use notegraph_indexer::{
    Neighbour, NoteId, NoteMeta, VisibleNote, Wording, cosine, map_in_parallel, normalise,
};
use rustc_hash::FxHashMap;

use super::fuse::{Ranked, Ranker, Step};
use crate::error::Result;
use crate::view::View;

/// How many notes are read ahead, and of how many of their edges the words are.
const LIKELY_SEEDS: usize = 2 * SEEDS;
const LIKELY_EDGES: usize = 40;
/// The least score by which the others are measured.
const MIN_UNIT: f32 = 1e-3;
/// Expansion counts in full when the first hit lacks this share of the query. When it has all the
/// words, the query most likely wants more like it and no second step, and only `MIN_NEED` counts.
const FULL_NEED_AT: f32 = 0.2;
const MIN_NEED: f32 = 0.15;
/// How close a raised note may come to the score of the hits that keep their places.
const CEILING: f32 = 0.99;
const MISSING_TERMS_GAIN: f32 = 1.55;
const NAMED_GAIN: f32 = 0.48;
/// The second note of a chain is looked for in the direction of what the first hit leaves open, and
/// in the first hit's own, since it is on a related subject.
const OPEN_DIRECTION: f32 = 0.5;
const FIRST_HIT_DIRECTION: f32 = 0.53;

/// A seed with its edges.
struct Expanded {
    note: NoteId,
    is_weak: bool,
    neighbours: Arc<Vec<Neighbour>>,
}

/// Reads the edges of the best hits `by_words`, which are likely seeds, for as long as the query's
/// vector is being made.
pub(super) fn read_edges_ahead(
    view: &View,
    by_words: &[(NoteId, f32)],
    is_time_up: impl Fn() -> bool,
) {
    let likely = by_words.iter().take(LIKELY_SEEDS);
    let likely = likely.take_while(|_| !is_time_up());
    // If a note does become a seed, a failure comes again and is reported then.
    let read = |&(id, _): &(NoteId, f32)| view.neighbours(view.visible(id)?).ok();
    for edges in likely.filter_map(read) {
        let strong = edges.iter().filter(|edge| edge.kind != EdgeKind::Phrase);
        for edge in strong.take(LIKELY_EDGES).take_while(|_| !is_time_up()) {
            edge.wording.terms();
        }
    }
}

impl Ranker<'_> {
    /// Orders `ranking` again, with the notes that its best hits lead to. The first hit keeps its
    /// place, as does any note whose name the query resembles.
    pub(super) fn expand(&self, ranking: &mut Vec<Ranked>) -> Result<()> {
        // The index may lag, and a hidden note must not lead anywhere.
        let visible = ranking
            .iter()
            .filter_map(|ranked| Some((ranked, self.view.visible(ranked.id)?)));
        let best: Vec<_> = visible.take(SEEDS).collect();
        let merits = best.iter().map(|(ranked, _)| ranked.merit());
        let unit = merits.fold(MIN_UNIT, f32::max);
        let expanded = map_in_parallel(best.into_iter().enumerate(), |(rank, (ranked, note))| {
            self.expand_seed(rank, ranked, note)
        });
        let (seeds, offers): (Vec<_>, Vec<_>) = expanded.into_iter().collect::<Result<_>>()?;
        let Some(first) = seeds.first().and_then(|it| self.view.catalog.note(it.note)) else {
            return Ok(());
        };

        let own_places: FxHashMap<NoteId, usize> =
            ranking.iter().map(|ranked| ranked.id).zip(0..).collect();
        let reached = offers.iter().flatten().map(|offer| offer.note);
        ranking.extend(self.score(reached.filter(|id| !own_places.contains_key(id)).collect())?);

        let remainder = Remainder::after(self, first)?;
        let scores: Vec<_> = ranking
            .iter()
            .map(|it| (it.id, it.merit() / unit))
            .collect();
        let missing_terms = expand::Query::missing_terms(self, first.id);
        let gain = |place: usize| {
            let ranked = &ranking[place];
            remainder.gain(self, ranked, missing_terms(ranked.id))
        };
        let boosts = expand::boosts(&scores, &offers, gain);
        for (ranked, boost) in ranking.iter_mut().zip(&boosts) {
            ranked.step = boost.step.map(|(seed, edge)| Step {
                seed: seeds[seed].note,
                edge: seeds[seed].neighbours[edge].clone(),
                weak: seeds[seed].is_weak,
            });
        }
        let scale = unit * remainder.need(self);
        self.raise(ranking, own_places[&first.id], &boosts, scale);
        // Only a note that rose came through the graph.
        for (place, ranked) in ranking.iter_mut().enumerate() {
            let stayed = own_places.get(&ranked.id).is_some_and(|&own| own <= place);
            ranked.step.take_if(|_| stayed);
        }
        Ok(())
    }

    fn expand_seed(
        &self,
        rank: usize,
        ranked: &Ranked,
        note: VisibleNote,
    ) -> Result<(Expanded, Vec<Offer>)> {
        let seed = Seed {
            note: note.id,
            rank,
            named: ranked.signals.named,
            role: self.role_of(&note),
        };
        let neighbours = self.view.neighbours(note)?;
        let offers = expand::offers(seed, &neighbours, self);
        let expanded = Expanded {
            note: note.id,
            is_weak: ranked.signals.is_weak(),
            neighbours,
        };
        Ok((expanded, offers))
    }

    /// Adds the `boosts` to the notes that follow the `first` hit and those named like the query.
    fn raise(&self, ranking: &mut [Ranked], first: usize, boosts: &[Boost], scale: f32) {
        let following = ranking[first + 1..].iter();
        let named = following.take_while(|ranked| ranked.signals.likeness > 0.0);
        let pinned = first + 1 + named.count();
        let ceiling = CEILING * ranking[pinned - 1].score;
        let others = &mut ranking[pinned..];
        for (ranked, boost) in others.iter_mut().zip(&boosts[pinned..]) {
            ranked.score += scale * (boost.gain + boost.lift);
        }
        self.order(others);
        let highest = others.first().map_or(0.0, |ranked| ranked.score);
        if highest > ceiling && ceiling > 0.0 {
            for ranked in others {
                ranked.score *= ceiling / highest;
            }
        }
    }

    fn role_of(&self, note: &NoteMeta) -> Role {
        if self.view.is_demoted(note) {
            Role::Demoted
        } else if self.view.config.is_daily(&note.path) {
            Role::Daily
        } else {
            Role::Ordinary
        }
    }
}

impl expand::Query<Arc<Wording>> for Ranker<'_> {
    fn role(&self, note: NoteId) -> Option<Role> {
        let note = self.view.catalog.note(note)?;
        self.allowed.contains(note.id).then(|| self.role_of(note))
    }

    fn match_wording(&self, wording: &Arc<Wording>) -> WordingMatch {
        let [label, sentence] = wording.terms();
        let terms = &self.terms.terms;
        let is_around = terms
            .iter()
            .map(|it| it.is_among(sentence) && !it.is_among(label));
        let is_asked = |hash: &&_| terms.iter().any(|term| term.is_among(&[**hash]));
        WordingMatch {
            around: self.terms.share(is_around.map(f32::from)),
            label_in_query: label.iter().filter(is_asked).count() as f32
                / label.len().max(1) as f32,
            is_long_label: label.len() > 1,
        }
    }

    fn missing_terms(&self, seed: NoteId) -> impl Fn(NoteId) -> f32 {
        let terms = self.terms.terms.iter();
        let missing: Vec<_> = terms.filter(|term| term.count(seed) == 0.0).collect();
        move |note| self.terms.score_of(&missing, self.view, note)
    }
}

/// The part of the query that the first hit leaves open.
struct Remainder {
    first: NoteId,
    /// The vault's mean, and the direction to look in from there.
    direction: Option<(Arc<Vec<f32>>, Vec<f32>)>,
}

impl Remainder {
    fn after(ranker: &Ranker, first: &NoteMeta) -> Result<Self> {
        let mut remainder = Self {
            first: first.id,
            direction: None,
        };
        if let Some(meaning) = &ranker.meaning
            && let Some(mean) = ranker.view.mean()?
            && let Some(hit) = meaning.vectors.direction(first, &mean)
        {
            let centred = meaning.vector.iter().zip(mean.iter());
            let mut open: Vec<f32> = centred.map(|(query, mean)| query - mean).collect();
            let along = cosine(&open, &hit);
            for (open, hit) in open.iter_mut().zip(&hit) {
                *open -= along * hit;
            }
            normalise(&mut open);
            let blend = |(open, hit)| OPEN_DIRECTION * open + FIRST_HIT_DIRECTION * hit;
            remainder.direction = Some((mean, open.into_iter().zip(hit).map(blend).collect()));
        }
        Ok(remainder)
    }

    /// How much the query needs a second note, from [`MIN_NEED`] to 1.
    fn need(&self, ranker: &Ranker) -> f32 {
        let terms = ranker.terms.terms.iter();
        let is_missing = terms.map(|term| f32::from(term.count(self.first) == 0.0));
        (ranker.terms.share(is_missing) / FULL_NEED_AT).clamp(MIN_NEED, 1.0)
    }

    /// What a note adds to the first hit, given its score for the terms that that lacks.
    fn gain(&self, ranker: &Ranker, ranked: &Ranked, missing_terms: f32) -> f32 {
        let note = ranker.view.catalog.note(ranked.id);
        let Some(note) = note.filter(|note| !ranker.view.is_demoted(note)) else {
            return 0.0;
        };
        let closeness = || {
            let (mean, direction) = self.direction.as_ref()?;
            let own = ranker.meaning.as_ref()?.vectors.direction(note, mean)?;
            Some(cosine(direction, &own))
        };
        MISSING_TERMS_GAIN * missing_terms
            + NAMED_GAIN * ranked.signals.named.sqrt()
            + closeness().unwrap_or(0.0)
    }
}
