//! Accents that are drawn as glyphs of their own.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::glyphs::Glyph;

pub(super) fn is_accent(sign: char) -> bool {
    combining(sign).is_some()
}

/// The combining mark that `sign` is, or that it looks like when it is drawn over a letter.
fn combining(sign: char) -> Option<char> {
    Some(match sign {
        '`' => '\u{300}',
        _ if sign.is_ascii() => return None,
        '´' => '\u{301}',
        'ˆ' => '\u{302}',
        '˜' => '\u{303}',
        '¯' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        '˝' => '\u{30B}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        '˛' => '\u{328}',
        // The marks of Hebrew and Arabic, which must stay with their letter when a line is turned.
        '\u{591}'..='\u{6ED}' if is_combining_mark(sign) => sign,
        _ => return None,
    })
}

/// Makes one glyph of each letter and the accents that are drawn over it, before or after it.
pub(super) fn attach(glyphs: &mut Vec<Glyph>) {
    /// How many glyphs may be drawn between a letter and its accent.
    const REACH: usize = 3;
    let mut at = 0;
    while at < glyphs.len() {
        let accent = &glyphs[at];
        let mark = accent.letters.first().and_then(combining);
        let distance = |base: &usize| (glyphs[*base].middle() - accent.middle()).abs();
        let is_base = |base: &usize| {
            let letter = &glyphs[*base];
            let slack = if mark == accent.letters.first() {
                letter.size / 2.0
            } else {
                0.0
            };
            letter
                .letters
                .starts_with(|it| it.is_alphabetic() && !is_accent(it))
                && distance(base) < (letter.end - letter.start) / 2.0 + slack
        };
        let near = at.saturating_sub(REACH)..glyphs.len().min(at + REACH + 1);
        let base = mark.and_then(|_| {
            near.filter(is_base)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        });
        let (Some(mark), Some(base)) = (mark, base) else {
            at += 1;
            continue;
        };
        let letters = glyphs[base].letters.text().replace('ı', "i");
        glyphs[base].letters = letters
            .chars()
            .chain([mark])
            .nfc()
            .collect::<String>()
            .as_str()
            .into();
        glyphs.remove(at);
    }
}
