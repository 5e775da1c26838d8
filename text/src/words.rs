//! Words and search terms.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;

use arrayvec::ArrayString;
use rustc_hash::FxBuildHasher;
use unicode_normalization::char::is_combining_mark;

use crate::folding::fold;
use crate::languages::stem;

/// Longer runs of letters are hashes or encoded data, which nobody types.
const MAX_WORD_CHARS: usize = 64;

const RECENT_WORDS: usize = 8192;
/// The most bytes of a word that is remembered, so that it fills one cache line with its term.
const RECENT_BYTES: usize = 28;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Recent {
    word: ArrayString<RECENT_BYTES>,
    term: ArrayString<RECENT_BYTES>,
}

thread_local! {
    /// Words and their terms, by hash. Most words of a text have come before, and stemming is slow.
    static RECENT: RefCell<Vec<Recent>> = RefCell::new(vec![Recent::default(); RECENT_WORDS]);
}

/// One searchable unit of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// Where it stands, in bytes.
    pub range: Range<usize>,
    /// Its folded and stemmed form.
    pub term: String,
}

/// Whether `c` belongs to a script in which spaces do not set words off from their neighbours or
/// endings: Chinese, Japanese, Korean, Thai, Lao, Myanmar and Khmer.
pub fn is_cjk(c: char) -> bool {
    matches!(u32::from(c),
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1100..=0x11FF | 0x1780..=0x17FF | 0x3005..=0x3007 | 0x3041..=0x30FA
        | 0x30FC..=0x30FF | 0x3131..=0x318E | 0x3400..=0x9FFF | 0xAC00..=0xD7FF | 0xF900..=0xFAFF
        | 0xFF66..=0xFF9F | 0x2_0000..=0x3_134F)
}

/// Whether `c` completes the character before it, as accents and decomposed Hangul do.
pub fn is_joining(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c) || matches!(u32::from(c), 0x1160..=0x11FF | 0xFF9E | 0xFF9F))
}

/// The words of `text`, in order. A run of CJK gives each character and each pair of neighbours,
/// interleaved, so that any part of a run is a contiguous part of its words.
pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    each_word(text, |range, term| {
        words.push(Word {
            range,
            term: term.to_owned(),
        })
    });
    words
}

/// A term as a number, for comparing many of them quickly.
pub type TermHash = u64;

/// The hash of a [`Word::term`].
pub fn term_hash(term: &str) -> TermHash {
    FxBuildHasher.hash_one(term)
}

/// The hashes of the terms of `text`, in order.
pub fn term_hashes(text: &str) -> Vec<TermHash> {
    let mut hashes = Vec::new();
    each_word(text, |_, term| hashes.push(term_hash(term)));
    hashes
}

/// Where the words of `text` stand. Each CJK character is a word of its own.
pub fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let tokens = tokens(text).filter(|token| token.kind != TokenKind::Emoji);
    tokens.map(|token| token.range)
}

/// A name as a person would type it: folded words between single spaces. A name with no letters or
/// digits stays as it is.
pub fn name_key(name: &str) -> String {
    let folded = fold(name);
    let mut key = String::with_capacity(folded.len());
    let mut rest = &*folded;
    let is_inside = |c: char| c.is_alphanumeric() || is_joining(c);
    while let Some(start) = rest.find(is_inside) {
        rest = &rest[start..];
        let letters = rest.find(|c| !is_inside(c)).unwrap_or(rest.len());
        let end = letters + sign_length(&rest[..letters], &rest[letters..]);
        if !key.is_empty() {
            key.push(' ');
        }
        key.push_str(&rest[..end]);
        rest = &rest[end..];
    }
    if key.is_empty() {
        folded.trim().to_owned()
    } else {
        key
    }
}

/// [`words`], without a copy of each term. `visit` must not split text into words itself.
pub fn each_word(text: &str, mut visit: impl FnMut(Range<usize>, &str)) {
    let mut visit = |range, term: &str| {
        if !term.is_empty() {
            visit(range, term);
        }
    };
    RECENT.with_borrow_mut(|recent| {
        each_range(text, |range| {
            let word = &text[range.clone()];
            let known = &mut recent[FxBuildHasher.hash_one(word) as usize % RECENT_WORDS];
            if known.word == *word {
                return visit(range, &known.term);
            }
            let folded = fold(word);
            let stemmed = stem(&folded);
            // Compatibility forms can expand to several words, and a term holds no space.
            let term = stemmed.split_ascii_whitespace().next().unwrap_or_default();
            if let (Ok(word), Ok(term)) = (word.try_into(), term.try_into()) {
                *known = Recent { word, term };
            }
            visit(range, term);
        });
    });
}

