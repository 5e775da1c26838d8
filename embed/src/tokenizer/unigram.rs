//! Cuts a word into the tokens that are most likely together, as SentencePiece does.

use serde::{Deserialize, Serialize};

/// How far below the rarest token a character without a token scores.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Unigram {
    unknown: u32,
    /// The id of the token with the lowest score.
    rarest: usize,
    /// The length of the longest token.
    max_bytes: usize,
}

/// The last token of the best way to cut the start of a word.
#[derive(Clone, Copy)]
struct Step {
    id: u32,
    start: usize,
    /// The score of all tokens up to and including this one.
    total: f64,
}

impl Unigram {
    /// `None` if `unknown` is not among the tokens.
    pub(super) fn new(tokens: &[&str], scores: &[f64], unknown: u32) -> Option<Self> {
        tokens.get(unknown as usize)?;
        Some(Self {
            unknown,
            rarest: (0..scores.len()).min_by(|a, b| scores[*a].total_cmp(&scores[*b]))?,
            max_bytes: tokens.iter().map(|token| token.len()).max()?,
        })
    }

    /// The ids of `word`, by the Viterbi algorithm. `scores` holds the log probability of each id.
    pub(super) fn split(
        &self,
        word: &str,
        id_of: impl Fn(&str) -> Option<u32>,
        scores: &[f64],
    ) -> Vec<u32> {
        let unknown_score = scores[self.rarest] - UNKNOWN_PENALTY;
        let mut best_ending_at: Vec<Option<Step>> = vec![None; word.len() + 1];
        for (start, character) in word.char_indices() {
            let before = best_ending_at[start].map_or(0.0, |step| step.total);
            let first_end = start + character.len_utf8();
            let last_end = (start + self.max_bytes).clamp(first_end, word.len());
            for end in (first_end..=last_end).filter(|end| word.is_char_boundary(*end)) {
                let (id, score) = match id_of(&word[start..end]) {
                    Some(id) => (id, scores[id as usize]),
                    None if end == first_end => (self.unknown, unknown_score),
                    None => continue,
                };
                let total = before + score;
                if best_ending_at[end].is_none_or(|best| total > best.total) {
                    best_ending_at[end] = Some(Step { id, start, total });
                }
            }
        }
        let backwards = std::iter::successors(best_ending_at[word.len()], |step| {
            best_ending_at[step.start]
        });
        let mut ids: Vec<u32> = backwards.map(|step| step.id).collect();
        ids.reverse();
        // A run of unknown characters is one token.
        ids.dedup_by(|a, b| *a == self.unknown && *b == self.unknown);
        ids
    }
}
