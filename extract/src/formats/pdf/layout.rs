//! From glyphs to lines, and from lines to headings, paragraphs, lists and tables.

use std::collections::BTreeMap;

use crate::formats::table;
use crate::markdown::escape;

// Distances are in units of the font's size.
/// A wider gap is a space.
const SPACE: f32 = 0.14;
/// A wider gap parts the cells of a row.
const CELL_GAP: f32 = 0.95;
/// A line that ends this far short of the others is its paragraph's last.
const SHORT: f32 = 9.0;
/// Text this much larger than the body is a heading.
const HEADING: f32 = 1.15;

/// Where a glyph was drawn. `y` grows upward.
pub(super) struct Glyph<'a> {
    pub letters: &'a str,
    pub start: f32,
    pub end: f32,
    pub y: f32,
    pub size: f32,
    /// Whether any gap before it is one between cells, if no space was drawn there.
    pub is_set_apart: bool,
}

struct Cell {
    text: String,
    start: f32,
    end: f32,
}

pub(super) struct Line {
    /// At least one.
    cells: Vec<Cell>,
    y: f32,
    size: f32,
    /// Whether a space was drawn after its last letter.
    has_space: bool,
}

/// Adds a glyph to the last line, or starts another.
pub(super) fn place(
    lines: &mut Vec<Line>,
    Glyph {
        letters,
        start,
        end,
        y,
        size,
        is_set_apart,
    }: Glyph,
) {
    let cell = || Cell {
        text: letters.to_owned(),
        start,
        end,
    };
    let is_space = !letters.is_empty() && letters.chars().all(char::is_whitespace);
    let continues = |line: &&mut Line| {
        (line.y - y).abs() < 0.55 * line.size.max(size) && start > line.end() - 2.0 * size
    };
    let Some(line) = lines.last_mut().filter(continues) else {
        let is_drawn = !is_space && !letters.is_empty() && (start + end + y + size).is_finite();
        return lines.extend(is_drawn.then(|| Line {
            cells: vec![cell()],
            y,
            size,
            has_space: false,
        }));
    };
    let had_space = std::mem::replace(&mut line.has_space, is_space);
    let Some(last) = line.cells.last_mut().filter(|_| !is_space) else {
        return;
    };
    let gap = (start - last.end) / size;
    if letters.is_empty() {
        (last.end, line.has_space) = (end, had_space || gap > SPACE);
    } else if gap > CELL_GAP || (gap > SPACE && is_set_apart && !had_space) {
        line.cells.push(cell());
    } else if (end - last.end).abs() > 0.1 * size || !last.text.ends_with(letters) || end <= start {
        // The test above passes over a letter that is drawn twice to look bold.
        last.text
            .extend([if had_space || gap > SPACE { " " } else { "" }, letters]);
        last.end = end.max(last.end);
    }
    if size > line.size {
        (line.size, line.y) = (size, y);
    }
}

impl Line {
    fn end(&self) -> f32 {
        self.cells.last().map_or(0.0, |cell| cell.end)
    }

