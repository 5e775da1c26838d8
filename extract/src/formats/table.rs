//! Tables as spreadsheets save them: any separator, decimal commas, titles, empty rows and columns.

use std::collections::BTreeMap;

use crate::Format;
use crate::markdown::escape;

/// In the order that decides a tie. A comma in a cell is more usual than the others.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// How many rows decide the separator.
const SAMPLE_ROWS: usize = 100;

/// CSV or TSV as Markdown.
pub(super) fn read(text: &str) -> String {
    // More could not be kept. What is past the limit here shows that something was left out.
    let text = &text[..text.floor_char_boundary(Format::Table.text_bytes() * 2)];
    let (separator, text) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => (*separator, &text[5..]),
        _ => (separator(text), text),
    };
    render(rows(text, separator).collect())
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // The library's own iterator copies its buffer for each row, at the size of the widest so far.
    let mut row = csv::StringRecord::new();
    std::iter::from_fn(move || {
        reader
            .read_record(&mut row)
            .ok()?
            .then(|| row.iter().map(str::to_owned).collect())
    })
}

/// The separator that cuts the most rows into the same number of cells.
fn separator(text: &str) -> u8 {
    let fit = |&separator: &u8| {
        let mut widths = BTreeMap::new();
        rows(text, separator)
            .take(SAMPLE_ROWS)
            .for_each(|row| *widths.entry(row.len()).or_insert(0) += 1);
        widths
            .into_iter()
            .filter(|&(width, _)| width > 1)
            .map(|(_, rows)| rows)
            .max()
    };
    let best = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
    // In a single column, the few cells that hold some separator must not be cut.
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(SAMPLE_ROWS)
        .count();
    if best == b',' || fit(&best).is_some_and(|rows: usize| rows * 8 >= lines) {
        best
    } else {
        b','
    }
}

/// The cells of a sheet as Markdown: lines that stand above the header, then the table.
pub(super) fn render(mut rows: Vec<Vec<String>>) -> String {
    let mut used = Vec::new();
    for row in &mut rows {
        used.resize(used.len().max(row.len()), false);
        for (cell, used) in row.iter_mut().zip(&mut used) {
            *cell = notegraph_vault::path::nfc(cell.trim()).into_owned();
            *used |= !cell.is_empty();
        }
    }
    for row in &mut rows {
        let mut used = used.iter();
        row.retain(|_| used.next() == Some(&true));
    }
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
    rows.retain(|row| filled(row) > 0);
    // A header fills most of the table's width. A title or a date of export does not.
    let widest = rows.iter().take(SAMPLE_ROWS).map(filled).max().unwrap_or(0);
    let has_corner = |row: &Vec<String>| widest == 2 && row.len() == 2 && row[0].is_empty();
    let header = rows
        .iter()
        .position(|row| filled(row) * 2 > widest || has_corner(row))
        .unwrap_or(0);
    let (titles, table) = rows.split_at_mut(header);
    if let Some(body) = table.get_mut(1..) {
        use_decimal_points(body);
    }
    let titles = titles
        .iter()
        .map(|row| escape(row.join(" ").trim()) + "\n\n");
    titles.chain([write(table)]).collect()
}

/// A Markdown table whose first row is the header.
pub(super) fn write(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let cell = |text: &String| text.lines().map(escape).collect::<Vec<_>>().join("<br>");
    let mut markdown = String::new();
    for (number, row) in rows.iter().enumerate().filter(|_| width > 0) {
        row.iter()
            .for_each(|text| markdown.extend(["| ", &cell(text), " "]));
        // Markdown pads the other rows itself, so one long row does not multiply the text.
        if number == 0 {
            markdown.extend([
                &"|  ".repeat(width - row.len()),
                "|\n",
                &"| --- ".repeat(width),
            ]);
        }
        markdown.push_str("|\n");
    }
    markdown
}

/// Rewrites `1.234,5` as `1234.5`, in columns where the comma can only be a decimal mark.
fn use_decimal_points(rows: &mut [Vec<String>]) {
    #[derive(Clone, Copy, Default)]
    struct Column {
        proven: bool,
        refuted: bool,
    }
    let mut columns = vec![Column::default(); rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (cell, column) in rows
        .iter()
        .flat_map(|row| row.iter().enumerate())
        .map(|(at, cell)| (cell, at))
    {
        match comma_number(cell) {
            Some((_, certain)) => columns[column].proven |= certain,
            // A word such as `n/a` says nothing, but `1,2,3` or `4.5` does.
            None => columns[column].refuted |= cell.contains(|c: char| c.is_ascii_digit()),
        }
    }
    for row in rows {
        for (cell, _) in row
            .iter_mut()
            .zip(&columns)
            .filter(|(_, column)| column.proven && !column.refuted)
        {
            if let Some((number, _)) = comma_number(cell) {
                *cell = number;
            }
        }
    }
}

/// `cell` with a decimal point, if it can be a number with a decimal comma, and whether it must be.
fn comma_number(cell: &str) -> Option<(String, bool)> {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    let (whole, fraction) = unsigned
        .split_once(',')
        .map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let groups: Vec<&str> = whole.split(['.', ' ', '\u{A0}', '\u{202F}']).collect();
    let is_grouped = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    if !groups.iter().copied().chain(fraction).all(digits) || !(groups.len() == 1 || is_grouped) {
        return None;
    }
    let could_be_thousands =
        |fraction: &str| fraction.len() == 3 && whole.len() <= 3 && whole != "0";
    let number = [&cell[..cell.len() - unsigned.len()], &groups.concat()].concat();
    Some(match fraction {
        Some(fraction) => (
            format!("{number}.{fraction}"),
            !could_be_thousands(fraction),
        ),
        None => (number, false),
    })
}

#[cfg(test)]
mod tests {
    use super::read;

    const CLEAN: &str =
        "| Glaze | Price |\n| --- | --- |\n| Tenmoku, dark | 12.5 |\n| Oxblood | 1018.75 |\n";

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for saved in [
            "Glaze,Price\n\"Tenmoku, dark\",12.5\nOxblood,1018.75\n",
            "Glaze;Price\r\nTenmoku, dark;12,5\r\nOxblood;1.018,75\r\n",
            "sep=;\nGlaze;Price\nTenmoku, dark;12,5\nOxblood;1018,75",
            "\tGlaze\tPrice\t\n\t\t\t\n\tTenmoku, dark \t12.5\t\n\n\tOxblood\t1018.75\t\n",
            "Glaze,Price\r\"Tenmoku, dark\",\"12,5\"\rOxblood,\"1018,75\"\r",
        ] {
            assert_eq!(read(saved), CLEAN, "{saved}");
        }
    }

    #[test]
    fn a_title_stands_above_the_table() {
        let saved = "Prices, spring\n\nGlaze;Price\nTenmoku, dark;12,5\nOxblood;1018,75\n";
        assert_eq!(read(saved), format!("Prices, spring\n\n{CLEAN}"));
    }

    #[test]
    fn numbers_that_could_mean_two_things_stay_as_written() {
        assert!(read("a;b\nx;1,234\ny;12,000\n").ends_with("| x | 1,234 |\n| y | 12,000 |\n"));
        assert!(read("a;b\nx;1,2\ny;1,2,3\n").ends_with("| x | 1,2 |\n| y | 1,2,3 |\n"));
    }

    #[test]
    fn a_cell_cannot_break_the_table() {
        assert!(read("a,b\n\"x|y\",\"one\ntwo\"\n").ends_with("| x\\|y | one<br>two |\n"));
    }
}
