//! Cutting CSV and TSV into cells, with whichever separator the file has.

use std::collections::BTreeMap;

/// In the order that decides a tie. A comma in a cell is more usual than the others.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// No text holds this byte, so with it as the separator every line is one cell.
const NO_SEPARATOR: u8 = 0;
/// How many rows decide the separator.
const SAMPLE_ROWS: usize = 100;
/// A separator other than the comma must cut one line in this many.
const RARE_SEPARATOR_LINES: usize = 8;

/// The cells of each row.
pub(super) fn rows(text: &str) -> Vec<Vec<String>> {
    match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => {
            split(&text[5..], *separator, usize::MAX)
        }
        _ => split(text, separator(text), usize::MAX),
    }
}

/// The first `limit` rows.
fn split(text: &str, separator: u8, limit: usize) -> Vec<Vec<String>> {
    let text = with_sound_quotes(text, char::from(separator));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // The library's own iterator copies its buffer for each row, at the size of the widest so far.
    let mut row = csv::StringRecord::new();
    let mut rows = Vec::new();
    while rows.len() < limit && reader.read_record(&mut row).unwrap_or(false) {
        rows.push(row.iter().map(str::to_owned).collect());
    }
    rows
}

/// `text` with every cell that starts with a quotation mark quoted as CSV requires.
///
/// The library would drop the marks of `"Hot" she said`, take the rest of the file for one cell
/// after a mark that is never closed, and cut a quoted cell that has a space before it.
fn with_sound_quotes(text: &str, separator: char) -> String {
    let cell_ends = [separator, '\r', '\n'];
    let mut sound = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let cell = rest.trim_start_matches(' ');
        let quoted = split_quoted(cell)
            .map(|(quoted, after)| (quoted, after.trim_start_matches(' ')))
            .filter(|(_, after)| after.is_empty() || after.starts_with(cell_ends));
        let after = if let Some((quoted, after)) = quoted {
            sound.push_str(quoted);
            after
        } else {
            let (plain, after) = cell.split_at(cell.find(cell_ends).unwrap_or(cell.len()));
            if plain.starts_with('"') {
                sound.extend(["\"", &plain.replace('"', "\"\""), "\""]);
            } else {
                sound.push_str(&rest[..rest.len() - after.len()]);
            }
            after
        };
        let mut following = after.chars();
        sound.extend(following.next());
        rest = following.as_str();
    }
    sound
}

/// The quoted text at the start of `text`, with its marks, and what follows. `""` closes nothing.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let mut rest = text.strip_prefix('"')?;
    loop {
        rest = rest.split_once('"')?.1;
        match rest.strip_prefix('"') {
            Some(after_pair) => rest = after_pair,
            None => return Some(text.split_at(text.len() - rest.len())),
        }
    }
}

/// How well a separator cuts the first rows. The fields are in the order of their weight.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// The most rows that it cuts into one number of cells.
    rows: usize,
    /// Whether the first row is one of them.
    has_header: bool,
}

fn fit(sample: &[Vec<String>]) -> Fit {
    let mut rows_by_width = BTreeMap::new();
    for row in sample.iter().filter(|row| row.len() > 1) {
        *rows_by_width.entry(row.len()).or_insert(0) += 1;
    }
    let fits = rows_by_width.into_iter().map(|(width, rows)| Fit {
        rows,
        has_header: sample[0].len() == width,
    });
    fits.max().unwrap_or_default()
}

/// The separator that cuts the most rows into the same number of cells.
fn separator(text: &str) -> u8 {
    let sample = |separator| split(text, separator, SAMPLE_ROWS);
    let lines = sample(NO_SEPARATOR).len();
    // In a single column, the few cells that hold some separator must not be cut.
    let candidates = SEPARATORS
        .into_iter()
        .rev()
        .map(|separator| (separator, fit(&sample(separator))))
        .filter(|(separator, fit)| *separator == b',' || fit.rows * RARE_SEPARATOR_LINES >= lines);
    match candidates.max_by(|(_, one), (_, other)| one.cmp(other)) {
        Some((b',', _)) if has_commas_within_cells(&sample(b',')) => NO_SEPARATOR,
        best => best.map_or(b',', |(separator, _)| separator),
    }
}

/// Whether rows that were cut at commas are one column, and not a table under a title. Their header
/// is then one cell, and each comma stands between digits or before a space, or few rows have one.
fn has_commas_within_cells(sample: &[Vec<String>]) -> bool {
    let Some(([_header], body)) = sample.split_first().map(|(first, body)| (&first[..], body))
    else {
        return false;
    };
    let is_digit = |c: char| c.is_ascii_digit();
    let is_within_cell = |pair: &[String]| {
        pair[1].starts_with(' ') || (pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit))
    };
    let cut_rows = body.iter().filter(|row| row.len() > 1).count();
    cut_rows * 2 < body.len() || body.iter().all(|row| row.windows(2).all(is_within_cell))
}
