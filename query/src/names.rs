//! Finds notes by their names: in running text, half typed, or given as an argument.

use std::ops::Range;

use notegraph_indexer::{
    NoteId, NoteMeta, Snapshot, fold, is_cjk, is_joining, keep_best, name_key,
};
use notegraph_vault::Resolved;
use notegraph_vault::path::is_note;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::view::View;

/// The most words, or CJK characters, of a name that is recognised in running text.
const MAX_NAME_WORDS: usize = 10;

/// A note's name in a text.
pub(crate) struct Named<'a> {
    pub range: Range<usize>,
    pub notes: &'a [NoteId],
}

/// The names of notes in `text`: at each place the longest, and none inside another.
pub(crate) fn names_in<'a>(snapshot: &'a Snapshot, text: &str) -> Vec<Named<'a>> {
    let mut atoms: Vec<Range<usize>> = Vec::new();
    let mut open = false;
    for (at, c) in text.char_indices() {
        let spaced = c.is_alphanumeric() && !is_cjk(c);
        match atoms.last_mut() {
            Some(last) if last.end == at && (is_joining(c) || (spaced && open)) => {
                last.end += c.len_utf8()
            }
            _ if c.is_alphanumeric() => {
                atoms.push(at..at + c.len_utf8());
                open = spaced;
            }
            _ => {}
        }
    }
    let folded: Vec<_> = atoms.iter().map(|atom| fold(&text[atom.clone()])).collect();
    let (mut found, mut key, mut first) = (Vec::new(), String::new(), 0);
    while first < atoms.len() {
        key.clear();
        let mut longest = None;
        for last in first..atoms.len().min(first + MAX_NAME_WORDS) {
            if last > first && atoms[last - 1].end < atoms[last].start {
                key.push(' ');
            }
            key.push_str(&folded[last]);
            let notes = snapshot.named(&key);
            if !notes.is_empty() && key.len() > 1 && !(last == first && key.starts_with(is_cjk)) {
                longest = Some((last, notes));
            }
        }
        if let Some((last, notes)) = longest {
            found.push(Named {
                range: atoms[first].start..atoms[last].end,
                notes,
            });
            first = last;
        }
        first += 1;
    }
    found
}

/// How well `typed` stands for `name`, both [`name_key`]s: 1 if they are the same, less for a
/// name cut short or with one typo, and 0 otherwise.
pub(crate) fn likeness(typed: &str, name: &str) -> f32 {
    let share = typed.len() as f32 / name.len().max(1) as f32;
    if typed == name {
        1.0
    } else if typed.len() >= 4 && is_one_edit(typed, name) {
        0.8
    } else if typed.len() >= 3 && name.starts_with(typed) {
        0.3 + 0.5 * share
    } else {
        0.0
    }
}

fn is_one_edit(a: &str, b: &str) -> bool {
    // One edit leaves one end as it was, which rules out nearly every name before the real test.
    let (x, y) = (a.as_bytes(), b.as_bytes());
    let plausible =
        x.len().abs_diff(y.len()) <= 4 && (x.first() == y.first() || x.last() == y.last());
    let same_numbers = || {
        a.bytes()
            .filter(u8::is_ascii_digit)
            .eq(b.bytes().filter(u8::is_ascii_digit))
    };
    let shared = |pair: &(&u8, &u8)| pair.0 == pair.1;
    let kept = || {
        x.iter().zip(y).take_while(shared).count()
            + x.iter()
                .rev()
                .zip(y.iter().rev())
                .take_while(shared)
                .count()
    };
    plausible && kept() + 8 >= x.len() && same_numbers() && strsim::osa_distance(a, b) == 1
}

impl Engine {
    /// The visible note that `name` means: a path, a link's target, a title or an alias. An unknown
    /// name fails with the closest ones, and a hidden note is as unknown as any.
    pub fn resolve_note(&self, name: &str) -> Result<NoteMeta> {
        self.view()?.resolve_note(name).cloned()
    }
}

impl View<'_> {
    pub fn resolve_note(&self, given: &str) -> Result<&NoteMeta> {
        let name = given.trim().trim_start_matches("[[").trim_end_matches("]]");
        let name = std::path::Path::new(name)
            .strip_prefix(self.engine.vault().root())
            .ok()
            .and_then(|path| path.to_str())
            .unwrap_or(name);
        let name = name.trim_start_matches("./").replace('\\', "/");
        let at = |path: &str| self.visible(self.snapshot.note_at(path)?.id);
        if let Some(note) = at(&name).or_else(|| at(&format!("{name}.md"))) {
            return Ok(note);
        }
        let stem = name.strip_suffix(".md").unwrap_or(&name);
        let key = name_key(&stem[..stem.floor_char_boundary(400)]);
        let mut named: Vec<_> = self
            .snapshot
            .named(&key)
            .iter()
            .filter_map(|&id| self.visible(id))
            .collect();
        // A file's name outranks an alias or a title, as it does in a link.
        let is_stem = |note: &&NoteMeta| {
            note.names
                .first()
                .is_some_and(|first| fold(first) == fold(stem))
        };
        if named.iter().any(is_stem) {
            named.retain(is_stem);
        } else if let Resolved::Visible(path) = self.engine.vault().resolve(&name, "")
            && let Some(note) = at(&path)
        {
            return Ok(note);
        }
        // `Report` is the note and not the PDF that it was imported from.
        if named.iter().any(|note| is_note(&note.path)) {
            named.retain(|note| is_note(&note.path));
        }
        let paths =
            |notes: Vec<&NoteMeta>| notes.iter().take(8).map(|note| note.path.clone()).collect();
        match named[..] {
            [note] => Ok(note),
            [] => Err(Error::NoteNotFound {
                name: given.to_owned(),
                closest: paths(self.closest_names(stem)),
            }),
            _ => Err(Error::AmbiguousNote {
                name: given.to_owned(),
                paths: paths(named),
            }),
        }
    }

    fn closest_names(&self, path: &str) -> Vec<&NoteMeta> {
        let stem = path.rsplit('/').next().unwrap_or(path);
        let key = name_key(&stem[..stem.floor_char_boundary(100)]);
        let closeness = |name: &String| {
            (strsim::jaro_winkler(&key, name) as f32).max(if name.contains(&key) {
                0.85
            } else {
                0.0
            })
        };
        let best = |note: &NoteMeta| {
            (
                note.id,
                note.name_keys.iter().map(closeness).fold(0.0, f32::max),
            )
        };
        let mut scored: Vec<_> = self
            .snapshot
            .notes()
            .map(best)
            .filter(|(_, score)| *score > 0.7)
            .collect();
        keep_best(&mut scored, 12);
        scored
            .into_iter()
            .filter_map(|(id, _)| self.visible(id))
            .take(3)
            .collect()
    }
}
