//! Further terms under which a word is indexed: its stem in its own language, and its end.
//!
//! Every word has the [term](crate::Word::term) that its script gives it, so a query needs no
//! language to find it. A variant stands at the same position, and begins with a sign that no term has.

use crate::folding::fold;
use crate::languages::Language;
use crate::words::each_word;

/// Stands between the terms of one position.
pub const VARIANT_SEPARATOR: char = '\t';

/// The fewest letters of a stem that may be a compound, in a language that joins words and in any other.
const MIN_COMPOUND_CHARS: usize = 7;
const MIN_LONG_WORD_CHARS: usize = 11;
/// The fewest letters of a stem that is looked for as a part of these. A shorter one is mostly an ending.
const MIN_COMPOUND_PART_CHARS: usize = 3;
const MIN_LONG_WORD_PART_CHARS: usize = 6;
/// A shorter word has no ending.
const MIN_STEMMED_BYTES: usize = 3;

/// Appends the terms of `text` to `out`, each with its variants and then a space, and returns how
/// many words there were. A line that is too short to tell its language is taken to be in `usual`.
pub fn index_terms(text: &str, usual: Language, out: &mut String) -> u32 {
    let mut count = 0;
    for line in text
        .lines()
        .filter(|line| line.contains(|c: char| c.is_ascii_alphanumeric() || !c.is_ascii()))
    {
        let language = Language::of(line).unwrap_or(usual);
        each_word(line, |range, term| {
            out.push_str(term);
            for variant in variants(&line[range], term, language) {
                out.push(VARIANT_SEPARATOR);
                out.push_str(&variant);
            }
            out.push(' ');
            count += 1;
        });
    }
    count
}

/// The variants of `word`, whose term is `term`, in a text of `language`.
pub fn variants(word: &str, term: &str, language: Language) -> impl Iterator<Item = String> {
    let stem = own_stem(word, language);
    let end = match &stem {
        Some(stem) if language.joins_words() => reversed(stem, language, MIN_COMPOUND_CHARS),
        _ => reversed(term, Language::ENGLISH, MIN_LONG_WORD_CHARS),
    };
    let stem = stem.map(|stem| stem_prefix(language) + &stem);
    stem.into_iter().chain(end)
}

/// What all [stem variants](stem_variant) of `language` begin with.
pub fn stem_prefix(language: Language) -> String {
    format!("@{}:", language.code())
}

/// The variant that `word` shares with its other forms in `language`.
pub fn stem_variant(word: &str, language: Language) -> Option<String> {
    Some(stem_prefix(language) + &own_stem(word, language)?)
}

/// What the variants of the longer words begin with that end in `word`: in a `language` that joins
/// words, or for English in any other.
pub fn end_prefix(word: &str, term: &str, language: Language) -> Option<String> {
    match language {
        Language::ENGLISH => reversed(term, language, MIN_LONG_WORD_PART_CHARS),
        _ if language.joins_words() => reversed(
            &own_stem(word, language)?,
            language,
            MIN_COMPOUND_PART_CHARS,
        ),
        _ => None,
    }
}

fn own_stem(word: &str, language: Language) -> Option<String> {
    if !language.has_own_stemmer() || word.len() < MIN_STEMMED_BYTES || !is_spelled(word) {
        return None;
    }
    let stem = fold(&language.stem(word)?).into_owned();
    (!stem.is_empty() && !stem.contains(char::is_whitespace)).then_some(stem)
}

/// Backwards, so that the words with one end stand together in the dictionary.
fn reversed(stem: &str, language: Language, min_chars: usize) -> Option<String> {
    if stem.len() < min_chars || stem.chars().count() < min_chars || !is_spelled(stem) {
        return None;
    }
    let mut variant = format!("<{}:", language.code());
    variant.extend(stem.chars().rev());
    Some(variant)
}

fn is_spelled(word: &str) -> bool {
    !word.contains(|c: char| c.is_numeric() || crate::words::is_cjk(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indexed(text: &str) -> Vec<String> {
        let mut out = String::new();
        index_terms(text, Language::ENGLISH, &mut out);
        out.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn a_line_is_stemmed_in_its_own_language() {
        let text = "Fed the cat.\nLes chevaux sont dans le pré.";
        let french = Language::of(text.lines().last().unwrap()).unwrap();
        assert!(indexed(text).contains(&stem_variant("cheval", french).unwrap()));
        assert_eq!(indexed("Fed the cat."), ["fed", "the", "cat"]);
    }

    #[test]
    fn a_compound_is_found_by_its_end() {
        let text = "Die Hausratversicherungen sind nicht teuer.";
        let german = Language::of(text).unwrap();
        let prefix = end_prefix("Versicherung", "versicherung", german).unwrap();
        assert!(indexed(text).iter().any(|term| term.starts_with(&prefix)));
        assert_eq!(end_prefix("ship", "ship", Language::ENGLISH), None);
    }
}
