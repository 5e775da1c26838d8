//! Seed and expand: the best hits of a search raise the notes that they lead to.
//!
//! A question that spans notes is answered in part by its first hit. So the other notes are judged
//! by what they add to that hit, and by how plausibly a seed leads to them. All values are in units
//! of the best seed's score. The weights were fitted together on single-hop and multi-hop sets.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::EdgeKind;
use crate::select::keep_best;

/// How many hits are seeds.
pub const SEEDS: usize = 6;
/// How many notes each seed offers to have scored, and how many of them it may raise.
const OFFERS_PER_SEED: usize = 20;
const RAISED_PER_SEED: usize = 4;
/// How many hits are judged again though no edge leads to them.
const DEPTH: usize = 60;
/// A note that leads to more notes than this is a hub, whose edges count less.
const HUB_EDGES: f32 = 15.0;

/// What a step from the first seed is worth before anything else is known of it.
const STEP: f32 = 0.84;
const SEED_RANK_PENALTY: f32 = 0.15;
const SEED_NAMED_BONUS: f32 = 0.21;
const HUB_PENALTY: f32 = 0.28;
const DAILY_PENALTY: f32 = 0.3;
const DEMOTED_PENALTY: f32 = 1.0;
const OUTWARD_SHARING_PENALTY: f32 = 0.055;
const INWARD_SHARING_PENALTY: f32 = 0.085;
const AMBIGUITY_PENALTY: f32 = 0.125;
const PHRASE_PENALTY: f32 = 0.27;
const COMMON_WORD_PENALTY: f32 = 0.18;
const SENTENCE_BONUS: f32 = 0.3;
const LABEL_IN_QUERY_PENALTY: f32 = 0.27;
const LONG_LABEL_BONUS: f32 = 0.08;
const MAX_WORDING_WORTH: f32 = SENTENCE_BONUS + LONG_LABEL_BONUS;
const MISSING_TERMS_BONUS: f32 = 0.69;
/// A note that was found anyway has less to gain from a step.
const OWN_SCORE_DISCOUNT: f32 = 0.63;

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

/// What kind of note an edge starts or ends at. Daily notes and templates link to much and are about little.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Any other note.
    Ordinary,
    /// A daily note.
    Daily,
    /// A template, or a note that the vault ranks lower.
    Demoted,
}

/// How the words of an edge compare with a query.
#[derive(Debug, Clone, Copy, Default)]
pub struct WordingMatch {
    /// The share of the query that stands in the sentence, outside the label. Such an edge is the one asked about.
    pub around: f32,
    /// The share of the label that stands in the query, which has then found that note already.
    pub label_in_query: f32,
    /// Whether the label has several words.
    pub is_long_label: bool,
}

/// What expansion needs to know about a query.
pub trait Query<W> {
    /// The note's role, or `None` if it may not be a hit.
    fn role(&self, note: u32) -> Option<Role>;
    /// How an edge's words compare with the query.
    fn match_wording(&self, wording: &W) -> WordingMatch;
    /// Tells how much of the query a note has, among the terms that `seed` lacks.
    fn missing_terms(&self, seed: u32) -> impl Fn(u32) -> f32;
}

/// One of the best hits.
#[derive(Debug, Clone, Copy)]
pub struct Seed {
    /// Its id.
    pub note: u32,
    /// Its place among the seeds, from 0.
    pub rank: usize,
    /// The share of the query that is one of its names.
    pub named: f32,
    /// What kind of note it is.
    pub role: Role,
}

/// A step that a seed offers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offer {
    /// The note that it leads to.
    pub note: u32,
    /// Its position among the seed's neighbours.
    pub edge: usize,
    /// What it is worth to a note with no score of its own.
    pub worth: f32,
}

/// How far expansion raises one note.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Boost {
    /// What the note adds to the first hit.
    pub gain: f32,
    /// What the best step to it adds.
    pub lift: f32,
    /// That step: the position of its seed, and of the edge among the seed's neighbours.
    pub step: Option<(usize, usize)>,
}

