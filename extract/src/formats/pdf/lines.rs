//! From glyphs to lines.

use rustc_hash::FxHashMap;

use super::glyphs::{FontKey, Glyph};
use super::letters::Letters;
use super::{accents, bidi};

/// A narrower line is not running text that was broken at a margin.
pub(super) const NARROWEST_COLUMN: f32 = 14.0;
/// A wider gap is a space.
const SPACE: f32 = 0.14;
/// A wider gap parts the cells of a row.
const CELL_GAP: f32 = 0.95;
/// A glyph further above or below the line starts another.
pub(super) const LINE_REACH: f32 = 0.55;
/// Glyphs whose baselines differ by more stand one above the other.
const STACKED: f32 = 0.4;
/// A line has the size of its largest letters, if one letter in this many has it.
const RARE_SIZE: usize = 8;
/// A glyph this close to its like is drawn twice, to look bold or to have a shadow.
const OVERPRINT: f32 = 0.1;
/// How many glyphs back its like is looked for.
const OVERPRINT_GLYPHS: usize = 300;
/// Stands in a cell's text before and after raised signs, such as the mark of a footnote.
pub(super) const RAISED: char = '\u{1}';

/// The text of each cell of each row. Its lines are parted by `\n`.
pub(super) type Rows = Vec<Vec<String>>;

pub(super) enum Item {
    Line(Line),
    Table(Rows),
}

/// A piece of a line that wide gaps set apart.
#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub text: String,
    pub start: f32,
    pub end: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Line {
    /// At least one, from left to right.
    pub cells: Vec<Cell>,
    pub y: f32,
    pub size: f32,
    pub angle: i16,
    /// Each font, and how many of the line's letters and digits it has. The most used comes first.
    pub fonts: Vec<(FontKey, usize)>,
    pub is_from_right: bool,
}

impl Item {
    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Line(line) => Some(line),
            Self::Table(_) => None,
        }
    }
}

impl Line {
    pub fn start(&self) -> f32 {
        self.cells[0].start
    }

    pub fn end(&self) -> f32 {
        self.cells[self.cells.len() - 1].end
    }

    pub fn width(&self) -> f32 {
        self.end() - self.start()
    }

    pub fn font(&self) -> FontKey {
        self.fonts.first().map_or(FontKey::default(), |font| font.0)
    }

    pub fn text(&self) -> String {
        let mut texts: Vec<_> = self.cells.iter().map(|cell| cell.text.as_str()).collect();
        if self.is_from_right {
            texts.reverse();
        }
        texts.join(" ")
    }

    pub fn has_size_of(&self, other: &Self) -> bool {
        (self.size - other.size).abs() < 0.07 * self.size
    }
}

pub(super) fn half_points(size: f32) -> i32 {
    (size * 2.0).round() as i32
}

/// The key with the greatest sum of weights.
pub(super) fn commonest<K: Copy + Ord + std::hash::Hash>(
    weighted: impl Iterator<Item = (K, usize)>,
) -> Option<K> {
    let mut sums = FxHashMap::<K, usize>::default();
    for (key, weight) in weighted {
        *sums.entry(key).or_default() += weight;
    }
    sums.into_iter()
        .max_by_key(|&(key, sum)| (sum, key))
        .map(|it| it.0)
}

/// The lines that glyphs make, in the order in which they are drawn.
pub(super) fn of(glyphs: Vec<Glyph>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut gathered: Vec<Glyph> = Vec::new();
    // The baseline and the size of the line's large letters, and how far they reach.
    let (mut y, mut size, mut end) = (0.0, 0.0_f32, 0.0_f32);
    for glyph in glyphs {
        let is_space = glyph.letters.is_space();
        // An initial that is several lines tall reaches no further than the letters beside it.
        let reach = LINE_REACH * size.max(glyph.size).min(2.0 * size.min(glyph.size));
        let continues = gathered
            .last()
            .is_some_and(|last| last.angle == glyph.angle && (y - glyph.y).abs() < reach);
        if !continues && is_space {
            continue;
        } else if !continues {
            lines.extend(line(&mut gathered));
            (size, end) = (0.0, f32::MIN);
        } else if glyph.middle() < end && is_overprint(&glyph, &gathered) {
            continue;
        }
        if glyph.size >= 0.9 * size && !is_space && !glyph.letters.starts_with(accents::is_accent)
            || size == 0.0
        {
            (y, size) = (glyph.y, glyph.size);
        }
        end = end.max(glyph.end);
        gathered.push(glyph);
    }
    lines.extend(line(&mut gathered));
    lines
}

fn is_overprint(glyph: &Glyph, earlier: &[Glyph]) -> bool {
    let is_alike = |other: &Glyph| {
        let offset = (other.start - glyph.start)
            .abs()
            .max((other.y - glyph.y).abs());
        offset < OVERPRINT * glyph.size && other.letters == glyph.letters
    };
    glyph.end - glyph.start > OVERPRINT * glyph.size
        && earlier.iter().rev().take(OVERPRINT_GLYPHS).any(is_alike)
}

