//! Puts together all that a page draws.

use kurbo::Point;

use super::annotations::TYPED;
use super::glyphs::{Drawing, Glyph};
use super::lines::{Item, LINE_REACH, Line};
use super::{grid, readings};

/// How far before its line a drawn bullet stands.
const BULLET_GAPS: std::ops::Range<f32> = 0.3..2.0;

/// The lines and the ruled tables of a page, with `added` glyphs where they stand among them.
pub(super) fn items(mut drawing: Drawing, added: Vec<Glyph>) -> Vec<Item> {
    readings::attach(&mut drawing.glyphs);
    let mut glyphs = drawing.glyphs;
    for word in added.chunk_by(|a, b| a.y == b.y && a.font != TYPED && b.font != TYPED) {
        let at = place_for(&word[0], &glyphs);
        glyphs.splice(at..at, word.iter().cloned());
    }
    let mut items = grid::items(glyphs, &drawing.rules);
    for item in &mut items {
        if let Item::Line(line) = item {
            add_bullet(line, &drawing.dots);
        }
    }
    items
}

/// Behind the nearest glyph to the left of `added`, or else in its line, or else behind the line above.
fn place_for(added: &Glyph, glyphs: &[Glyph]) -> usize {
    let distance = |glyph: &Glyph| {
        let height = glyph.y - added.y;
        match height.abs() < LINE_REACH * added.size {
            true if glyph.start <= added.start => Some((0, added.start - glyph.start)),
            true => Some((1, glyph.start - added.start)),
            false => (height > 0.0).then_some((2, height)),
        }
    };
    let ranked = glyphs
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(at, it)| Some((distance(it)?, at)));
    match ranked.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) {
        Some(((1, _), at)) => at,
        Some((_, at)) => at + 1,
        None => 0,
    }
}

/// Browsers draw a list's bullets as shapes.
fn add_bullet(line: &mut Line, dots: &[Point]) {
    let is_bullet = |dot: &&Point| {
        let gap = (line.start() - dot.x as f32) / line.size;
        BULLET_GAPS.contains(&gap) && (0.1..0.6).contains(&((dot.y as f32 - line.y) / line.size))
    };
    if let Some(dot) = dots.iter().find(is_bullet).filter(|_| line.angle == 0) {
        line.cells[0].text.insert_str(0, "• ");
        line.cells[0].start = dot.x as f32;
    }
}