/// The best step to each of the most promising neighbours of a seed, best first.
pub fn offers<W>(seed: Seed, neighbours: &[Neighbour<W>], query: &impl Query<W>) -> Vec<Offer> {
    let from_seed = seed_worth(seed, neighbours);
    let missing_terms = query.missing_terms(seed.note);
    let worth_unread = |neighbour: &Neighbour<W>| {
        from_seed + edge_worth(neighbour) + MISSING_TERMS_BONUS * missing_terms(neighbour.note)
    };
    let mut edges: Vec<_> = neighbours.iter().map(worth_unread).enumerate().collect();
    keep_best(&mut edges, usize::MAX);

    // Reading an edge's words takes time, so it ends when no words could make up the difference.
    let mut best: Vec<(usize, f32)> = Vec::new();
    for batch in edges.chunks(OFFERS_PER_SEED) {
        let bar = best.get(OFFERS_PER_SEED - 1).map_or(0.0, |it| it.1);
        let is_hopeful = |(_, worth): &&(usize, f32)| worth + MAX_WORDING_WORTH >= bar;
        if !is_hopeful(&&batch[0]) {
            break;
        }
        for &(edge, worth) in batch.iter().take_while(is_hopeful) {
            let neighbour = &neighbours[edge];
            let worth = worth + wording_worth(query.match_wording(&neighbour.wording));
            if worth >= bar
                && let Some(role) = query.role(neighbour.note)
            {
                best.push((edge, worth - role_penalty(role)));
            }
        }
        keep_best(&mut best, usize::MAX);
        let mut reached = FxHashSet::default();
        best.retain(|&(edge, worth)| worth > 0.0 && reached.insert(neighbours[edge].note));
        best.truncate(OFFERS_PER_SEED);
    }
    let offer = |(edge, worth): (usize, f32)| Offer {
        note: neighbours[edge].note,
        edge,
        worth,
    };
    best.into_iter().map(offer).collect()
}

/// How far each note of a ranking rises.
///
/// `ranking` holds each note's id and its own score. `offers` holds those of each seed, and `gain`
/// tells what the note at a place in the ranking adds to the first hit.
pub fn boosts(
    ranking: &[(u32, f32)],
    offers: &[Vec<Offer>],
    gain: impl Fn(usize) -> f32,
) -> Vec<Boost> {
    let ids = ranking.iter().map(|(note, _)| *note);
    let places: FxHashMap<u32, usize> = ids.zip(0..).collect();
    let mut gains: Vec<Option<f32>> = (0..ranking.len())
        .map(|place| (place < DEPTH).then(|| gain(place)))
        .collect();
    let mut boosts = vec![Boost::default(); ranking.len()];
    let lift = |place: usize, offer: &Offer| offer.worth - OWN_SCORE_DISCOUNT * ranking[place].1;
    for (seed, offers) in offers.iter().enumerate() {
        let mut raised = Vec::new();
        for (number, offer) in offers.iter().enumerate() {
            let Some(&place) = places.get(&offer.note) else {
                continue;
            };
            let gain = *gains[place].get_or_insert_with(|| gain(place));
            let lift = lift(place, offer);
            if lift > 0.0 {
                raised.push(((place, number), ranking[place].1 + gain + lift));
            }
        }
        keep_best(&mut raised, RAISED_PER_SEED);
        for ((place, number), _) in raised {
            let offer = &offers[number];
            if lift(place, offer) > boosts[place].lift {
                boosts[place].lift = lift(place, offer);
                boosts[place].step = Some((seed, offer.edge));
            }
        }
    }
    for (boost, gain) in boosts.iter_mut().zip(gains) {
        boost.gain = gain.unwrap_or(0.0);
    }
    boosts
}

fn seed_worth<W>(seed: Seed, neighbours: &[Neighbour<W>]) -> f32 {
    let leads_out = |edge: &&Neighbour<W>| !edge.inward && edge.kind != EdgeKind::Phrase;
    let outward = neighbours.iter().filter(leads_out).count();
    let hub = (outward as f32 / HUB_EDGES).max(1.0).ln();
    STEP - SEED_RANK_PENALTY * (seed.rank as f32).ln_1p() + SEED_NAMED_BONUS * seed.named.sqrt()
        - HUB_PENALTY * hub
        - role_penalty(seed.role)
}

