//! OpenDocument's workbooks, which store each cell as it is shown.

use super::Sheet;
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::blocks::plain;
use crate::formats::office::COLUMNS;
use crate::formats::office::odf::Reader;
use crate::formats::office::xml::{self, Element, Node};

pub(super) fn read(mut archive: Archive) -> Result<Vec<Sheet>> {
    let content = archive.text("content.xml")?;
    let content = xml::parse(&content)?;
    let mut reader = Reader::new(archive);
    reader.add_styles(content.root());
    let is_sheet = |table: &Node| {
        !table
            .ancestors()
            .skip(1)
            .any(|outer| outer.name() == "table")
    };
    let tables = content.root().all("table").filter(is_sheet);
    Ok(tables.map(|table| sheet(&mut reader, table)).collect())
}

fn sheet(reader: &mut Reader, table: Node) -> Sheet {
    let name = table.attribute("name").unwrap_or_default();
    if reader.is_hidden(table) {
        return Sheet::hidden(name);
    }
    let mut sheet = Sheet::new(name);
    for shapes in table.each("shapes") {
        sheet.asides.extend(reader.blocks(shapes));
    }
    'rows: for row in table.all("table-row") {
        let cells = cells(reader, row, &mut sheet);
        if cells.is_empty() {
            continue;
        }
        for _ in 0..row.number::<usize>("number-rows-repeated").unwrap_or(1) {
            let number = sheet.rows.len();
            let has_room = cells
                .iter()
                .all(|(column, text)| sheet.set(number, *column, text.clone()));
            if !has_room {
                break 'rows;
            }
            // All its cells are past the last column.
            if sheet.rows.len() == number {
                break;
            }
        }
    }
    sheet.caveats.append(&mut reader.caveats);
    sheet
}

/// The column and the text of each cell that has any. Comments and shapes go to `sheet`.
fn cells(reader: &mut Reader, row: Node, sheet: &mut Sheet) -> Vec<(usize, String)> {
    let mut cells = Vec::new();
    let mut column = 0_usize;
    for cell in row.elements() {
        let mut paragraphs = Vec::new();
        for node in cell.elements() {
            match node.name() {
                "p" => reader.block(node, &mut paragraphs),
                "annotation" => sheet.asides.extend(reader.annotation(node)),
                _ => reader.block(node, &mut sheet.asides),
            }
        }
        let text = match cell.child("p") {
            Some(_) => plain(&paragraphs),
            // A program that has no display stores only the value.
            None => {
                let names = [
                    "string-value",
                    "value",
                    "date-value",
                    "time-value",
                    "boolean-value",
                ];
                names
                    .into_iter()
                    .find_map(|name| cell.attribute(name))
                    .unwrap_or_default()
                    .into()
            }
        };
        let end = column.saturating_add(cell.number("number-columns-repeated").unwrap_or(1));
        if !text.is_empty() {
            // One past the limit shows that something was left out.
            let columns = column.min(COLUMNS)..end.min(COLUMNS + 1);
            cells.extend(columns.map(|column| (column, text.clone())));
        }
        column = end;
    }
    cells
}
