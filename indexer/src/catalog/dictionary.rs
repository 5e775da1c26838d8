//! Lists of note ids in a mapped file, by number and by key.

use std::ops::{Deref, Range};
use std::sync::{Arc, LazyLock};

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use memmap2::Mmap;
use tantivy_fst::raw::Fst;
use tantivy_fst::{Automaton, IntoStreamer, Streamer};

use crate::note::NoteId;

/// A part of a mapped file.
pub(super) struct Section {
    pub file: Arc<Mmap>,
    pub range: Range<usize>,
}

impl Section {
    /// Sections start at multiples of four bytes, so that this is aligned.
    pub fn numbers(&self) -> &[u32] {
        bytemuck::cast_slice(self)
    }
}

impl Deref for Section {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }
}

/// Numbered lists that lie one after the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Lists<'a> {
    /// Where each list starts among the `ids`, and last, where they end.
    pub starts: &'a [u32],
    pub ids: &'a [NoteId],
}

impl<'a> Lists<'a> {
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn get(&self, number: usize) -> &'a [NoteId] {
        match self.starts.get(number..number + 2) {
            Some(&[start, end]) => &self.ids[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// A list for each key. The keys are a finite-state transducer that gives the number of the list.
pub(super) struct Dictionary {
    pub keys: Fst<Section>,
    pub starts: Section,
    pub ids: Section,
}

impl Dictionary {
    pub fn get(&self, key: &str) -> &[NoteId] {
        let number = self.keys.get(key);
        number.map_or(&[], |number| self.list(number.value()))
    }

    pub fn visit_prefixed(&self, prefix: &str, mut visit: impl FnMut(&str, &[NoteId])) {
        let mut keys = self.keys.range().ge(prefix).into_stream();
        while let Some((key, number)) = keys.next()
            && key.starts_with(prefix.as_bytes())
        {
            visit(&String::from_utf8_lossy(key), self.list(number.value()));
        }
    }

    /// Visits the keys that one added, dropped, changed or swapped letter would make into `typed`.
    pub fn visit_near(&self, typed: &str, mut visit: impl FnMut(&str, &[NoteId])) {
        static BUILDER: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        let automaton = WithinDistance(BUILDER.build_dfa(typed));
        let mut keys = self.keys.search(automaton).into_stream();
        while let Some((key, number)) = keys.next() {
            visit(&String::from_utf8_lossy(key), self.list(number.value()));
        }
    }

    fn list(&self, number: u64) -> &[NoteId] {
        let lists = Lists {
            starts: self.starts.numbers(),
            ids: self.ids.numbers(),
        };
        lists.get(number as usize)
    }
}

struct WithinDistance(DFA);

impl Automaton for WithinDistance {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
