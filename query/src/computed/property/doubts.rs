//! Whether the text of some note may give a property's value, or a newer one. Which value holds is
//! then a matter of reading, and not of computing.

use notegraph_indexer::{NoteId, VisibleNote};
use notegraph_text::dates::period_in;
use notegraph_text::is_cjk;
use notegraph_vault::body_start;

use crate::computed::Context;
use crate::computed::conditions::{Property, text_of};
use crate::computed::vocabulary::{Meaning, PHRASES};
use crate::computed::words::{Form, Word, split};
use crate::error::Result;

/// How many of the notes that mention a name are read.
const MAX_MENTIONING_NOTES: usize = 200;
/// So many digits make a line look like a number of any greater length.
const MANY_DIGITS: usize = 6;

/// What the values of a property look like.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Day,
    EmailAddress,
    /// At least so many.
    Digits(usize),
    Any,
}

impl Shape {
    fn of(context: &Context, property: &Property) -> Self {
        let texts = || property.values.iter().map(|value| text_of(value));
        if property.holds_dates(&context.view.config.dating) {
            return Self::Day;
        }
        if texts().all(|text| text.contains('@')) {
            return Self::EmailAddress;
        }
        match texts().map(|text| digits(&text)).min() {
            Some(least @ 1..) if !property.means(Meaning::Address) => {
                Self::Digits(least.min(MANY_DIGITS))
            }
            _ => Self::Any,
        }
    }

    fn is_in(self, context: &Context, line: &str) -> bool {
        let order = context.view.config.dating.order();
        match self {
            Self::Day => period_in(line, context.today, order).is_some(),
            Self::EmailAddress => line.contains('@'),
            Self::Digits(1) => digits(line) > 0 || line.contains(['★', '⭐']),
            Self::Digits(least) => digits(line) >= least,
            Self::Any => line.contains(char::is_alphanumeric),
        }
    }
}

fn digits(text: &str) -> usize {
    text.chars().filter(|c| c.is_numeric()).count()
}

/// Whether the note's own text has something that looks like a value of the property.
pub(super) fn may_be_in_text(
    context: &Context,
    note: VisibleNote,
    property: &Property,
) -> Result<bool> {
    let text = context.view.searcher.text(note)?;
    let shape = Shape::of(context, property);
    Ok(text[body_start(&text)..]
        .lines()
        .any(|line| shape.is_in(context, line)))
}

/// Whether a line speaks of the note and the property, or of a change, and has what looks like
/// a value other than the `known` one: "Ida's new number is …". `typed` is the question's name for the note.
pub(super) fn is_told_otherwise(
    context: &Context,
    note: VisibleNote,
    typed: &str,
    property: &Property,
    known: Option<&str>,
) -> Result<bool> {
    let view = context.view;
    let shape = Shape::of(context, property);
    let mut meanings = property.meanings();
    let is_fixed = [
        Meaning::Birthday,
        Meaning::Author,
        Meaning::Director,
        Meaning::Year,
    ];
    if !is_fixed.iter().any(|meaning| meanings.contains(meaning)) {
        meanings.push(Meaning::Changed);
    }
    let synonyms = PHRASES
        .iter()
        .filter(|phrase| meanings.contains(&phrase.meaning));
    let mut signs: Vec<&[Word]> = synonyms.map(|phrase| &*phrase.words).collect();
    signs.push(property.words());
    let names = names_of(note, typed);
    for other in mentioning(context, note, &names)?
        .into_iter()
        .filter_map(|id| view.visible(id))
    {
        let tells = |line: &str| {
            let words = split(line);
            let has = |phrase: &[Word]| {
                (0..words.len()).any(|at| Form::Inflected.starts_with(&words[at..], phrase))
            };
            (other.id == note.id || names.iter().any(|name| has(name)))
                && signs.iter().any(|sign| has(sign))
                && shape.is_in(context, line)
                && known.is_none_or(|known| !line.contains(known))
        };
        let text = view.searcher.text(other)?;
        if text[body_start(&text)..].lines().any(tells) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A person goes by their first name in other notes, however the question names them.
fn names_of(note: VisibleNote, typed: &str) -> Vec<Vec<Word>> {
    let title = split(&note.title);
    let first_name = match &title[..] {
        [first, _] if !first.folded.starts_with(is_cjk) => Some(vec![first.clone()]),
        _ => None,
    };
    [split(typed), title]
        .into_iter()
        .chain(first_name)
        .collect()
}

/// The note itself, and those that have one of its names.
fn mentioning(context: &Context, note: VisibleNote, names: &[Vec<Word>]) -> Result<Vec<NoteId>> {
    let mut notes = vec![note.id];
    for name in names {
        let words: Vec<&str> = name.iter().map(|word| &*word.folded).collect();
        let joint = if words.iter().all(|word| word.starts_with(is_cjk)) {
            ""
        } else {
            " "
        };
        notes.extend(
            context
                .view
                .keywords
                .phrase(&words.join(joint), MAX_MENTIONING_NOTES)?,
        );
    }
    notes.sort_unstable();
    notes.dedup();
    Ok(notes)
}
