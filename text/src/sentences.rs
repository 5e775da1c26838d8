//! Sentence boundaries in Markdown, where a line break ends a sentence too.

use std::ops::Range;

use memchr::{memchr2, memrchr2};

use crate::languages::{Language, Languages};

/// How far [`sentence_around`] looks to each side.
const REACH: usize = 200;
/// Abbreviations that a name or a number follows. Capitalised ones of up to two letters need no entry.
const ABBREVIATIONS: [&str; 20] = [
    "Mrs", "Prof", "Mme", "Mlle", "Sra", "Dra", "Str", "Tel", "Fig", "vs", "ca", "approx", "bzw",
    "ggf", "inkl", "tel", "ул", "им", "г", "д",
];
/// How the months begin in German, which writes the day with a full stop before them.
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez",
];

/// The byte ranges of the sentences of `text`, without the space around them.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut push = |range: Range<usize>| {
        let piece = &text[range.clone()];
        let start = range.end - piece.trim_start().len();
        if start < range.end {
            ranges.push(start..range.start + piece.trim_end().len());
        }
    };
    let mut start = 0;
    for (at, c) in text.char_indices() {
        let mut end = at + c.len_utf8();
        let ends = match c {
            '\n' | '\r' | '。' | '！' | '？' | '।' => true,
            '.' | '!' | '?' => {
                let rest = text[end..].trim_start_matches(['"', '”', '’', ')', '*']);
                end = text.len() - rest.len();
                let before = &text[start.min(at)..at];
                let goes_on = || c == '.' && (is_abbreviation(before) || is_ordinal(before, rest));
                rest.starts_with(' ')
                    && !rest.trim_start_matches(' ').starts_with(char::is_lowercase)
                    && !goes_on()
            }
            _ => false,
        };
        if ends && end > start {
            push(start..end);
            start = end;
        }
    }
    push(start..text.len());
    ranges
}

/// Whether a full stop after `before` follows an initial, a title such as "Dr" or a list number.
fn is_abbreviation(before: &str) -> bool {
    let word = before
        .rsplit(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let short = word.len() <= 2 && word.starts_with(|c: char| c.is_ascii_uppercase());
    let dotted = word.len() == 1 && before[..before.len() - 1].ends_with('.');
    let list_number =
        word.len() == before.trim_start().len() && word.bytes().all(|byte| byte.is_ascii_digit());
    (short && !word.ends_with(|c: char| word.len() == 2 && !c.is_ascii_lowercase()))
        || dotted
        || list_number
        || ABBREVIATIONS.contains(&word)
}

/// Whether a full stop between `before` and `after` makes an ordinal number, as in "31. Juli" and "im 3. Stock".
fn is_ordinal(before: &str, after: &str) -> bool {
    let lead = before.trim_end_matches(|c: char| c.is_ascii_digit());
    if !(1..=2).contains(&(before.len() - lead.len())) {
        return false;
    }
    let article = lead
        .strip_suffix(' ')
        .and_then(|lead| lead.rsplit(' ').next());
    let languages = Languages::with_function_word(article.unwrap_or_default());
    let follows_article = languages.iter().any(Language::joins_words)
        && (!languages.contains(Language::ENGLISH) || article == Some("am"));
    follows_article || MONTHS.iter().any(|month| after[1..].starts_with(month))
}

/// The sentence or sentences of `text` that hold `range`, cut short if they run on.
pub fn sentence_around(text: &str, range: Range<usize>) -> &str {
    let from = text.floor_char_boundary(range.start.saturating_sub(REACH));
    let to = text.ceil_char_boundary(range.end.min(range.start + REACH) + REACH);
    // No sentence goes on past its line.
    let line_start = memrchr2(b'\n', b'\r', &text.as_bytes()[from..range.start]);
    let from = line_start.map_or(from, |at| from + at + 1);
    let rest = text.as_bytes().get(range.end..to).unwrap_or_default();
    let to = memchr2(b'\n', b'\r', rest).map_or(to, |at| range.end + at);
    let window = &text[from..to];
    let mut touching = sentences(window)
        .into_iter()
        .filter(|found| from + found.end > range.start && from + found.start < range.end);
    let Some(first) = touching.next() else {
        return "";
    };
    &window[first.start..touching.next_back().map_or(first.end, |last| last.end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_initials_and_numbers_whole() {
        let text = "1. Dr. J. Doe paid 3.50 in the U.S. Mint. \"Done.\" 好。Next\r\nline";
        let found: Vec<_> = sentences(text)
            .into_iter()
            .map(|range| &text[range])
            .collect();
        assert_eq!(
            found,
            [
                "1. Dr. J. Doe paid 3.50 in the U.S. Mint.",
                "\"Done.\"",
                "好。",
                "Next",
                "line"
            ]
        );
    }

    #[test]
    fn an_ordinal_number_ends_no_sentence() {
        for text in [
            "Frist: 31. Juli 2027.",
            "Sie wohnt im 3. Stock bei Dr. Weber.",
        ] {
            assert_eq!(sentences(text).len(), 1, "{text}");
        }
        assert_eq!(sentences("I gave it 5. Then I slept.").len(), 2);
    }

    #[test]
    fn finds_the_sentence_of_a_link() {
        assert_eq!(
            sentence_around("One. See [[Two]] here. Three.", 9..16),
            "See [[Two]] here."
        );
    }
}