    fn text(&self) -> String {
        self.cells
            .iter()
            .map(|cell| cell.text.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Whether its cells stand under those of `header`.
    fn is_row_under(&self, header: &Self) -> bool {
        let mut pairs = self.cells.iter().zip(&header.cells);
        let overlap =
            |(a, b): (&Cell, &Cell)| a.start < b.end + self.size && b.start < a.end + self.size;
        self.cells.len() == header.cells.len() && self.y <= header.y && pairs.all(overlap)
    }
}

/// The size of a document's body text and the larger ones, largest first, in half points.
pub(super) struct Sizes(Vec<i32>);

fn half_points(size: f32) -> i32 {
    (size * 2.0).round() as i32
}

impl Sizes {
    pub fn of(pages: &[Vec<Line>]) -> Self {
        let mut letters = BTreeMap::<i32, usize>::new();
        for line in pages.iter().flatten() {
            *letters.entry(half_points(line.size)).or_default() +=
                line.cells.iter().map(|cell| cell.text.len()).sum::<usize>();
        }
        let body = letters
            .iter()
            .max_by_key(|(_, count)| **count)
            .map_or(0.0, |(size, _)| *size as f32);
        Self(
            letters
                .into_keys()
                .rev()
                .take_while(|size| *size as f32 >= body * HEADING)
                .collect(),
        )
    }

    fn heading_level(&self, size: f32) -> Option<usize> {
        self.0
            .iter()
            .position(|known| *known == half_points(size))
            .map(|rank| (rank + 1).min(4))
    }
}

/// A page's lines as Markdown.
pub(super) fn markdown(lines: Vec<Line>, sizes: &Sizes) -> String {
    let step = |pair: &[Line]| (pair[0].y - pair[1].y) / pair[1].size;
    let mut steps: Vec<f32> = lines
        .windows(2)
        .map(step)
        .filter(|step| *step > 0.8)
        .collect();
    steps.sort_by(f32::total_cmp);
    // Most steps are within paragraphs, and those are the small ones.
    let widest_step = steps
        .get(steps.len() / 4)
        .map_or(0.0, |usual| (usual * 1.2).clamp(1.5, 2.8));
    let (mut markdown, mut rest) = (String::new(), lines.as_slice());
    while !rest.is_empty() {
        let rows = table_rows(rest);
        if rows > 0 {
            let cells = |line: &Line| line.cells.iter().map(|cell| cell.text.clone()).collect();
            markdown.extend([
                &table::write(&rest[..rows].iter().map(cells).collect::<Vec<_>>()),
                "\n",
            ]);
            rest = &rest[rows..];
            continue;
        }
        let (mut text, mut right, mut taken) = (rest[0].text(), rest[0].end(), 1);
        while let [last, next, ..] = &rest[taken - 1..] {
            let (step, more) = (step(&rest[taken - 1..]), next.text());
            right = right.max(if step > 0.0 { next.end() } else { right });
            // Upward lies the next column, where an unfinished sentence goes on.
            let is_next = if step > 0.0 {
                step < widest_step
            } else {
                more.starts_with(char::is_lowercase)
            };
            let is_alike = (last.size - next.size).abs() < 0.1 * last.size;
            let is_full = last.end()
                > right.max(last.cells[0].start + 2.0 * SHORT * last.size) - SHORT * last.size;
            if !is_next
                || !is_alike
                || !is_full
                || list_item(&more).is_some()
                || table_rows(&rest[taken..]) > 0
            {
                break;
            }
            join(&mut text, &more);
            (right, taken) = (if step > 0.0 { right } else { next.end() }, taken + 1);
        }
        let (mark, text) = match (sizes.heading_level(rest[0].size), list_item(&text)) {
            (Some(level), _) if text.len() < 200 && text.contains(char::is_alphabetic) => {
                ("#".repeat(level) + " ", &*text)
            }
            (_, Some((mark, item))) => (format!("{mark} "), item),
            _ => (
                if text.starts_with(['~', '-', '>', '=']) {
                    "\\"
                } else {
                    ""
                }
                .to_owned(),
                &*text,
            ),
        };
        markdown.extend([&mark, &escape(text), "\n\n"]);
        rest = &rest[taken..];
    }
    markdown
}

/// How many of the first lines make a table.
fn table_rows(lines: &[Line]) -> usize {
    let header = &lines[0];
    if header.cells.len() < 2 || list_item(&format!("{} ", header.cells[0].text)).is_some() {
        return 0;
    }
    let rows = lines
        .iter()
        .take_while(|line| line.is_row_under(header))
        .count();
    if rows * header.cells.len() >= 6 && rows > 1 {
        rows
    } else {
        0
    }
}

/// The Markdown mark and the text of a list's item.
fn list_item(text: &str) -> Option<(&str, &str)> {
    let (mark, rest) = text.split_once(' ')?;
    match mark {
        "•" | "◦" | "▪" | "●" | "○" | "■" | "‣" | "·" | "-" | "–" | "*" => {
            Some(("-", rest))
        }
        _ => mark
            .strip_suffix(['.', ')'])
            .filter(|number| number.parse::<u8>().is_ok())
            .map(|_| (mark, rest)),
    }
}

fn join(text: &mut String, more: &str) {
    let is_unspaced = |c: char| matches!(c, '\u{3000}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF60}');
    if text
        .strip_suffix('-')
        .is_some_and(|word| word.ends_with(char::is_alphabetic))
    {
        text.truncate(text.len() - usize::from(more.starts_with(char::is_lowercase)));
    } else if !text.ends_with(is_unspaced) || !more.starts_with(is_unspaced) {
        text.push(' ');
    }
    text.push_str(more);
}