/// Takes the glyphs of one line.
fn line(glyphs: &mut Vec<Glyph>) -> Option<Line> {
    accents::attach(glyphs);
    let letters = || glyphs.iter().filter_map(|glyph| glyph.letters.first());
    let is_mixed = letters().any(bidi::is_right_to_left);
    let is_from_right = is_mixed && bidi::is_mostly_right_to_left(letters());
    let is_capitals =
        !letters().any(char::is_lowercase) && letters().filter(|it| it.is_uppercase()).count() > 3;
    if is_mixed {
        glyphs.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    } else {
        sort_pieces(glyphs);
    }
    let mut fonts = Vec::new();
    let mut sizes = Vec::new();
    let has_words = glyphs
        .iter()
        .any(|glyph| glyph.letters.starts_with(char::is_alphanumeric));
    let counts = |sign: char| sign.is_alphanumeric() || (!has_words && sign != ' ');
    for glyph in glyphs
        .iter()
        .filter(|glyph| glyph.letters.starts_with(counts))
    {
        count(&mut fonts, glyph.font);
        count(&mut sizes, half_points(glyph.size));
    }
    fonts.sort_by_key(|font| std::cmp::Reverse(font.1));
    let total: usize = sizes.iter().map(|size| size.1).sum();
    // Small capitals are of their first letter's size.
    let frequent = sizes
        .iter()
        .filter(|(_, count)| is_capitals || count * RARE_SIZE >= total);
    let size = frequent.map(|size| size.0).max();
    let usual = glyphs
        .iter()
        .find(|glyph| size.is_none_or(|size| size == half_points(glyph.size)))?;
    let mut line = Line {
        cells: Vec::new(),
        y: usual.y,
        size: usual.size.max(f32::MIN_POSITIVE),
        angle: usual.angle,
        fonts,
        is_from_right,
    };
    line.cells = cells(glyphs, &line, is_mixed);
    glyphs.clear();
    Some(line).filter(|line| !line.cells.is_empty())
}

fn count<K: PartialEq>(counts: &mut Vec<(K, usize)>, key: K) {
    match counts.iter_mut().find(|known| known.0 == key) {
        Some(known) => known.1 += 1,
        None => counts.push((key, 1)),
    }
}

/// Puts the pieces of a line from left to right, if they were not drawn so. Pieces that overlap stay whole.
fn sort_pieces(glyphs: &mut Vec<Glyph>) {
    let follows = |a: &Glyph, b: &Glyph| b.start > a.start - 2.0 * a.size;
    if glyphs.is_sorted_by(follows) {
        return;
    }
    let is_near = |a: &Glyph, b: &Glyph| follows(a, b) && b.start < a.end + CELL_GAP * a.size;
    let mut pieces: Vec<_> = glyphs.chunk_by(is_near).collect();
    pieces.sort_by(|a, b| a[0].start.total_cmp(&b[0].start));
    *glyphs = pieces.concat();
}

fn cells(glyphs: &[Glyph], line: &Line, is_mixed: bool) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut letters: Vec<Letters> = Vec::new();
    let mut end_cell = |letters: &mut Vec<Letters>, start, end| {
        let mut text = String::new();
        if is_mixed {
            text = bidi::logical(letters, line.is_from_right);
        } else {
            letters
                .iter()
                .for_each(|letters| letters.write_to(&mut text));
        }
        letters.clear();
        if !text.trim().is_empty() {
            cells.push(Cell {
                text: text.trim().into(),
                start,
                end,
            });
        }
    };
    let (mut start, mut end) = (0.0, 0.0_f32);
    let (mut has_space, mut was_raised) = (false, false);
    let mut last: Option<&Glyph> = None;
    for glyph in glyphs {
        if glyph.letters.is_space() {
            has_space = true;
            continue;
        }
        let gap = (glyph.start - end)
            / glyph
                .size
                .max(last.map_or(0.0, |last| last.size.min(line.size)));
        let is_apart = last.is_some_and(|last| {
            // A subscript under a superscript is no part of it.
            let is_stacked =
                glyph.middle() < end && (glyph.y - last.y).abs() > STACKED * glyph.size;
            gap > SPACE.max(letter_spacing(last, glyph))
                || is_stacked
                || glyph.start < last.start - 2.0 * line.size
        });
        let is_new_cell = last.is_none() || gap > CELL_GAP;
        let is_raised = !is_mixed && is_raised(glyph, line, was_raised);
        if was_raised && (!is_raised || is_new_cell) {
            letters.push(Letters::One(RAISED));
            was_raised = false;
        }
        if is_new_cell {
            end_cell(&mut letters, start, end);
            (start, end) = (glyph.start, glyph.end);
        } else if (has_space || is_apart) && !letters.last().is_some_and(Letters::is_space) {
            letters.push(Letters::One(' '));
        }
        if is_raised && !was_raised {
            letters.push(Letters::One(RAISED));
        }
        letters.push(glyph.letters.clone());
        end = end.max(glyph.end);
        (has_space, was_raised, last) = (false, is_raised, Some(glyph));
    }
    letters.extend(was_raised.then_some(Letters::One(RAISED)));
    end_cell(&mut letters, start, end);
    cells
}

/// How far apart two glyphs may stand without a space. Chinese and Japanese are justified between letters.
fn letter_spacing(before: &Glyph, after: &Glyph) -> f32 {
    let is_spread =
        before.letters.starts_with(is_unspaced) && after.letters.starts_with(is_unspaced);
    if is_spread { CELL_GAP / 2.0 } else { 0.0 }
}

/// Whether `letter` is of a script that has no spaces between its words.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF60}')
}

fn is_raised(glyph: &Glyph, line: &Line, follows_raised: bool) -> bool {
    let is_mark = |sign: char| {
        sign.is_ascii_digit()
            || sign.is_ascii_lowercase()
            || sign == '−'
            || (follows_raised && ",-–+/".contains(sign))
    };
    glyph.size < 0.85 * line.size
        && glyph.y > line.y + 0.2 * line.size
        && glyph.letters.starts_with(is_mark)
}
