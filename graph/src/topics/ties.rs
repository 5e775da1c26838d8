//! What ties two notes together: a link, shared words, or a like meaning.

use rayon::prelude::*;

use super::Corpus;
use super::network::{Network, Tally, Tie, top};

/// How many of its nearest notes each note is tied to, in words and again in meaning.
pub const NEAREST: usize = 16;
/// A note is known by its most telling terms, and a term by the notes that it tells most about.
/// Together these bound the work for each note, however large the vault.
const TERMS_PER_NOTE: usize = 64;
const NOTES_PER_TERM: usize = 128;

/// The weight of a link between two notes that have no other. All of a note's ties in words weigh 1.
const LINK_WEIGHT: f32 = 3.0;

/// The notes nearest to one note in meaning, nearest first, or `None` if it has no vector.
pub type Nearest = Option<Vec<u32>>;

pub(super) fn network(corpus: &Corpus, nearest: &[Nearest]) -> Network {
    let len = corpus.notes.len();
    // In a handful of notes, the sixteenth nearest is the farthest.
    let count = (len / 4).clamp(2, NEAREST);
    let by_words = nearest_in_words(corpus, count);
    let by_meaning = nearest
        .iter()
        .map(|notes| notes.as_deref().unwrap_or_default());
    let ties =
        rank_ties(by_words.iter().map(Vec::as_slice), count).chain(rank_ties(by_meaning, count));
    Network::new(len, link_ties(corpus).chain(ties))
}

/// A link says less the more links leave its source and reach its target, so that an index page
/// does not fuse what it lists.
fn link_ties(corpus: &Corpus) -> impl Iterator<Item = Tie> {
    let links = corpus
        .links
        .iter()
        .map(|&(from, to, times)| (from, to, 1.0 + (times as f32).ln()));
    let (mut leaving, mut reaching) =
        (vec![0.0; corpus.notes.len()], vec![0.0; corpus.notes.len()]);
    for (from, to, weight) in links.clone() {
        leaving[from as usize] += weight;
        reaching[to as usize] += weight;
    }
    links.map(move |(from, to, weight)| {
        (
            from,
            to,
            LINK_WEIGHT * weight / f32::sqrt(leaving[from as usize] * reaching[to as usize]),
        )
    })
}

/// Ties weigh by rank, since cosines mean something else for each model and each vault.
fn rank_ties<'a>(
    nearest: impl Iterator<Item = &'a [u32]>,
    count: usize,
) -> impl Iterator<Item = Tie> {
    let weight = |rank: usize| 1.0 / (rank as f32 + 2.0);
    let total: f32 = (0..count).map(weight).sum();
    nearest.zip(0..).flat_map(move |(others, note)| {
        others
            .iter()
            .take(count)
            .enumerate()
            .map(move |(rank, &other)| (note, other, weight(rank) / total))
    })
}

/// Each note's nearest by the cosine of their telling terms.
fn nearest_in_words(corpus: &Corpus, count: usize) -> Vec<Vec<u32>> {
    let len = corpus.notes.len();
    let vectors: Vec<Vec<(u32, f32)>> = (0..len)
        .into_par_iter()
        .map(|note| {
            let shared = corpus
                .presence(note)
                .filter(|&(term, _)| corpus.frequency(term) > 1);
            let mut vector = top(
                shared
                    .map(|(term, weight)| (term, weight * corpus.idf(term)))
                    .collect(),
                TERMS_PER_NOTE,
            );
            let norm = vector
                .iter()
                .map(|(_, weight)| weight * weight)
                .sum::<f32>()
                .sqrt();
            vector.iter_mut().for_each(|(_, weight)| *weight /= norm);
            vector
        })
        .collect();
    let mut postings = vec![Vec::new(); corpus.term_count()];
    for (vector, note) in vectors.iter().zip(0_u32..) {
        vector
            .iter()
            .for_each(|&(term, weight)| postings[term as usize].push((note, weight)));
    }
    let postings: Vec<_> = postings
        .into_par_iter()
        .map(|notes| top(notes, NOTES_PER_TERM))
        .collect();
    let nearest_to = |tally: &mut Tally, (note, vector): (usize, &Vec<(u32, f32)>)| {
        let products = vector.iter().flat_map(|&(term, weight)| {
            postings[term as usize]
                .iter()
                .map(move |&(other, theirs)| (other as usize, f64::from(weight * theirs)))
        });
        tally.count(products.filter(|&(other, _)| other != note));
        tally
            .best(count)
            .into_iter()
            .map(|(other, _)| other)
            .collect()
    };
    vectors
        .par_iter()
        .enumerate()
        .with_min_len(256)
        .map_init(|| Tally::new(len), nearest_to)
        .collect()
}
