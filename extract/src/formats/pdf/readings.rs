//! Furigana: small kana above a word, which would otherwise cut its line in pieces.

use super::glyphs::Glyph;

/// A reading is at most this large, against its word.
const READING_SIZE: f32 = 0.65;
/// How far above the word's baseline it stands.
const HEIGHTS: std::ops::Range<f32> = 0.5..1.4;
/// How far below a reading its word is looked for, in units of the reading's size.
const REACH: f32 = 3.5;

fn is_kana(glyph: &Glyph) -> bool {
    glyph
        .letters
        .starts_with(|letter| matches!(letter, '\u{3041}'..='\u{30FF}'))
}

/// Moves each reading behind its word, in brackets.
pub(super) fn attach(glyphs: &mut Vec<Glyph>) {
    // The places of the letters that may have a reading, from the page's foot.
    let mut bases: Vec<usize> = (0..glyphs.len())
        .filter(|at| is_han(&glyphs[*at]))
        .collect();
    if bases.is_empty() {
        return;
    }
    bases.sort_by(|a, b| glyphs[*a].y.total_cmp(&glyphs[*b].y));
    let mut readings = vec![String::new(); glyphs.len()];
    let mut is_moved = vec![false; glyphs.len()];
    for (at, small) in glyphs.iter().enumerate() {
        if !is_kana(small) {
            continue;
        }
        let distance = |base: &Glyph| (base.middle() - small.middle()).abs();
        let is_under = |base: &Glyph| {
            small.size <= READING_SIZE * base.size
                && HEIGHTS.contains(&((small.y - base.y) / base.size))
                && distance(base) < base.size
                && base.angle == small.angle
        };
        let below = bases[..bases.partition_point(|base| glyphs[*base].y < small.y)]
            .iter()
            .rev();
        let mut near = below.take_while(|base| small.y - glyphs[**base].y < REACH * small.size);
        let Some(&base) = near.find(|base| is_under(&glyphs[**base])) else {
            continue;
        };
        small
            .letters
            .write_to(&mut readings[word_end(glyphs, base)]);
        is_moved[at] = true;
    }
    for (glyph, reading) in glyphs
        .iter_mut()
        .zip(readings)
        .filter(|it| !it.1.is_empty())
    {
        glyph.letters = format!("{}({reading})", glyph.letters.text())
            .as_str()
            .into();
    }
    let mut is_moved = is_moved.into_iter();
    glyphs.retain(|_| is_moved.next() != Some(true));
}

/// The last letter of the word that has the letter at `at`. A reading behind each letter would part the word.
fn word_end(glyphs: &[Glyph], at: usize) -> usize {
    let letter = &glyphs[at];
    let large = glyphs
        .iter()
        .enumerate()
        .skip(at)
        .filter(|(_, next)| next.size > READING_SIZE * letter.size);
    let word = large.take_while(|(_, next)| is_han(next) && next.start >= letter.start);
    word.last().map_or(at, |(last, _)| last)
}

fn is_han(glyph: &Glyph) -> bool {
    glyph
        .letters
        .starts_with(|letter| matches!(letter, '々' | '\u{3400}'..='\u{9FFF}'))
}
