//! Makes equal the spellings that count as the same.
//!
//! Search uses [`fold`]. Paths and links use [`fold_case`], since `resume.md` and `résumé.md` are two files.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The zeros of the Arabic, Persian and Indic digits, in order. Each is followed by its one to nine.
const DIGIT_ZEROS: [u32; 11] = [
    0x660, 0x6F0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66,
];

/// `text` in Unicode's composed form.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// `text` without differences of case, Unicode form or non-breaking spaces, for comparing names.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Letter by letter, so that a part of a path folds as it does within the whole.
    let lower = text.chars().flat_map(char::to_lowercase).map(|c| match c {
        'ς' => 'σ',
        '\u{a0}' => ' ',
        _ => c,
    });
    lower.nfc().collect()
}

/// Drops the differences that people do not mean: case, accents, width, Unicode form, and the
/// keyboard that a letter or digit was typed on.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capital = text.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capital {
            text.to_ascii_lowercase().into()
        } else {
            text.into()
        };
    }
    let mut folded = String::with_capacity(text.len());
    let mut letter = ' ';
    let is_meant = |&c: &char| {
        // The Cyrillic й and ї are letters of their own, and endings are made with them.
        let is_letter_part = matches!((letter, c), ('и', '\u{306}') | ('і', '\u{308}'));
        letter = c;
        is_letter_part || !is_accent(c)
    };
    let lower = text.nfkd().flat_map(char::to_lowercase);
    for c in lower.filter(is_meant).nfc() {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            'ی' | 'ى' | 'ے' => folded.push('ي'),
            'ک' => folded.push('ك'),
            'ہ' | 'ھ' | 'ە' => folded.push('ه'),
            _ => folded.push(ascii_digit(c).unwrap_or(c)),
        }
    }
    folded.into()
}

/// Whether `c` is an accent, a vowel point, or another mark that people often leave out.
fn is_accent(c: char) -> bool {
    matches!(u32::from(c), 0x300..=0x36F | 0x591..=0x5C7 | 0x640 | 0x64B..=0x655 | 0x670 | 0xFE0F)
}

fn ascii_digit(c: char) -> Option<char> {
    let code = u32::from(c);
    let zero = DIGIT_ZEROS.iter().rfind(|&&zero| zero <= code)?;
    char::from_digit(code - zero, 10)
}
