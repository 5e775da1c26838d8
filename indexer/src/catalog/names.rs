//! Finds notes by their names: exactly, half typed or mistyped, and in running text.

use std::borrow::Cow;
use std::ops::Range;

use notegraph_text::{fold, is_cjk, word_ranges};
use notegraph_vault::limits::NAME_BYTES;

use super::name_filter::Part;
use super::{Catalog, Table};
use crate::note::NoteId;

/// The most words, or CJK characters, of a name that is recognised in running text.
const MAX_NAME_WORDS: usize = 10;

/// A note's name in a text.
pub struct NameInText<'a> {
    /// Where it stands, in bytes.
    pub range: Range<usize>,
    /// The notes that go by it.
    pub notes: Cow<'a, [NoteId]>,
}

impl Catalog {
    /// The notes that go by this [`name_key`](notegraph_text::name_key), with or without a qualifier in brackets.
    pub fn named(&self, key: &str) -> Cow<'_, [NoteId]> {
        self.get(Table::Names, key)
    }

    /// Visits each name that starts with `typed` or is one slip away from it, once for each of its
    /// notes. It may visit other names too.
    pub fn visit_names_like(&self, typed: &str, mut visit: impl FnMut(&str, NoteId)) {
        if typed.len() > NAME_BYTES {
            return;
        }
        if let Some(base) = &self.base {
            let mut visit_kept = |name: &str, ids: &[NoteId]| {
                let kept = ids.iter().filter(|&&id| !self.overlay.replaces(id));
                kept.for_each(|&id| visit(name, id));
            };
            let names = base.table(Table::Names);
            names.visit_prefixed(typed, &mut visit_kept);
            names.visit_near(typed, &mut visit_kept);
        }
        for (name, ids) in self.overlay.prefixed(Table::Names, "") {
            ids.iter().for_each(|&id| visit(name, id));
        }
    }

    /// The names of notes in `text`: at each place the longest, and none inside another.
    pub fn names_in(&self, text: &str) -> Vec<NameInText<'_>> {
        let words: Vec<Range<usize>> = word_ranges(text).collect();
        let mut found = Vec::new();
        let mut key = String::new();
        let mut first = 0;
        while first < words.len() {
            let following = &words[first..words.len().min(first + MAX_NAME_WORDS)];
            match self.longest_name(text, following, &mut key) {
                Some((length, notes)) => {
                    let range = following[0].start..following[length - 1].end;
                    found.push(NameInText { range, notes });
                    first += length;
                }
                None => first += 1,
            }
        }
        found
    }

    /// How many of `words` the longest name takes that starts with the first, and its notes.
    fn longest_name(
        &self,
        text: &str,
        words: &[Range<usize>],
        key: &mut String,
    ) -> Option<(usize, Cow<'_, [NoteId]>)> {
        key.clear();
        let mut longest = None;
        for (at, word) in words.iter().enumerate() {
            if at > 0 && words[at - 1].end < word.start {
                key.push(' ');
            }
            key.push_str(&fold(&text[word.clone()]));
            if !self.may_have_name(key, Part::Start) {
                break;
            }
            let is_one_character = key.len() == 1 || (at == 0 && key.starts_with(is_cjk));
            if is_one_character || !self.may_have_name(key, Part::Whole) {
                continue;
            }
            let notes = self.named(key);
            if !notes.is_empty() {
                longest = Some((at + 1, notes));
            }
        }
        longest
    }

    fn may_have_name(&self, key: &str, part: Part) -> bool {
        let base = self.base.as_ref();
        base.is_some_and(|base| base.name_filter().may_have(key, part))
            || self.overlay.prefixed(Table::Names, key).next().is_some()
    }
}
