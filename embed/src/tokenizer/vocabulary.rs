//! A vocabulary that is used where it lies in a mapped file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::unigram::Unigram;
use crate::Result;
use crate::prepared::{Prepared, Section};

pub(super) const RULES: &str = "vocabulary.rules";
pub(super) const TEXT: &str = "vocabulary.text";
pub(super) const ENTRIES: &str = "vocabulary.entries";
pub(super) const SLOTS: &str = "vocabulary.slots";
pub(super) const MERGES: &str = "vocabulary.merges";
pub(super) const SCORES: &str = "vocabulary.scores";

/// An unused slot of the hash table.
pub(super) const EMPTY: u32 = u32::MAX;

/// How a word is cut into tokens.
#[derive(Serialize, Deserialize)]
pub(super) enum Rules {
    /// Take the longest token, again and again; all but the first carry `prefix`.
    WordPiece {
        prefix: String,
        unknown: u32,
        max_chars: usize,
    },
    /// Start from characters and merge neighbours by rank, unless `whole_words` and the word is a token.
    Bpe { whole_words: bool },
    /// Take the tokens with the highest sum of scores.
    Unigram(Unigram),
}

/// Where a token's text and merges start. They end where those of the next id start.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub(super) text: u32,
    pub(super) merges: u32,
}

/// One way to make a token out of two others.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Merge {
    pub(super) left_len: u32,
    pub(super) rank: u32,
}

/// An open-addressed hash table from a token's text to its id.
pub(super) struct Table<'a> {
    pub(super) text: &'a [u8],
    pub(super) entries: &'a [Entry],
    pub(super) slots: &'a [u32],
}

impl Table<'_> {
    /// The slot that holds `token`, or the empty one where it belongs.
    pub(super) fn slot(&self, token: &[u8]) -> usize {
        // FNV-1a: the table is stored, so its hash must never change with a library's version.
        let hash = token.iter().fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193)
        });
        let mask = self.slots.len() - 1;
        let mut slot = (hash ^ (hash >> 16)) as usize & mask;
        while self.slots[slot] != EMPTY && self.token(self.slots[slot] as usize) != token {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub(super) fn id(&self, token: &[u8]) -> Option<u32> {
        Some(self.slots[self.slot(token)]).filter(|id| *id != EMPTY)
    }

    fn token(&self, id: usize) -> &[u8] {
        &self.text[self.entries[id].text as usize..self.entries[id + 1].text as usize]
    }
}

pub(super) struct Vocabulary {
    rules: Rules,
    text: Section<u8>,
    entries: Section<Entry>,
    slots: Section<u32>,
    merges: Section<Merge>,
    /// Only a Unigram vocabulary has them.
    scores: Option<Section<f64>>,
}

impl Vocabulary {
    pub(super) fn open(prepared: &Prepared) -> Result<Option<Self>> {
        if !prepared.has(RULES) {
            return Ok(None);
        }
        Ok(Some(Self {
            rules: prepared.json(RULES)?,
            text: prepared.section(TEXT)?,
            entries: prepared.section(ENTRIES)?,
            slots: prepared.section(SLOTS)?,
            merges: prepared.section(MERGES)?,
            scores: prepared
                .has(SCORES)
                .then(|| prepared.section(SCORES))
                .transpose()?,
        }))
    }

    /// The ids of one word.
    pub(super) fn split(&self, word: &str) -> Vec<u32> {
        let table = Table {
            text: &self.text,
            entries: &self.entries,
            slots: &self.slots,
        };
        match &self.rules {
            Rules::WordPiece {
                prefix,
                unknown,
                max_chars,
            } => {
                let pieces = (word.chars().count() <= *max_chars)
                    .then(|| longest_first(&table, word, prefix));
                pieces.flatten().unwrap_or_else(|| vec![*unknown])
            }
            Rules::Bpe { whole_words } => {
                match whole_words.then(|| table.id(word.as_bytes())).flatten() {
                    Some(id) => vec![id],
                    None => merge(&table, &self.merges, word),
                }
            }
            Rules::Unigram(unigram) => {
                let scores = self.scores.as_deref().unwrap_or_default();
                unigram.split(word, |token| table.id(token.as_bytes()), scores)
            }
        }
    }
}

fn longest_first(table: &Table, word: &str, prefix: &str) -> Option<Vec<u32>> {
    let (mut ids, mut rest, mut lead) = (Vec::new(), word.to_owned(), 0);
    while rest.len() > lead {
        let mut ends = (lead + 1..=rest.len())
            .rev()
            .filter(|end| rest.is_char_boundary(*end));
        let (id, end) = ends.find_map(|end| Some((table.id(&rest.as_bytes()[..end])?, end)))?;
        ids.push(id);
        rest.replace_range(..end, prefix);
        lead = prefix.len();
    }
    Some(ids)
}

fn merge(table: &Table, merges: &[Merge], word: &str) -> Vec<u32> {
    // The library drops characters that have no token.
    let word: String = word
        .chars()
        .filter(|c| table.id(c.encode_utf8(&mut [0; 4]).as_bytes()).is_some())
        .collect();
    let bytes = word.as_bytes();
    // Pieces lie between the places that are still cut. A piece is a token, so the next cut is near.
    let mut is_cut: Vec<bool> = (0..=bytes.len())
        .map(|at| word.is_char_boundary(at))
        .collect();
    let before = |is_cut: &[bool], at: usize| is_cut[..at].iter().rposition(|cut| *cut);
    let after = |is_cut: &[bool], at: usize| {
        is_cut[at + 1..]
            .iter()
            .position(|cut| *cut)
            .map(|gap| at + 1 + gap)
    };
    let candidate = |is_cut: &[bool], cut: usize| {
        let (start, end) = (before(is_cut, cut)?, after(is_cut, cut)?);
        let id = table.id(&bytes[start..end])? as usize;
        let ways =
            &merges[table.entries[id].merges as usize..table.entries[id + 1].merges as usize];
        let way = ways
            .iter()
            .rfind(|way| way.left_len as usize == cut - start)?;
        Some(Reverse((way.rank, start, cut, end)))
    };
    let mut queue: BinaryHeap<_> = word
        .char_indices()
        .filter_map(|(cut, _)| candidate(&is_cut, cut))
        .collect();
    while let Some(Reverse((_, start, cut, end))) = queue.pop() {
        if is_cut[start] && is_cut[cut] && is_cut[end] {
            is_cut[cut] = false;
            queue.extend(
                [start, end]
                    .into_iter()
                    .filter_map(|cut| candidate(&is_cut, cut)),
            );
        }
    }
    let starts = (0..bytes.len()).filter(|start| is_cut[*start]);
    starts
        .filter_map(|start| table.id(&bytes[start..after(&is_cut, start)?]))
        .collect()
}
