//! From lines to paragraphs, lists and code.

use super::body::Body;
use super::columns::{self, Aligned};
use super::lines::{Item, Line, NARROWEST_COLUMN, Rows, is_unspaced};
use super::marks::{Marker, ends_sentence, marker, number_depth};
use crate::formats::blocks::Role;

/// Lines whose starts differ by more are indented against each other.
pub(super) const INDENT: f32 = 0.6;
/// Justified lines end this close to one another.
const JUSTIFIED: f32 = 0.15;
/// A line may leave this share of its width free, and still be full.
const RAGGED: f32 = 0.15;
/// Lines that are closer than this overlap, and are parts of one.
const OVERLAP: f32 = 0.85;
/// How many lines above and below show where a column ends.
const NEIGHBOURS: usize = 4;
/// The width of a letter of code.
const CODE_LETTER: f32 = 0.56;
/// Text this much larger than the body may be a heading for its size alone.
pub(super) const LARGE: f32 = 1.15;

pub(super) enum Piece {
    Paragraph(Paragraph),
    Table(Rows),
}

pub(super) struct Paragraph {
    /// Its lines, parted by `\n`.
    pub text: String,
    pub role: Role,
    pub first: Line,
    pub last: Line,
    pub line_count: usize,
    /// Whether its last line reaches the margin.
    pub is_full: bool,
    /// Whether its first line starts further in than its second.
    pub is_indented: bool,
    /// Whether its first two lines end together.
    pub is_justified: bool,
    /// Whether it goes on at the top of the next page.
    pub is_unfinished: bool,
}

impl Piece {
    pub fn paragraph(&self) -> Option<&Paragraph> {
        match self {
            Self::Paragraph(paragraph) => Some(paragraph),
            Self::Table(_) => None,
        }
    }
}

impl Paragraph {
    /// Whether it starts as `Figure 3:` or `Table II.` does, in any language.
    pub fn is_caption(&self) -> bool {
        let mut words = self.text.split_whitespace();
        let (name, number) = (
            words.next().unwrap_or_default(),
            words.next().unwrap_or_default(),
        );
        let is_number = number.starts_with(|c: char| c.is_ascii_digit() || "IVX".contains(c))
            && !number.contains(char::is_lowercase);
        let is_known = ["fig", "tab", "abb"]
            .iter()
            .any(|start| name.to_lowercase().starts_with(start));
        is_number
            && !name.starts_with(char::is_lowercase)
            && (number.ends_with([':', '.']) || (is_known && self.line_count < 3))
    }
}

/// The paragraphs and tables of a page.
pub(super) fn of(items: Vec<Item>, body: &Body) -> Vec<Piece> {
    let mut page = Page {
        pieces: Vec::new(),
        widest_step: widest_step(&items),
        body,
    };
    let mut lines = Vec::new();
    for item in items {
        match item {
            Item::Line(line) => lines.push(line),
            Item::Table(rows) => {
                page.add_lines(&std::mem::take(&mut lines));
                page.pieces.push(Piece::Table(rows));
            }
        }
    }
    page.add_lines(&lines);
    page.pieces
}

/// How far `below` stands under `above`.
fn step(above: &Line, below: &Line) -> f32 {
    (above.y - below.y) / above.size.max(below.size)
}

/// The widest step between two lines of a paragraph.
fn widest_step(items: &[Item]) -> f32 {
    let steps = items.windows(2).filter_map(|pair| {
        let (above, below) = (pair[0].line()?, pair[1].line()?);
        let is_wrapped =
            above.width() > NARROWEST_COLUMN * above.size && !ends_sentence(&above.text());
        is_wrapped.then(|| step(above, below))
    });
    let mut steps: Vec<f32> = steps.filter(|step| *step > 0.8).collect();
    steps.sort_by(f32::total_cmp);
    // Most steps are within paragraphs, and those are the small ones.
    let usual = steps.get(steps.len() / 4).copied().unwrap_or(0.0);
    (usual * 1.2).clamp(1.45, 2.8)
}

