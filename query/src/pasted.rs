//! Commands and error messages that were pasted as a query.
//!
//! `rm -rf build` has the shape of `kiln -gas`, and `[ERROR]` that of a test for a property. Only
//! the vault tells them apart: what a note holds as it was typed is text.

use notegraph_indexer::{NoteId, map_in_parallel};
use notegraph_text::{name_key, split_lines};

use crate::error::Result;
use crate::filter::{Allowed, notes_with};
use crate::syntax::{Query, Test, Token, tokens};
use crate::view::View;

/// How many of the notes that have the right words are read to see how they write them.
const MAX_NOTES_READ: usize = 100;
/// With this many words, text without any symbol is more likely pasted than made up.
const MIN_PLAIN_WORDS: usize = 5;
/// Symbols that people do not type into a search of their own.
const CODE_SYMBOLS: [char; 15] = [
    '/', '\\', ':', '=', '_', '|', '$', '<', '>', '(', ')', '[', ']', '{', '}',
];

/// Parses a query as this vault's owner means it.
pub(crate) fn parse(view: &View, query: &str) -> Result<Query> {
    let mut tokens = tokens(query);
    let mut holders = Vec::new();
    for at in 0..tokens.len() {
        let found = match &tokens[at].test {
            Some(_) if tokens[at].excludes_word() => option_holders(view, &tokens, at)?,
            Some((test @ (Test::Property(_) | Test::Path(_) | Test::File(_)), true)) => {
                holders_of_idle_test(view, test, tokens[at].written())?
            }
            _ => Vec::new(),
        };
        if !found.is_empty() {
            tokens[at].test = None;
            holders.extend(found);
        }
    }
    // One option shows that the rest are options too.
    if tokens.iter().any(Token::is_option) {
        let options = tokens.iter_mut().filter(|token| token.excludes_word());
        options.for_each(|token| token.test = None);
    }
    let has_option = tokens.iter().any(Token::is_option);
    Ok(Query {
        holders,
        has_option,
        ..Query::of(tokens)
    })
}

/// The notes that hold the whole text of the query, if that looks pasted.
pub(crate) fn holders_of_whole(view: &View, query: &Query) -> Result<Vec<NoteId>> {
    match looks_pasted(view, &query.text, query.has_option) {
        true => holders_of(view, &query.text),
        false => Ok(Vec::new()),
    }
}

/// A name is not pasted text, since the note of that name is meant and not those that mention it.
fn looks_pasted(view: &View, text: &str, has_option: bool) -> bool {
    let words = text.split_whitespace().count();
    let is_code = words > 1 && (has_option || text.contains(CODE_SYMBOLS));
    let is_message = words >= MIN_PLAIN_WORDS && !text.ends_with(['?', '？']);
    (is_code || is_message) && view.catalog.named(&name_key(text)).is_empty()
}

/// The notes with a line in which the `-word` at `at` follows the word that it follows in the query.
/// In a question, as in "what does -rf mean?", it may follow any word.
fn option_holders(view: &View, tokens: &[Token], at: usize) -> Result<Vec<NoteId>> {
    let option = bare(tokens[at].written()).to_lowercase();
    let mut before = tokens[..at].iter().rev();
    let Some(command) = before.find(|token| !token.written().starts_with('-')) else {
        return Ok(Vec::new());
    };
    let command = bare(command.written()).to_lowercase();
    let is_question = tokens.last().is_some_and(|it| it.written().ends_with('?'));
    let mut candidates = notes_with(view, &option)?;
    if !is_question {
        let with_command = notes_with(view, &command)?;
        candidates.retain(|id| with_command.contains(id));
    }
    let has_both = |line: &str| {
        let mut words = line.split([' ', '\t', '`']).map(bare);
        words.any(|word| is_question || word == command) && words.any(|word| word == option)
    };
    holding(view, candidates, |text| split_lines(text).any(has_both))
}

/// The notes that hold an operator as `written`, if no note passes its `test`.
fn holders_of_idle_test(view: &View, test: &Test, written: &str) -> Result<Vec<NoteId>> {
    let holders = holders_of(view, written)?;
    if holders.is_empty() {
        return Ok(holders);
    }
    let mut passing = Allowed::default();
    let is_valid = passing.require(view, test, true).is_ok();
    let mut notes = view.catalog.notes();
    let is_passed =
        is_valid && notes.any(|note| passing.contains(note.id) && view.visible(note.id).is_some());
    Ok(if is_passed { Vec::new() } else { holders })
}

/// The notes that hold `text`, whatever its case and spacing.
fn holders_of(view: &View, text: &str) -> Result<Vec<NoteId>> {
    let respaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let wanted = respaced(&text.to_lowercase());
    holding(view, notes_with(view, text)?, |text| {
        // Respacing a whole note is slow, and most holders need none.
        text.contains(&wanted) || respaced(text).contains(&wanted)
    })
}

/// The visible `candidates` whose text, in lower case, passes `test`.
fn holding(
    view: &View,
    candidates: impl IntoIterator<Item = NoteId>,
    test: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<NoteId>> {
    let candidates = candidates.into_iter();
    let mut notes: Vec<_> = candidates.filter_map(|id| view.catalog.note(id)).collect();
    notes.sort_unstable_by_key(|note| &note.path);
    let visible = notes.iter().filter_map(|note| view.visible(note.id));
    let holders = map_in_parallel(visible.take(MAX_NOTES_READ), |note| {
        let text = view.searcher.text(note)?.to_lowercase();
        Ok(test(&text).then_some(note.id))
    });
    holders.into_iter().filter_map(Result::transpose).collect()
}

/// A word without the punctuation around it. An option keeps its hyphen.
fn bare(word: &str) -> &str {
    word.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '-')
        .trim_end_matches(|c: char| !c.is_alphanumeric())
}