/// What an edge is worth whatever the query, against a link that no other note makes.
fn edge_worth<W>(edge: &Neighbour<W>) -> f32 {
    let is_phrase = edge.kind == EdgeKind::Phrase;
    let sharing_penalty = match is_phrase || edge.inward {
        true => INWARD_SHARING_PENALTY,
        false => OUTWARD_SHARING_PENALTY,
    };
    -sharing_penalty * (edge.sharing.max(1) as f32).ln()
        - AMBIGUITY_PENALTY * (edge.meanings.max(1) as f32).ln()
        - PHRASE_PENALTY * f32::from(is_phrase)
        - COMMON_WORD_PENALTY * f32::from(edge.is_lower_case)
}

fn wording_worth(wording: WordingMatch) -> f32 {
    SENTENCE_BONUS * wording.around - LABEL_IN_QUERY_PENALTY * wording.label_in_query
        + LONG_LABEL_BONUS * f32::from(wording.is_long_label)
}

fn role_penalty(role: Role) -> f32 {
    match role {
        Role::Ordinary => 0.0,
        Role::Daily => DAILY_PENALTY,
        Role::Demoted => DEMOTED_PENALTY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A query to which every note has this role and no words matter.
    struct Plain(Role);

    impl Query<()> for Plain {
        fn role(&self, _: u32) -> Option<Role> {
            Some(self.0)
        }

        fn match_wording(&self, (): &()) -> WordingMatch {
            WordingMatch::default()
        }

        fn missing_terms(&self, _: u32) -> impl Fn(u32) -> f32 {
            |_| 0.0
        }
    }

    const SEED: Seed = Seed {
        note: 1,
        rank: 0,
        named: 0.0,
        role: Role::Ordinary,
    };

    fn edge_to(note: u32, kind: EdgeKind) -> Neighbour<()> {
        Neighbour {
            note,
            kind,
            inward: false,
            sharing: 1,
            meanings: 1,
            is_lower_case: false,
            wording: (),
        }
    }

    #[test]
    fn of_several_edges_to_a_note_the_best_is_kept() {
        for role in [Role::Ordinary, Role::Daily] {
            let mut edges = [edge_to(2, EdgeKind::Link), edge_to(2, EdgeKind::Phrase)];
            for link in [0, 1] {
                let offered = offers(SEED, &edges, &Plain(role));
                let edges_taken: Vec<_> = offered.iter().map(|offer| offer.edge).collect();
                assert_eq!(edges_taken, [link], "{role:?}");
                edges.reverse();
            }
        }
    }

    #[test]
    fn words_can_put_a_poor_edge_before_many_better_ones() {
        struct Asked;
        impl Query<bool> for Asked {
            fn role(&self, _: u32) -> Option<Role> {
                Some(Role::Ordinary)
            }

            fn match_wording(&self, &is_asked_about: &bool) -> WordingMatch {
                WordingMatch {
                    around: f32::from(is_asked_about),
                    ..WordingMatch::default()
                }
            }

            fn missing_terms(&self, _: u32) -> impl Fn(u32) -> f32 {
                |_| 0.0
            }
        }
        let edge = |note| Neighbour {
            note,
            kind: EdgeKind::Link,
            inward: true,
            sharing: if note == 99 { 20 } else { 1 },
            meanings: 1,
            is_lower_case: false,
            wording: note == 99,
        };
        let offered = offers(SEED, &Vec::from_iter((2..100).map(edge)), &Asked);
        assert_eq!((offered[0].note, offered.len()), (99, OFFERS_PER_SEED));
    }

    #[test]
    fn a_seed_raises_only_its_few_best_neighbours() {
        let edges: Vec<_> = (2..12).map(|note| edge_to(note, EdgeKind::Link)).collect();
        let ranking: Vec<_> = (1..12).map(|note| (note, 1.0 / note as f32)).collect();
        let boosts = boosts(
            &ranking,
            &[offers(SEED, &edges, &Plain(Role::Ordinary))],
            |_| 0.0,
        );
        let raised: Vec<_> = boosts.iter().filter_map(|boost| boost.step).collect();
        assert_eq!(raised, [(0, 0), (0, 1), (0, 2), (0, 3)]);
    }
}
