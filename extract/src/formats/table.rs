//! Tables as spreadsheets save them: any separator, titles, empty rows and columns.
//!
//! Invariant: a cell's value stays as it is written. `101,102` may be a number or a list.

use super::separated;
use crate::Format;
use crate::markdown::{escape_block, escape_lines};

/// How many rows decide where the header is.
const SAMPLE_ROWS: usize = 100;

/// CSV or TSV as Markdown.
pub(super) fn read(text: &str) -> String {
    // More could not be kept. What is past the limit here shows that something was left out.
    let text = &text[..text.floor_char_boundary(Format::Table.text_bytes() * 2)];
    render(separated::rows(text))
}

/// The cells of a sheet as Markdown: lines that stand above the header, then the table.
pub(super) fn render(mut rows: Vec<Vec<String>>) -> String {
    let mut used = Vec::new();
    for row in &mut rows {
        used.resize(used.len().max(row.len()), false);
        for (cell, used) in row.iter_mut().zip(&mut used) {
            *cell = cell.trim().to_owned();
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
    let (titles, table) = rows.split_at(header);
    let titles = titles
        .iter()
        .map(|row| escape_block(row.join(" ").trim()) + "\n\n");
    titles.chain([write(table)]).collect()
}

/// A Markdown table whose first row is the header.
pub(super) fn write(rows: &[Vec<String>]) -> String {
    write_cells(rows, escape_lines)
}

/// [`write()`] for cells that are Markdown already.
pub(super) fn write_markdown(rows: &[Vec<String>]) -> String {
    write_cells(rows, str::to_owned)
}

fn write_cells(rows: &[Vec<String>], as_markdown: fn(&str) -> String) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut markdown = String::new();
    for (number, row) in rows.iter().enumerate().filter(|_| width > 0) {
        row.iter()
            .for_each(|text| markdown.extend(["| ", &as_markdown(text), " "]));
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

#[cfg(test)]
mod tests {
    use super::read;

    const CLEAN: &str =
        "| Glaze | Price |\n| --- | --- |\n| Tenmoku, dark | 12,5 |\n| Oxblood | 1.018,75 |\n";

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for saved in [
            "Glaze,Price\n\"Tenmoku, dark\",\"12,5\"\nOxblood,\"1.018,75\"\n",
            "Glaze, Price\n\"Tenmoku, dark\" , \"12,5\"\nOxblood, \"1.018,75\"\n",
            "Glaze;Price\r\nTenmoku, dark;12,5\r\nOxblood;1.018,75\r\n",
            "sep=;\nGlaze;Price\nTenmoku, dark;12,5\nOxblood;1.018,75",
            "\tGlaze\tPrice\t\n\t\t\t\n\tTenmoku, dark \t12,5\t\n\n\tOxblood\t1.018,75\t\n",
            "Glaze,Price\r\"Tenmoku, dark\",\"12,5\"\rOxblood,\"1.018,75\"\r",
        ] {
            assert_eq!(read(saved), CLEAN, "{saved}");
        }
    }

    #[test]
    fn a_title_stands_above_the_table() {
        let saved = "Prices, spring\n\nGlaze;Price\nTenmoku, dark;12,5\nOxblood;1.018,75\n";
        assert_eq!(read(saved), format!("Prices, spring\n\n{CLEAN}"));
    }

    #[test]
    fn a_single_column_is_not_cut_at_its_commas() {
        for cells in [
            ["Price", "12,5", "1.018,75"],
            ["Name", "Marsh, Ida", "Lind, Bo"],
            ["Rooms", "101,102", "103"],
        ] {
            let [header, first, second] = cells;
            let expected = format!("| {header} |\n| --- |\n| {first} |\n| {second} |\n");
            assert_eq!(read(&cells.join("\n")), expected);
        }
    }

    #[test]
    fn the_header_decides_between_separators_that_fit_as_well() {
        let table = read("id,tags\n1,a;b\n2,c;d,e\n");
        assert!(table.ends_with("| 1 | a;b |\n| 2 | c;d | e |\n"), "{table}");
    }

    #[test]
    fn quotation_marks_that_enclose_no_cell_are_text() {
        let table = read("a\tb\n\"Hot\" she said\t5\" cone\n\"open\tx\nlast\ty\n");
        let rows = "| \"Hot\" she said | 5\" cone |\n| \"open | x |\n| last | y |\n";
        assert!(table.ends_with(rows), "{table}");
    }

    #[test]
    fn a_cell_cannot_break_the_table() {
        assert!(read("a,b\n\"x|y\",\"one\ntwo\"\n").ends_with("| x\\|y | one<br>two |\n"));
    }
}
