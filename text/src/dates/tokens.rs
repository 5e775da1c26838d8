//! Cuts a text into numbers, known phrases and other words.

use std::ops::Range;

use super::lexicon::{Sense, senses};
use super::meaning::{Language, Meaning};
use crate::{fold, is_cjk, is_joining};

/// The marks that may stand within a date. Any other ends it.
const SEPARATORS: &str = ",.-–—~〜～/_'’‘，．／";

pub(super) struct Token {
    pub range: Range<usize>,
    pub digits: Option<Digits>,
    pub senses: &'static [Sense],
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Digits {
    pub value: i64,
    /// How many there are, with leading zeros.
    pub count: usize,
}

impl Token {
    /// Whether it has this meaning in any language.
    pub fn can_mean(&self, meaning: Meaning) -> bool {
        self.senses.iter().any(|sense| sense.1 == meaning)
    }
}

/// Where several phrases begin at one place, the longest is taken.
pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut key = String::new();
    let mut at = 0;
    while let Some(piece) = next_piece(text, at) {
        // Korean has spaces, so a syllable that follows an unknown one is a part of the same word.
        let is_inside_word = tokens.last().is_some_and(|last| {
            let is_unknown = last.senses.is_empty() && last.digits.is_none();
            is_unknown && last.range.end == piece.start && text[..piece.start].ends_with(is_hangul)
        });
        let digits = digits(&text[piece.clone()]);
        let phrase = match digits.is_some() || is_inside_word {
            true => None,
            false => longest_phrase(text, piece.clone(), &mut key),
        };
        let (end, senses) = phrase.unwrap_or((piece.end, &[]));
        tokens.push(Token {
            range: piece.start..end,
            digits,
            senses,
        });
        at = end;
    }
    tokens
}

/// The languages that have one of these tokens. Digits alone are read as English.
pub(super) fn languages(tokens: &[Token]) -> Vec<Language> {
    let mut languages = vec![Language::English];
    for (language, _) in tokens.iter().flat_map(|token| token.senses) {
        if !languages.contains(language) {
            languages.push(*language);
        }
    }
    languages
}

pub(super) fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11FF}' | '가'..='힣')
}

/// The end and the senses of the longest phrase that begins with `first`. `key` is scratch space.
fn longest_phrase(
    text: &str,
    first: Range<usize>,
    key: &mut String,
) -> Option<(usize, &'static [Sense])> {
    key.clear();
    let mut longest = None;
    let mut next = Some(first);
    while let Some(piece) = next {
        let word = &text[piece.clone()];
        if !key.is_empty() && !word.starts_with(is_cjk) {
            key.push(' ');
        }
        key.push_str(&fold(word));
        match senses(key) {
            None => break,
            Some([]) => {}
            Some(senses) => longest = Some((piece.end, senses)),
        }
        next = next_piece(text, piece.end);
        next = next.filter(|next| !text[piece.end..next.start].contains([',', '.']));
    }
    longest
}

/// The next run of digits, run of letters, CJK character or mark.
fn next_piece(text: &str, from: usize) -> Option<Range<usize>> {
    let is_skipped = |c: char| c.is_whitespace() || SEPARATORS.contains(c);
    let (gap, first) = text[from..].char_indices().find(|&(_, c)| !is_skipped(c))?;
    let is_letter = |c: char| c.is_alphabetic() && !is_cjk(c);
    let continues = |c: char| match first {
        _ if digit(first).is_some() => digit(c).is_some(),
        _ if is_letter(first) => is_letter(c) || is_joining(c),
        _ => is_joining(c),
    };
    let start = from + gap;
    let rest = &text[start + first.len_utf8()..];
    let after = rest.trim_start_matches(continues);
    Some(start..text.len() - after.len())
}

fn digit(c: char) -> Option<u32> {
    match c {
        '０'..='９' => Some(u32::from(c) - u32::from('０')),
        _ => c.to_digit(10),
    }
}

fn digits(piece: &str) -> Option<Digits> {
    let append = |value: i64, c| Some(value.saturating_mul(10).saturating_add(digit(c)?.into()));
    Some(Digits {
        value: piece.chars().try_fold(0, append)?,
        count: piece.chars().count(),
    })
}
