//! The notes that a question names, in full or by a part such as a first name.

use notegraph_indexer::{NoteMeta, VisibleNote};
use notegraph_text::is_cjk;

use super::question::{Place, Question};
use super::words::{Form, Word, split};
use crate::view::View;

/// The most words of a name that one of them can stand for.
const MAX_SHORTENED_WORDS: usize = 4;
/// The characters of a given name or a family name in CJK.
const CJK_PART: usize = 2;

/// How a question names a note, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    /// "Borth" for "Borth field trip".
    Part,
    /// "Ida" for "Ida Marsh", all of whose words have capitals.
    PartOfProperName,
    Full,
}

pub(super) struct Named<'a> {
    pub note: VisibleNote<'a>,
    pub place: Place,
}

/// Each place that names exactly one note, the longest first.
pub(super) fn named_notes<'a>(view: &'a View, question: &Question) -> Vec<Named<'a>> {
    let folded = notegraph_text::fold(question.text);
    let mut found: Vec<(Place, Naming, VisibleNote)> = Vec::new();
    let notes = view
        .catalog
        .notes()
        .filter(|note| may_be_named(note, &folded));
    for note in notes.filter(|note| !note.is_document() && !view.config.is_template(&note.path)) {
        let namings = note.names.iter().flat_map(|name| namings(question, name));
        for (place, naming) in namings {
            found.extend(
                view.visible(note.id)
                    .map(|note| (place.clone(), naming, note)),
            );
        }
    }
    found.sort_by_key(|(place, naming, _)| {
        (
            std::cmp::Reverse(place.len()),
            place.start,
            std::cmp::Reverse(*naming),
        )
    });
    let only_note = |rivals: &[(Place, Naming, VisibleNote<'a>)]| {
        let (place, best, note) = rivals[0].clone();
        let mut equals = rivals.iter().filter(|(_, naming, _)| *naming == best);
        equals
            .all(|(.., other)| other.id == note.id)
            .then_some(Named { note, place })
    };
    found
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(only_note)
        .collect()
}

/// A quick test that rules out most notes: the question has the start of a word of one of its names.
fn may_be_named(note: &NoteMeta, folded_question: &str) -> bool {
    note.name_keys
        .iter()
        .flat_map(|key| key.split(' '))
        .any(|word| {
            if word.starts_with(is_cjk) {
                return word.chars().any(|c| folded_question.contains(c));
            }
            // A Russian name changes its last letter.
            let last = word.chars().next_back().filter(|last| !last.is_ascii());
            let start = &word[..word.len() - last.map_or(0, char::len_utf8)];
            start.len() > 1 && folded_question.contains(start)
        })
}

fn namings(question: &Question, name: &str) -> Vec<(Place, Naming)> {
    let words = split(name);
    if let Some(place) = question.find(&words, Form::Inflected) {
        return vec![(place, Naming::Full)];
    }
    if words.len() > MAX_SHORTENED_WORDS || name.contains(char::is_numeric) {
        return Vec::new();
    }
    let has_no_small_letter = |text: &str| !text.starts_with(char::is_lowercase);
    let is_proper = words
        .iter()
        .all(|word| has_no_small_letter(&name[word.range.clone()]));
    let is_typed_small = !question.text.chars().skip(1).any(char::is_uppercase);
    let shortest = if name.starts_with(is_cjk) {
        CJK_PART
    } else {
        1
    };
    let parts = (shortest..words.len()).flat_map(|length| words.windows(length));
    let naming = |part: &[Word]| {
        let place = question.find(part, Form::Inflected)?;
        let is_known_word = question.meanings_at(&place).next().is_some();
        let is_name = has_no_small_letter(question.at(&place)) || is_proper && is_typed_small;
        let naming = if is_proper {
            Naming::PartOfProperName
        } else {
            Naming::Part
        };
        (is_name && !is_known_word).then_some((place, naming))
    };
    parts.filter_map(naming).collect()
}
