//! Which paragraphs are headings, and of which level.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::body::Body;
use super::glyphs::FontKey;
use super::lines::{NARROWEST_COLUMN, RAISED, commonest, half_points};
use super::marks::{ends_sentence, marker, number_depth};
use super::paragraphs::{LARGE, Paragraph, Piece};
use crate::formats::blocks::Role;

/// Smaller text, against the body, is no heading.
const SMALLEST: f32 = 0.85;
const MOST_LINES: usize = 4;
const MOST_LETTERS: usize = 200;
/// The most letters of a heading that has neither a number nor a larger size.
const MOST_PLAIN_LETTERS: usize = 70;
const DEEPEST_LEVEL: usize = 4;

/// A size in half points, and a font.
type Look = (i32, FontKey);

struct Heading {
    page: usize,
    at: usize,
    look: Look,
    /// How deep its number or its bookmark says that it is.
    depth: Option<usize>,
    /// Whether it needs no other heading of its look to be taken for one.
    is_sure: bool,
}

/// Gives the headings their role. `outline` has the title and the depth of each bookmark.
pub(super) fn mark(pages: &mut [Vec<Piece>], body: &Body, outline: &[(String, usize)]) {
    let outline: FxHashMap<_, _> = outline
        .iter()
        .map(|(title, depth)| (key(title), *depth))
        .collect();
    let mut headings = Vec::new();
    for (page, pieces) in pages.iter().enumerate() {
        let largest = pieces
            .iter()
            .filter_map(Piece::paragraph)
            .filter(|it| may_be_heading(it, body));
        let largest = largest.map(|it| half_points(it.first.size)).max();
        for (at, piece) in pieces.iter().enumerate() {
            let Some(paragraph) = piece.paragraph().filter(|it| may_be_heading(it, body)) else {
                continue;
            };
            let look = (half_points(paragraph.first.size), paragraph.first.font());
            let is_large = paragraph.first.size >= LARGE * body.size;
            let is_title = is_large && Some(look.0) == largest && (page == 0 || at == 0);
            let depth = number_depth(&paragraph.text)
                .or_else(|| outline.get(&key(&paragraph.text)).copied());
            let leads_text = pieces
                .get(at + 1)
                .is_some_and(|next| leads(paragraph, next, body, is_large));
            if is_large || depth.is_some() || is_plain_heading(paragraph) {
                let is_sure = is_title || depth.is_some() || leads_text;
                headings.push(Heading {
                    page,
                    at,
                    look,
                    depth,
                    is_sure,
                });
            }
        }
    }
    // A heading right above another leads no text. On the first page, such lines are mostly names.
    let mut sure = FxHashMap::<Look, usize>::default();
    for heading in headings
        .iter()
        .filter(|it| it.is_sure && it.look.0 as f32 >= LARGE * 2.0 * body.size)
    {
        *sure.entry(heading.look).or_default() += 1;
    }
    headings.retain(|it| {
        it.is_sure
            || sure
                .get(&it.look)
                .is_some_and(|count| *count > usize::from(it.page == 0))
    });
    for (heading, level) in headings.iter().zip(levels(&headings)) {
        if let Piece::Paragraph(paragraph) = &mut pages[heading.page][heading.at] {
            paragraph.role = Role::Heading(level);
        }
    }
}

/// Larger headings stand higher. Those of one size go by their depth, or by that of their look.
fn levels(headings: &[Heading]) -> Vec<usize> {
    let mut depths = FxHashMap::<Look, Vec<(usize, usize)>>::default();
    for heading in headings {
        depths
            .entry(heading.look)
            .or_default()
            .extend(heading.depth.map(|depth| (depth, 1)));
    }
    let usual: FxHashMap<_, _> = depths
        .into_iter()
        .map(|(look, it)| (look, commonest(it.into_iter())))
        .collect();
    let rank = |it: &Heading| {
        (
            Reverse(it.look.0),
            it.depth.or(usual[&it.look]).unwrap_or(usize::MAX),
        )
    };
    // The lines of a title page would push the sections down.
    let mut counts = FxHashMap::<_, usize>::default();
    headings
        .iter()
        .for_each(|it| *counts.entry(rank(it)).or_default() += 1);
    let highest = headings.iter().map(rank).min();
    let is_common =
        |rank: &_| counts[rank] > 1 || headings.len() <= DEEPEST_LEVEL || Some(*rank) == highest;
    let ranks: BTreeSet<_> = headings.iter().map(rank).filter(is_common).collect();
    let level = |it: &Heading| (ranks.range(..rank(it)).count() + 1).min(DEEPEST_LEVEL);
    headings.iter().map(level).collect()
}

/// Whether `paragraph` is short, and looks different from the body.
fn may_be_heading(paragraph: &Paragraph, body: &Body) -> bool {
    let line = &paragraph.first;
    let text = &paragraph.text;
    if paragraph.line_count > MOST_LINES
        || line.angle != body.angle
        || line.size < SMALLEST * body.size
    {
        return false;
    }
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let is_capitals = text.chars().filter(|c| c.is_uppercase()).count() == letters && letters > 3;
    let has_own_font = [line, &paragraph.last]
        .iter()
        .all(|line| line.fonts.iter().all(|font| font.0 != body.font));
    // A line of a table of contents ends in a page number.
    let is_entry = paragraph.last.cells.len() > 1 && text.ends_with(|c: char| c.is_ascii_digit());
    (line.size >= LARGE * body.size || has_own_font || is_capitals)
        && paragraph.role == Role::Body
        && (2..MOST_LETTERS).contains(&letters)
        && letters * 3 > text.chars().count()
        && line.cells.len() <= 2
        && !text.contains(['@', '=', '…', '•'])
        && !is_entry
        && !paragraph.is_caption()
}

fn is_plain_heading(paragraph: &Paragraph) -> bool {
    let text = &paragraph.text;
    paragraph.line_count == 1
        && text.chars().count() <= MOST_PLAIN_LETTERS
        && text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && !ends_sentence(text)
        && !text.ends_with([',', ';'])
}

/// Whether `next` is the text under `heading`.
fn leads(heading: &Paragraph, next: &Piece, body: &Body, is_large: bool) -> bool {
    // Authors come with commas and marks.
    if heading.text.contains(RAISED) || heading.text.matches(',').count() > 1 {
        return false;
    }
    let Some(next) = next.paragraph() else {
        return is_large;
    };
    let is_prose = next.first.width() > NARROWEST_COLUMN * next.first.size
        && (next.line_count > 1 || ends_sentence(&next.text));
    let is_item = marker(&next.text).is_some();
    let is_under = (0.0..5.0 * heading.last.size).contains(&(heading.last.y - next.first.y));
    let is_lesser = next.first.size < LARGE * body.size
        && (is_large || next.first.font() != heading.first.font());
    is_under && is_lesser && (is_prose || is_item)
}

/// The letters of a title, by which a heading and its bookmark are matched.
fn key(title: &str) -> String {
    title
        .chars()
        .filter(|c| c.is_alphabetic())
        .flat_map(char::to_lowercase)
        .collect()
}
