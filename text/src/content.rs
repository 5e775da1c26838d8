//! Content words: those that say what a text is about, and do not serve grammar alone.

use std::ops::Range;

use crate::languages::{Language, Languages};
use crate::words::{Word, is_cjk, words};

const APOSTROPHES: [char; 2] = ['\'', '’'];
/// The English list has these as halves of "won't" and the like. On their own they are words.
const HALVES: [&str; 14] = [
    "ain", "d", "don", "haven", "ll", "m", "ma", "o", "re", "s", "t", "ve", "won", "y",
];
/// The letters of the Latin script end here.
const LAST_LATIN: char = '\u{24F}';

/// The words of `text` that are not function words of its language.
pub fn content_words(text: &str) -> Vec<Word> {
    let language = Language::of(text).unwrap_or(Language::ENGLISH);
    let is_shouted = !text.contains(char::is_lowercase);
    let mut words = words(text);
    words.retain(|word| {
        let is_initialism = !is_shouted && is_initialism(&text[word.range.clone()]);
        is_initialism || !serves_grammar(text, word.range.clone(), language)
    });
    words
}

/// Whether `word`, as written in a text of `language`, serves grammar alone.
pub fn is_function_word(word: &str, language: Language) -> bool {
    let head = word.find(APOSTROPHES).unwrap_or(word.len());
    let is_elision = head <= 2 && word.len() - head > 4;
    !is_elision && serves_grammar(word, 0..head, language)
}

fn serves_grammar(text: &str, range: Range<usize>, language: Language) -> bool {
    let word = &text[range.clone()];
    let languages = Languages::with_function_word(word);
    if word.starts_with(is_cjk) {
        return is_cjk_grammar(text, range, languages);
    }
    // In another script than English's, a word is not mistaken for an English one.
    if word.starts_with(|c| c > LAST_LATIN) {
        return !languages.is_empty();
    }
    let is_half = language == Language::ENGLISH && HALVES.contains(&&*word.to_ascii_lowercase());
    let has_apostrophe =
        text[..range.start].ends_with(APOSTROPHES) || text[range.end..].starts_with(APOSTROPHES);
    languages.contains(language) && (!is_half || has_apostrophe)
}

/// For one character, or a pair of neighbours.
fn is_cjk_grammar(text: &str, range: Range<usize>, languages: Languages) -> bool {
    let word = &text[range.clone()];
    if !word.starts_with(is_hangul) {
        let is_listed =
            |c: char| !Languages::with_function_word(c.encode_utf8(&mut [0; 4])).is_empty();
        return !languages.is_empty() || word.chars().all(is_listed);
    }
    // A Korean syllable is a part of many words, so the whole word between spaces decides.
    let start = text[..range.start].trim_end_matches(is_hangul).len();
    let end = text.len() - text[range.end..].trim_start_matches(is_hangul).len();
    !Languages::with_function_word(&text[start..end]).is_empty()
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11FF}' | '\u{AC00}'..='\u{D7FF}')
}

/// "IT", "US" and "WHO" are names.
fn is_initialism(word: &str) -> bool {
    word.chars().nth(1).is_some() && word.chars().all(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(text: &str) -> String {
        let words = content_words(text).into_iter();
        let words: Vec<_> = words.map(|word| &text[word.range]).collect();
        words.join(" ")
    }

    #[test]
    fn each_language_loses_its_own_function_words() {
        let cases = [
            (
                "how do computers agree when some of them lie",
                "computers agree lie",
            ),
            ("who won the war?", "won war"),
            (
                "why won't the IT team take vitamin D",
                "IT team take vitamin D",
            ),
            ("Wann war die Miete fällig?", "Miete fällig"),
            ("Сколько стоит аренда?", "стоит аренда"),
            ("생일 언제야", "생 생일 일"),
        ];
        for (text, expected) in cases {
            assert_eq!(content(text), expected);
        }
    }

    #[test]
    fn a_contraction_goes_by_its_first_half() {
        assert!(is_function_word("doesn't", Language::ENGLISH));
        assert!(!is_function_word("O'Brien", Language::ENGLISH));
        assert!(!is_function_word("Ida's", Language::ENGLISH));
    }
}