/// Where `line` starts and ends, measured in the direction in which `like` is read.
fn extent(line: &Line, like: &Line) -> (f32, f32) {
    if like.is_from_right {
        (-line.end(), -line.start())
    } else {
        (line.start(), line.end())
    }
}

struct Page<'a> {
    pieces: Vec<Piece>,
    widest_step: f32,
    body: &'a Body,
}

impl Page<'_> {
    fn add_lines(&mut self, lines: &[Line]) {
        let (mut text_start, mut at) = (0, 0);
        while at < lines.len() {
            let aligned = (!self.body.is_code(&lines[at])).then(|| columns::find(&lines[at..]));
            let Some((aligned, count)) = aligned.flatten() else {
                at += 1;
                continue;
            };
            self.add_text(&lines[text_start..at]);
            match aligned {
                Aligned::Table(rows) => self.pieces.push(Piece::Table(rows)),
                Aligned::Text(lines) => self.add_text(&lines),
            }
            at += count;
            text_start = at;
        }
        self.add_text(&lines[text_start..]);
    }

    fn add_text(&mut self, lines: &[Line]) {
        let mut open: Option<Paragraph> = None;
        for (at, line) in lines.iter().enumerate() {
            let text = without_leaders(line.text());
            let room = room_after(lines, at);
            match &mut open {
                Some(paragraph)
                    if self.continues(paragraph, line, &text, room_after(lines, at - 1)) =>
                {
                    paragraph.add(line, &text);
                }
                _ => self
                    .pieces
                    .extend(open.replace(self.start(line, text)).map(Piece::Paragraph)),
            }
            if let Some(paragraph) = &mut open {
                paragraph.is_full = room.is_some_and(|room| room < RAGGED * line.width());
            }
        }
        self.pieces.extend(open.map(Piece::Paragraph));
    }

    fn start(&self, line: &Line, text: String) -> Paragraph {
        Paragraph {
            text,
            role: if self.body.is_code(line) {
                Role::Code
            } else {
                Role::Body
            },
            first: line.clone(),
            last: line.clone(),
            line_count: 1,
            is_full: false,
            is_indented: false,
            is_justified: false,
            is_unfinished: false,
        }
    }

    /// Whether `next`, which has `text`, belongs to `paragraph`, whose last line has `room` after it.
    fn continues(&self, paragraph: &Paragraph, next: &Line, text: &str, room: Option<f32>) -> bool {
        let last = &paragraph.last;
        let step = step(last, next);
        let reach = 2.0 * last.size;
        if next.angle != last.angle
            || next.start() > last.end() + reach
            || next.end() < last.start() - reach
        {
            return false;
        }
        if paragraph.role == Role::Code {
            return self.body.is_code(next) && (0.0..2.0 * self.widest_step).contains(&step);
        }
        // The parts of a fraction, or a letter beside its initial.
        if step.abs() < OVERLAP
            || (step.abs() < 2.0 * self.widest_step && is_one_formula(&paragraph.text, text))
        {
            return true;
        }
        let is_contents_entry = last.cells.len() > 1 && paragraph.text.contains('…');
        if !(0.0..self.widest_step).contains(&step) || !last.has_size_of(next) || is_contents_entry
        {
            return false;
        }
        let is_ended = ends_sentence(&paragraph.text);
        match marker(text) {
            Some((Marker::Bullet, _)) => return false,
            Some(_) if is_ended || marker(&paragraph.text).is_some() => return false,
            _ => {}
        }
        if last.size >= LARGE * self.body.size
            && last.font() == next.font()
            && !paragraph.text.ends_with('.')
        {
            return number_depth(text).is_none();
        }
        is_wrapped(paragraph, next, text, room)
    }
}

