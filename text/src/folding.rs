//! Makes equal the spellings that count as the same.
//!
//! Search uses [`fold`]. Paths and links use [`fold_case`], since `resume.md` and `résumé.md` are two files.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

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

/// Drops the differences that people do not mean: case, accents, width and Unicode form.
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
    let is_accent =
        |c: &char| matches!(u32::from(*c), 0x300..=0x36F | 0x591..=0x5C7 | 0x64B..=0x652 | 0xFE0F);
    for c in text
        .nfkd()
        .flat_map(char::to_lowercase)
        .filter(|c| !is_accent(c))
        .nfc()
    {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded.into()
}
