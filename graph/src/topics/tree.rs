//! Splits a vault level by level, and describes each part.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{Label, Scope, key_terms, label};
use super::memory::Recall;
use super::network::{Network, top};
use super::{Bridge, Corpus, Memory, Nearest, Topic, Topics, partition, ties};

const LEVELS: usize = 3;
/// A topic of fewer notes can be read as it is, and gets no subtopics.
const DIVISIBLE: usize = 20;
const CENTRAL_NOTES: usize = 5;
const BRIDGES: usize = 3;

/// Finds the topics of `corpus`, and returns them with the memory to pass next time.
///
/// `nearest` has an entry for each note.
pub fn find(corpus: &Corpus, nearest: &[Nearest], memory: &Memory) -> (Topics, Memory) {
    let notes: Vec<u32> = (0..corpus.notes.len() as u32).collect();
    let known = corpus
        .notes
        .iter()
        .zip(nearest)
        .map(|(note, nearest)| (note.key, nearest.is_some()));
    let mut recall = Recall::new(memory, known);
    let (network, earlier) = (ties::network(corpus, nearest), recall.start(&notes, 0));
    let groups = partition::split_vault(&network, &mut recall.resolution, &earlier);
    let mut parts = grow(&network, &notes, &groups, 0, &recall);
    number(&mut parts, 0, &mut recall);

    let mut sorted = vec![false; notes.len()];
    parts
        .iter()
        .flat_map(|part| &part.notes)
        .for_each(|&note| sorted[note as usize] = true);
    let unsorted = corpus
        .notes
        .iter()
        .zip(sorted)
        .filter(|(_, sorted)| !sorted)
        .map(|(note, _)| note.path.clone());
    (
        Topics {
            topics: describe(corpus, &notes, &parts, &[]),
            unsorted: unsorted.collect(),
        },
        recall.finish(),
    )
}

/// A topic before it has words.
struct Part {
    id: u32,
    /// In ascending order.
    notes: Vec<u32>,
    /// For each of `notes`, how tied it is to the others.
    centrality: Vec<f32>,
    /// The position of a sibling, and the two notes of the strongest tie to it.
    bridges: Vec<(usize, u32, u32)>,
    parts: Vec<Part>,
}

/// The parts that `groups` make of `network`, whose nodes stand for `notes`, each divided further.
fn grow(
    network: &Network,
    notes: &[u32],
    groups: &[Vec<u32>],
    level: usize,
    recall: &Recall,
) -> Vec<Part> {
    let mut group_of = vec![None; notes.len()];
    for (group, nodes) in groups.iter().enumerate() {
        nodes
            .iter()
            .for_each(|&node| group_of[node as usize] = Some(group));
    }
    let part = |nodes: &Vec<u32>| {
        let inner = network.among(nodes);
        let members: Vec<_> = nodes.iter().map(|&node| notes[node as usize]).collect();
        // Ties inside, times their share of all the note's ties: a hub of the whole vault is no topic's centre.
        let centrality = nodes.iter().enumerate().map(|(at, &node)| {
            (inner.strength(at).powi(2) / network.strength(node as usize).max(f64::MIN_POSITIVE))
                as f32
        });
        let divisible = nodes.len() >= DIVISIBLE && level + 1 < LEVELS;
        let inner_groups =
            divisible.then(|| partition::split(&inner, &recall.start(&members, level + 1)));
        let inner_groups = inner_groups
            .filter(|groups| groups.len() > 1)
            .unwrap_or_default();
        let bridges = bridges(network, nodes, &group_of)
            .map(|(group, from, to)| (group, notes[from], notes[to]));
        Part {
            id: 0,
            centrality: centrality.collect(),
            bridges: bridges.collect(),
            parts: grow(&inner, &members, &inner_groups, level + 1, recall),
            notes: members,
        }
    };
    groups.par_iter().map(part).collect()
}

