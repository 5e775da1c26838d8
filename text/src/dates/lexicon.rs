//! Looks up what a word or a phrase can mean.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::cldr::CLDR;
use super::meaning::{Language, Meaning};
use super::words::WORDS;
use crate::{is_cjk, name_key};

/// One meaning of a word in one language.
pub(super) type Sense = (Language, Meaning);

/// Room for every key, so that the table is built without growing.
const CAPACITY: usize = 3000;

/// The senses of each phrase, by its [`key`]. The start of a phrase is listed too, if need be with none.
static LEXICON: LazyLock<FxHashMap<Cow<'static, str>, Vec<Sense>>> = LazyLock::new(|| {
    let mut lexicon = FxHashMap::<Cow<str>, Vec<Sense>>::default();
    lexicon.reserve(CAPACITY);
    for &(language, meaning, phrases) in WORDS.into_iter().flatten().chain(CLDR) {
        for key in phrases.split('|').map(key) {
            let word_ends = key.char_indices().skip(1);
            for (end, _) in word_ends.filter(|&(_, c)| c == ' ' || is_cjk(c)) {
                lexicon.entry(start_of(&key, end)).or_default();
            }
            lexicon.entry(key).or_default().push((language, meaning));
        }
    }
    lexicon
});

/// `None` if no phrase begins with these folded words.
pub(super) fn senses(key: &str) -> Option<&'static [Sense]> {
    LEXICON.get(key).map(Vec::as_slice)
}

/// The month, from 1, that `word` names in any language. An abbreviation needs its capital.
pub fn month_named(word: &str) -> Option<i8> {
    let has_capital = word.starts_with(char::is_uppercase);
    senses(&name_key(word))?
        .iter()
        .find_map(|(_, meaning)| match *meaning {
            Meaning::NamedMonth(month) => Some(month),
            Meaning::ShortMonth(month) if has_capital => Some(month),
            _ => None,
        })
}

/// Whether `word` is the full name of a month or a weekday in any language.
pub fn is_calendar_word(word: &str) -> bool {
    let mut senses = senses(&name_key(word)).unwrap_or_default().iter();
    senses.any(|(_, meaning)| matches!(meaning, Meaning::NamedMonth(_) | Meaning::Weekday(_)))
}

/// Folded words between single spaces. In CJK, where people differ over spaces, it has none.
fn key(phrase: &'static str) -> Cow<'static, str> {
    let is_folded = |c: char| matches!(c, 'a'..='z' | 'а'..='я' | ' ') && c != 'й';
    match phrase.starts_with(is_cjk) {
        true if phrase.contains(' ') => phrase.replace(' ', "").into(),
        false if !phrase.chars().all(is_folded) => name_key(phrase).into(),
        _ => phrase.into(),
    }
}

#[expect(clippy::ptr_arg, reason = "what is borrowed stays borrowed")]
fn start_of(key: &Cow<'static, str>, end: usize) -> Cow<'static, str> {
    match key {
        Cow::Borrowed(key) => key[..end].into(),
        Cow::Owned(key) => key[..end].to_owned().into(),
    }
}
