//! Tables whose cells have rules around them.

use std::collections::BTreeMap;

use kurbo::Rect;

use super::glyphs::Glyph;
use super::lines::{self, Item, Line, Rows};

/// Rules this close touch, or are one. In points.
const TOUCH: f64 = 3.0;
/// Letters this close are of one word.
const WITHIN_WORD: f32 = 0.1;
/// A page with more rules is a drawing, and too slow to search for tables.
const MOST_RULES: usize = 3000;
/// In a table, at least one cell in this many has text. In a chart, fewer have.
const CELLS_PER_TEXT: usize = 3;

/// Rules that touch one another.
struct Grid {
    /// Where the columns start and end, from the left.
    xs: Vec<f64>,
    /// Where the rows start and end, from the foot.
    ys: Vec<f64>,
    uprights: Vec<Rect>,
}

/// The glyphs of each cell: by the grid's row, by the row of text within that, and by column.
type Cells = BTreeMap<(usize, usize), BTreeMap<usize, Vec<Glyph>>>;

/// The lines of a page, and a table for each grid of `rules` that holds one.
pub(super) fn items(glyphs: Vec<Glyph>, rules: &[Rect]) -> Vec<Item> {
    let mut tables: Vec<_> = grids(rules)
        .into_iter()
        .filter_map(|grid| Some((Some(grid.rows(&glyphs)?), grid)))
        .collect();
    let mut items = Vec::new();
    let mut loose = Vec::with_capacity(glyphs.len());
    for glyph in glyphs {
        match tables
            .iter_mut()
            .find(|(_, grid)| grid.cell(&glyph).is_some())
        {
            None => loose.push(glyph),
            Some((rows, _)) => {
                if let Some(rows) = rows.take() {
                    items.extend(
                        lines::of(std::mem::take(&mut loose))
                            .into_iter()
                            .map(Item::Line),
                    );
                    items.push(Item::Table(rows));
                }
            }
        }
    }
    items.extend(lines::of(loose).into_iter().map(Item::Line));
    items
}

/// The grids of at least two rows and two columns, smallest first.
fn grids(rules: &[Rect]) -> Vec<Grid> {
    if rules.len() > MOST_RULES {
        return Vec::new();
    }
    let mut left = rules.to_vec();
    let mut grids = Vec::new();
    while let Some(first) = left.pop() {
        let mut touching = vec![first];
        let mut at = 0;
        while let Some(rule) = touching.get(at).map(|rule| rule.inflate(TOUCH, TOUCH)) {
            touching.extend(left.extract_if(.., |other| other.overlaps(rule)));
            at += 1;
        }
        grids.extend(Grid::of(touching));
    }
    grids.sort_by_key(|grid| grid.xs.len() * grid.ys.len());
    grids
}

impl Grid {
    fn of(rules: Vec<Rect>) -> Option<Self> {
        let bounds = rules.iter().copied().reduce(|all, rule| all.union(rule))?;
        let (uprights, levels): (Vec<_>, Vec<_>) = rules
            .into_iter()
            .partition(|rule| rule.height() > rule.width());
        let distinct = |mut places: Vec<f64>| {
            places.sort_by(f64::total_cmp);
            places.dedup_by(|a, b| (*a - *b).abs() < TOUCH);
            places
        };
        // A table need have no rules at its sides.
        let xs = distinct(
            uprights
                .iter()
                .map(|rule| rule.center().x)
                .chain([bounds.x0, bounds.x1])
                .collect(),
        );
        let ys = distinct(
            levels
                .iter()
                .map(|rule| rule.center().y)
                .chain([bounds.y0, bounds.y1])
                .collect(),
        );
        (xs.len() > 2 && ys.len() > 2).then_some(Self { xs, ys, uprights })
    }

    /// The row, from the top, and the column that `glyph` stands in. A merged cell has its first column.
    fn cell(&self, glyph: &Glyph) -> Option<(usize, usize)> {
        let (x, y) = (
            f64::from(glyph.middle()),
            f64::from(glyph.y + glyph.size / 4.0),
        );
        let between = |places: &[f64], place| {
            let after = places.partition_point(|known| *known < place);
            (1..places.len()).contains(&after).then(|| after - 1)
        };
        let row = between(&self.ys, y).filter(|_| glyph.angle == 0)?;
        between(&self.xs, x)?;
        let beside = self
            .uprights
            .iter()
            .filter(|rule| rule.x0 < x && (rule.y0..rule.y1).contains(&y));
        let side = beside
            .map(|rule| rule.center().x)
            .fold(self.xs[0], f64::max);
        let column = self.xs.partition_point(|known| *known < side + TOUCH) - 1;
        Some((self.ys.len() - 2 - row, column))
    }

    fn cells(&self, glyphs: &[Glyph]) -> Cells {
        let mut cells = Cells::new();
        let mut text_rows = vec![0; self.ys.len()];
        let mut last = None;
        for glyph in glyphs {
            let Some((row, column)) = self.cell(glyph) else {
                continue;
            };
            // Where rows have no rules between them, the text goes back to the left and down.
            let is_return = |(last_row, last_column, last_y): (usize, usize, f32)| {
                last_row == row && column < last_column && glyph.y < last_y - glyph.size / 2.0
            };
            text_rows[row] += usize::from(last.is_some_and(is_return));
            last = Some((row, column, glyph.y));
            let row = cells.entry((row, text_rows[row])).or_default();
            row.entry(column).or_default().push(glyph.clone());
        }
        cells
    }

    /// Whether its rules run through words, as those of a picture behind the text do.
    fn cuts_words(&self, glyphs: &[Glyph]) -> bool {
        let is_cut = |pair: &[Glyph]| {
            let (before, after) = (&pair[0], &pair[1]);
            before.y == after.y
                && (after.start - before.end).abs() < WITHIN_WORD * before.size
                && pair
                    .iter()
                    .all(|glyph| glyph.letters.starts_with(char::is_alphabetic))
                && self.cell(before) != self.cell(after)
        };
        glyphs.windows(2).any(is_cut)
    }

    /// The text in the grid, if it is a table.
    fn rows(&self, glyphs: &[Glyph]) -> Option<Rows> {
        if self.cuts_words(glyphs) {
            return None;
        }
        let mut rows = Rows::new();
        for cells in self.cells(glyphs).into_values() {
            let mut row = vec![String::new(); self.xs.len()];
            for (column, glyphs) in cells {
                let lines = lines::of(glyphs);
                // Such a table has rules between only some of its columns, and is found by its gaps.
                if lines.iter().any(|line| line.cells.len() > 2) && self.xs.len() <= 3 {
                    return None;
                }
                row[column] = lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
            }
            rows.push(row);
        }
        let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
        let used_columns =
            (0..self.xs.len()).filter(|at| rows.iter().any(|row| !row[*at].is_empty()));
        let used_columns: Vec<_> = used_columns.collect();
        let texts: usize = rows.iter().map(filled).sum();
        let is_table = rows.iter().filter(|row| filled(row) > 1).count() > 1
            && texts * CELLS_PER_TEXT >= rows.len() * used_columns.len();
        let without_gaps = |mut row: Vec<String>| {
            used_columns
                .iter()
                .map(|at| std::mem::take(&mut row[*at]))
                .collect()
        };
        is_table.then(|| rows.into_iter().map(without_gaps).collect())
    }
}