/// The other groups that `nodes` are most tied to, each with the ends of the strongest tie.
fn bridges(
    network: &Network,
    nodes: &[u32],
    group_of: &[Option<usize>],
) -> impl Iterator<Item = (usize, usize, usize)> {
    let mut by_group: FxHashMap<usize, (f64, (f64, usize, usize))> = FxHashMap::default();
    for from in nodes.iter().map(|&node| node as usize) {
        for (to, weight) in network.edges(from) {
            let Some(group) = group_of[to].filter(|_| group_of[to] != group_of[from]) else {
                continue;
            };
            let (sum, strongest) = by_group.entry(group).or_default();
            *sum += weight;
            if weight > strongest.0 {
                *strongest = (weight, from, to);
            }
        }
    }
    let best = top(
        by_group
            .iter()
            .map(|(&group, &(sum, _))| (group, sum as f32))
            .collect(),
        BRIDGES,
    );
    best.into_iter().map(move |(group, _)| {
        let (_, (_, from, to)) = by_group[&group];
        (group, from, to)
    })
}

fn number(parts: &mut [Part], level: usize, recall: &mut Recall) {
    let groups: Vec<_> = parts.iter().map(|part| &part.notes[..]).collect();
    let ids = recall.assign(&groups, level);
    for (part, id) in parts.iter_mut().zip(ids) {
        part.id = id;
        number(&mut part.parts, level + 1, recall);
    }
}

/// Puts words to the `parts` of `notes`. `above` holds the terms of the labels over them.
fn describe(corpus: &Corpus, notes: &[u32], parts: &[Part], above: &[String]) -> Vec<Topic> {
    if parts.is_empty() {
        return Vec::new();
    }
    let ranked: Vec<_> = parts
        .iter()
        .map(|part| by_centrality(corpus, part))
        .collect();
    let candidates: Vec<_> = {
        let scope = Scope::new(corpus, notes);
        ranked
            .par_iter()
            .map(|members| scope.candidates(members))
            .collect()
    };
    // Where two topics want one phrase, it goes to the one that it fits best.
    let claims = candidates
        .iter()
        .enumerate()
        .map(|(at, own)| (at, own.first().map_or(0.0, |best| best.score)));
    let mut labels = vec![Label::default(); parts.len()];
    let mut taken = FxHashSet::default();
    for (at, _) in top(claims.collect(), usize::MAX) {
        let by_centre = || Label {
            text: corpus.notes[ranked[at][0].0 as usize].title.clone(),
            spelling: Vec::new(),
        };
        labels[at] = label(&candidates[at], above, &mut taken).unwrap_or_else(by_centre);
    }

    let id = |part: &Part| format!("t{}", part.id);
    let path = |note: u32| corpus.notes[note as usize].path.clone();
    let topic = |(at, part): (usize, &Part)| {
        let notes: Vec<_> = ranked[at].iter().map(|&(note, _)| path(note)).collect();
        let bridges = part.bridges.iter().map(|&(other, from, to)| Bridge {
            topic: id(&parts[other]),
            label: labels[other].text.clone(),
            from: path(from),
            to: path(to),
        });
        Topic {
            id: id(part),
            label: labels[at].text.clone(),
            size: notes.len(),
            terms: key_terms(&candidates[at]),
            central: notes.iter().take(CENTRAL_NOTES).cloned().collect(),
            overview: Vec::new(),
            bridges: bridges.collect(),
            notes,
            subtopics: describe(
                corpus,
                &part.notes,
                &part.parts,
                &[above, &labels[at].spelling].concat(),
            ),
        }
    };
    parts.par_iter().enumerate().map(topic).collect()
}

/// A part's notes, the most central first and scaled so that it has 1.
fn by_centrality(corpus: &Corpus, part: &Part) -> Vec<(u32, f32)> {
    let scored = part
        .notes
        .iter()
        .zip(&part.centrality)
        .map(|(&note, &centrality)| {
            (
                note,
                if corpus.notes[note as usize].minor {
                    centrality / 100.0
                } else {
                    centrality
                },
            )
        });
    let mut ranked = top(scored.collect(), usize::MAX);
    let most = ranked[0].1.max(f32::MIN_POSITIVE);
    ranked
        .iter_mut()
        .for_each(|(_, centrality)| *centrality /= most);
    ranked
}
