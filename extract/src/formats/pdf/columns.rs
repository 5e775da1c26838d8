//! Lines whose cells stand under one another: a table without rules, or columns of text.

use super::lines::{Cell, Line, NARROWEST_COLUMN, Rows, commonest};
use super::marks::marker;

/// Rows further apart are not of one table.
const ROW_STEP: f32 = 3.2;
/// The fewest cells that make a table.
const FEWEST_CELLS: usize = 6;

pub(super) enum Aligned {
    Table(Rows),
    /// Columns of text that were drawn across the page, line by line. Here they are in reading order.
    Text(Vec<Line>),
}

/// What the first of `lines` make together, and how many they are.
pub(super) fn find(lines: &[Line]) -> Option<(Aligned, usize)> {
    let run = run_of_rows(lines);
    let split = run.iter().filter(|line| line.cells.len() > 1);
    let width = commonest(
        split
            .clone()
            .map(|line| (line.cells.len(), line.cells.len())),
    )?;
    let full: Vec<_> = split.filter(|line| line.cells.len() == width).collect();
    if full.len() < 2 || full.len() * width < FEWEST_CELLS {
        return None;
    }
    let span = |at: usize| {
        let cells = full.iter().map(|line| &line.cells[at]);
        cells.fold((f32::MAX, f32::MIN), |(start, end), cell| {
            (start.min(cell.start), end.max(cell.end))
        })
    };
    let columns: Vec<_> = (0..width).map(span).collect();
    // The wide spaces of justified text do not stand under one another.
    if !columns.is_sorted_by(|a, b| a.1 < b.0) {
        return None;
    }
    let is_running = |cell: &&Cell| cell.end - cell.start > NARROWEST_COLUMN * run[0].size;
    let is_text = |at: usize| {
        full.iter()
            .map(|line| &line.cells[at])
            .filter(is_running)
            .count()
            * 3
            > full.len() * 2
    };
    let aligned = if (0..width).all(is_text) {
        Aligned::Text(down_the_columns(run, &columns))
    } else {
        Aligned::Table(rows(run, &columns))
    };
    Some((aligned, run.len()))
}

/// The first lines that have several cells, and the short lines between them.
fn run_of_rows(lines: &[Line]) -> &[Line] {
    let is_row = |line: &Line| match &line.cells[..] {
        [_] => false,
        [first, _] => marker(&format!("{} ", first.text)).is_none(),
        _ => true,
    };
    let Some(first) = lines.first().filter(|first| is_row(first)) else {
        return &[];
    };
    let mut length = 1;
    let mut widest = first.width();
    for (at, pair) in lines.windows(2).enumerate() {
        let (above, line) = (&pair[0], &pair[1]);
        let step = (above.y - line.y) / line.size;
        let is_between = at + 1 - length < 2 && line.width() < widest / 2.0;
        let is_alike = line.angle == first.angle && (line.size / first.size - 1.0).abs() < 0.25;
        if !(-1.5..ROW_STEP).contains(&step) || !is_alike || !(is_row(line) || is_between) {
            break;
        }
        if is_row(line) {
            length = at + 2;
            widest = widest.max(line.width());
        }
    }
    &lines[..length]
}

/// The column that `cell` overlaps most, or is nearest to.
fn column_of(cell: &Cell, columns: &[(f32, f32)]) -> usize {
    let overlap = |at: &usize| cell.end.min(columns[*at].1) - cell.start.max(columns[*at].0);
    (0..columns.len())
        .max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
        .unwrap_or(0)
}

fn rows(lines: &[Line], columns: &[(f32, f32)]) -> Rows {
    let mut rows = Rows::new();
    let mut above: Option<&Line> = None;
    for line in lines {
        let wraps = line.cells.len() < columns.len()
            && line
                .cells
                .iter()
                .all(|cell| cell.text.starts_with(char::is_lowercase));
        let is_beside = above.is_some_and(|above| above.y - line.y < 0.7 * line.size);
        if above.is_none() || !(wraps || is_beside) {
            rows.push(vec![String::new(); columns.len()]);
        }
        let last = rows.len() - 1;
        for cell in &line.cells {
            let text = &mut rows[last][column_of(cell, columns)];
            text.extend([if text.is_empty() { "" } else { "\n" }, &cell.text]);
        }
        above = Some(line);
    }
    rows
}

fn down_the_columns(lines: &[Line], columns: &[(f32, f32)]) -> Vec<Line> {
    let mut pieces = Vec::new();
    for line in lines {
        for cells in line
            .cells
            .chunk_by(|a, b| column_of(a, columns) == column_of(b, columns))
        {
            let column = column_of(&cells[0], columns) as isize;
            let piece = Line {
                cells: cells.to_vec(),
                ..line.clone()
            };
            pieces.push((
                if lines[0].is_from_right {
                    -column
                } else {
                    column
                },
                piece,
            ));
        }
    }
    pieces.sort_by_key(|piece| piece.0);
    pieces.into_iter().map(|piece| piece.1).collect()
}
