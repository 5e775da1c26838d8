//! Excel's workbooks.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::display::Formats;
use super::{Sheet, failure};
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::blocks::Block;
use crate::formats::office::drawing::Drawings;
use crate::formats::office::package::{Relationships, main_part, with_part, with_side_part};
use crate::formats::office::xml::{Element, Node};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(mut archive: Archive, bytes: &[u8]) -> Result<Vec<Sheet>> {
    // The library unpacks without a limit.
    for path in archive
        .paths()
        .iter()
        .filter(|path| !path.contains("/media/"))
    {
        archive.unpack(path, &mut std::io::sink())?;
    }
    let mut archive = Archive::open(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(failure)?;
    let path = main_part(&mut archive, "xl/workbook.xml")?;
    let paths = with_part(&mut archive, &path, |_, root, relationships| {
        let path = |it: Node| {
            Some((
                it.attribute("name")?.into(),
                relationships.target(it, "id")?.into(),
            ))
        };
        root.all("sheet")
            .filter_map(path)
            .collect::<HashMap<String, String>>()
    })?;
    let mut sheets = Vec::new();
    let mut formats = None;
    for about in workbook.sheets_metadata().to_vec() {
        if about.visible != SheetVisible::Visible {
            sheets.push(Sheet::hidden(&about.name));
            continue;
        }
        let mut sheet = Sheet::new(&about.name);
        if about.typ == SheetType::WorkSheet
            && let Err(error) = add_cells(&mut workbook, &mut formats, &mut sheet)
        {
            sheet.caveats.push(failure(error).to_string());
        }
        if let Some(path) = paths.get(&about.name) {
            if has_uncalculated_formula(&archive.text(path).unwrap_or_default()) {
                let caveat =
                    "formulas were saved without their results (save it in a spreadsheet program)";
                sheet.caveats.push(caveat.into());
            }
            add_asides(&mut archive, path, &mut sheet)?;
        }
        sheets.push(sheet);
    }
    Ok(sheets)
}

/// `formats` is filled at the first sheet, since only a sheet's reader gives the workbook's styles.
fn add_cells(
    workbook: &mut Workbook,
    formats: &mut Option<Formats>,
    sheet: &mut Sheet,
) -> std::result::Result<(), XlsxError> {
    let counts_from_1904 = workbook.has_1904_epoch();
    let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
    let formats = formats.get_or_insert_with(|| {
        let styles = cells
            .styles()
            .iter()
            .map(|style| match &style.number_format {
                Some(format) => (
                    format.format_id.unwrap_or(0),
                    Some(format.format_code.as_str()),
                ),
                None => (0, None),
            });
        Formats::new(styles, counts_from_1904)
    });
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let (row, column) = cell.get_position();
        let text = formats.show(&cell.get_value().clone().into(), style);
        if !sheet.set(row as usize, column as usize, text) {
            break;
        }
    }
    Ok(())
}

/// Scripts that write workbooks leave the calculation to the program that opens them.
fn has_uncalculated_formula(sheet: &str) -> bool {
    let lacks_result = |cell: &str| {
        let is_text = cell.contains(r#"t="str""#);
        cell.contains("</f>") && !is_text && (!cell.contains("</v>") || cell.contains("<v></v>"))
    };
    sheet
        .split("<c ")
        .skip(1)
        .filter_map(|cell| Some(cell.split_once("</c>")?.0))
        .any(lacks_result)
}

/// Adds the comments, text boxes and charts of the sheet at `path`.
fn add_asides(archive: &mut Archive, path: &str, sheet: &mut Sheet) -> Result<()> {
    let parts = Relationships::of(archive, path)?;
    for path in parts.targets("comments") {
        let comments = with_side_part(archive, path, &mut sheet.caveats, |_, root, _| {
            root.all("comment").map(comment).collect::<Vec<_>>()
        });
        sheet.asides.extend(comments);
    }
    let mut caveats = Vec::new();
    for path in parts.targets("drawing") {
        with_side_part(
            archive,
            path,
            &mut sheet.caveats,
            |archive, root, relationships| {
                let mut drawings = Drawings {
                    archive,
                    relationships,
                    caveats: &mut caveats,
                };
                drawings.read(root, &mut sheet.asides);
            },
        );
    }
    sheet.caveats.extend(caveats);
    Ok(())
}

fn comment(node: Node) -> Block {
    let is_reading = |text: &Node| text.parent().is_some_and(|run| run.name() == "rPh");
    let text: String = node
        .all("t")
        .filter(|it| !is_reading(it))
        .map(Element::inner_text)
        .collect();
    let cell = node.attribute("ref").unwrap_or_default();
    Block::body(&format!("Comment on {cell}: {text}"))
}

#[cfg(test)]
mod tests {
    use super::has_uncalculated_formula;

    #[test]
    fn a_formula_without_a_result_is_noticed() {
        let cells = [
            r#"<c r="A1"><f>B1</f><v /></c>"#,
            r#"<c r="A1"><f>B1</f><v>2</v></c>"#,
            r#"<c r="A1" t="str"><f>B1</f><v></v></c>"#,
        ];
        assert_eq!(cells.map(has_uncalculated_formula), [true, false, false]);
    }
}