/// Whether `next` is a new line only because the last of `paragraph` had no room for its first word.
fn is_wrapped(paragraph: &Paragraph, next: &Line, text: &str, room: Option<f32>) -> bool {
    /// How much more room than the word needs a line may leave: at a sentence's end, and within one.
    const SLACK: (f32, f32) = (2.0, 6.0);
    let last = &paragraph.last;
    let is_ended = ends_sentence(&paragraph.text);
    let is_mid_sentence = !is_ended && text.starts_with(char::is_lowercase);
    let (last_start, last_end) = extent(last, last);
    let (start, end) = extent(next, last);
    let indent = (start - last_start) / last.size;
    if is_mid_sentence && paragraph.text.ends_with('-') {
        return true;
    }
    let Some(room) = room else {
        // A narrow column, or a cell.
        return is_mid_sentence
            && indent.abs() < INDENT
            && paragraph.text.contains(' ')
            && text.contains(' ');
    };
    let first_word = text
        .split(|c| c == ' ' || is_unspaced(c))
        .next()
        .unwrap_or_default();
    let word_width =
        next.width() * (first_word.chars().count() + 1) as f32 / text.chars().count() as f32;
    let slack = if is_mid_sentence { SLACK.1 } else { SLACK.0 };
    if room > word_width + slack * last.size {
        false
    } else if is_mid_sentence {
        true
    } else if paragraph.line_count > 1 {
        let is_centred = (start + end - last_start - last_end).abs() < last.size;
        indent.abs() < INDENT || is_centred
    } else {
        // The first line may hang out, as in a list or a bibliography.
        indent < INDENT || !is_ended || marker(&paragraph.text).is_some()
    }
}

/// Whether two lines are pieces of a displayed equation: they have its signs, and no words.
fn is_one_formula(above: &str, below: &str) -> bool {
    /// The most letters of a function's name, such as `sin`.
    const NAME_LETTERS: usize = 3;
    let has_word = |text: &str| {
        let mut runs =
            text.split(|c: char| !c.is_alphabetic() || matches!(c, 'Α'..='ω' | '𝐀'..='𝟋'));
        runs.any(|run| run.chars().count() > NAME_LETTERS)
    };
    let has_sign = |text: &str| text.contains(|c| matches!(c, '=' | '∀'..='⋿'));
    !has_word(below) && !has_word(above) && (has_sign(above) || has_sign(below))
}

impl Paragraph {
    fn add(&mut self, line: &Line, text: &str) {
        let indent = (extent(line, line).0 - extent(&self.first, line).0) / line.size;
        self.text.push('\n');
        if self.role == Role::Code {
            /// The deepest indentation that is kept, in letters.
            const DEEPEST: f32 = 80.0;
            self.text
                .push_str(&" ".repeat((indent / CODE_LETTER).round().min(DEEPEST) as usize));
        }
        self.text.push_str(text);
        self.is_indented |= self.line_count == 1 && indent < -INDENT;
        self.is_justified |=
            self.line_count == 1 && (line.end() - self.first.end()).abs() < JUSTIFIED * line.size;
        self.line_count += 1;
        self.last = line.clone();
    }
}

/// How far the line at `at` ends before its column's margin. `None` if it is not in a column of text.
fn room_after(lines: &[Line], at: usize) -> Option<f32> {
    let line = &lines[at];
    let (start, end) = extent(line, line);
    let near = &lines[at.saturating_sub(NEIGHBOURS)..lines.len().min(at + NEIGHBOURS + 1)];
    let in_column = near.iter().filter(|other| {
        let is_close = step(line, other).abs() < 2.0 * NEIGHBOURS as f32;
        is_close
            && other.has_size_of(line)
            && (extent(other, line).0 - start).abs() < 4.0 * line.size
    });
    let ends: Vec<f32> = in_column.map(|other| extent(other, line).1).collect();
    // Justified lines end together, even if a wider one is near.
    let is_justified = ends
        .iter()
        .filter(|other| (*other - end).abs() < JUSTIFIED * line.size)
        .count()
        > 2;
    let margin = if is_justified {
        end
    } else {
        ends.into_iter().fold(end, f32::max)
    };
    (margin - start > NARROWEST_COLUMN * line.size).then_some(margin - end)
}

/// `text` with an ellipsis for the dots that lead to a page number in a table of contents.
fn without_leaders(text: String) -> String {
    let Some(at) = text.find(". . . . ").or_else(|| text.find(".....")) else {
        return text;
    };
    let rest = without_leaders(text[at..].trim_start_matches(['.', ' ']).into());
    format!("{} … {rest}", text[..at].trim_end())
}