/// The ranges that become terms: each token, and each pair of neighbouring CJK characters.
fn each_range(text: &str, mut emit: impl FnMut(Range<usize>)) {
    let mut last_cjk: Option<Range<usize>> = None;
    for token in tokens(text).filter(|token| token.length <= MAX_WORD_CHARS) {
        if token.kind == TokenKind::Cjk
            && let Some(before) = last_cjk.replace(token.range.clone())
            && before.end == token.range.start
        {
            emit(before.start..token.range.end);
        }
        emit(token.range);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TokenKind {
    /// A run of letters and digits in a script that sets words off with spaces.
    Spaced,
    Cjk,
    Emoji,
}

struct Token {
    kind: TokenKind,
    range: Range<usize>,
    /// In characters.
    length: usize,
}

/// The one place where text is split into words.
fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut chars = text[at..].char_indices();
        let (gap, first, kind) = chars.find_map(|(gap, c)| Some((gap, c, kind_of(c)?)))?;
        let start = at + gap;
        let continues = |c: &char| match kind {
            TokenKind::Spaced if c.is_ascii() => c.is_ascii_alphanumeric(),
            TokenKind::Spaced => kind_of(*c) == Some(TokenKind::Spaced) || is_joining(*c),
            TokenKind::Cjk => is_joining(*c),
            TokenKind::Emoji => false,
        };
        let mut length = 1;
        at = start + first.len_utf8();
        for c in text[at..].chars().take_while(continues) {
            at += c.len_utf8();
            length += 1;
        }
        at += sign_length(&text[start..at], &text[at..]);
        Some(Token {
            kind,
            range: start..at,
            length,
        })
    })
}

/// How many bytes of what comes `after` a word belong to it: `C++`, `C#` and `F#` are not `C` and `F`.
fn sign_length(word: &str, after: &str) -> usize {
    if !matches!(word.as_bytes(), [letter] if letter.is_ascii_alphabetic()) {
        return 0;
    }
    match after.strip_prefix('#') {
        // In `[[A#Heading]]` it leads to a place.
        Some(rest) if !rest.starts_with(|c: char| c.is_alphanumeric() || c == '^') => 1,
        _ if after.starts_with("++") => 2,
        _ => 0,
    }
}

#[inline]
fn kind_of(c: char) -> Option<TokenKind> {
    match c {
        _ if c.is_ascii() => c.is_ascii_alphanumeric().then_some(TokenKind::Spaced),
        _ if is_cjk(c) => Some(TokenKind::Cjk),
        _ if c.is_alphanumeric() => Some(TokenKind::Spaced),
        '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}' => Some(TokenKind::Emoji),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    fn terms_of(text: &str) -> String {
        let terms: Vec<_> = words(text).into_iter().map(|word| word.term).collect();
        terms.join(" ")
    }

    #[test]
    fn folds_and_stems() {
        assert_eq!(
            terms_of("Running JALAPEÑOS, Straße; LM-204 🌵"),
            "run jalapeno strass lm 204 🌵"
        );
    }

    #[test]
    fn a_sign_makes_another_word_of_a_letter() {
        assert_eq!(
            terms_of("C, C++17, C# and [[A#Top]]"),
            "c c++ 17 c# and a top"
        );
        assert_eq!(name_key("C++ & C# (notes)"), "c++ c# notes");
    }

    #[test]
    fn russian_endings_with_a_short_i_are_removed() {
        assert_eq!(terms_of("новый музей ёлкой"), terms_of("новая музеи елка"));
    }

    #[test]
    fn arabic_and_persian_keyboards_give_the_same_terms() {
        assert_eq!(
            terms_of("علي كتاب أحمد ١٢٣"),
            terms_of("علی کتـاب احمد ۱۲۳")
        );
        assert_eq!(terms_of("١٢٣ १२३"), "123 123");
    }

    #[test]
    fn splits_where_the_script_changes() {
        assert_eq!(
            terms_of("Obsidian은 图书馆"),
            "obsidian 은 图 图书 书 书馆 馆"
        );
    }

    #[test]
    fn decomposed_text_gives_the_same_terms() {
        let text = "Jalapeño 도서관에서 がっこう";
        assert_eq!(terms_of(&text.nfd().collect::<String>()), terms_of(text));
    }
}
