//! The workbooks of Excel 97 to 2003.
//!
//! calamine gives their values. Their number formats and comments are read here, from the records.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use calamine::{Reader, SheetVisible, Xls};

use super::display::Formats;
use super::{Sheet, failure};
use crate::error::{Error, Result};
use crate::formats::blocks::Block;

/// The most cells that the sheets may span together, since calamine keeps the empty ones too.
const CELLS: usize = 4_000_000;

// The kinds of record, by their names in the format's specification.
const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000A;
const CONTINUE: u16 = 0x003C;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00BD;
const XF: u16 = 0x00E0;
const LABEL_SST: u16 = 0x00FD;
const TXO: u16 = 0x01B6;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOL_ERR: u16 = 0x0205;
const RK: u16 = 0x027E;
const FORMAT: u16 = 0x041E;

/// What the records of one sheet add to its values.
#[derive(Default)]
struct SheetRecords {
    /// The style of each cell, by row and column.
    styles: HashMap<(u16, u16), u16>,
    /// The text of comments and text boxes.
    texts: Vec<String>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    // calamine reports what is wrong with a file that has no such stream.
    let stream = workbook_stream(bytes).unwrap_or_default();
    let mut codes = HashMap::new();
    let mut format_ids = Vec::new();
    let mut sheet_records = Vec::new();
    for (kind, data) in records(&stream) {
        match kind {
            FORMAT => drop(codes.insert(word(data, 0), text(data.get(4..).unwrap_or_default()))),
            XF => format_ids.push(word(data, 1)),
            BOUND_SHEET => {
                let start = usize::from(word(data, 0)) | usize::from(word(data, 1)) << 16;
                sheet_records.push(SheetRecords::read(stream.get(start..).unwrap_or_default()));
            }
            _ => {}
        }
    }
    let spanned: usize = sheet_records.iter().map(SheetRecords::spanned_cells).sum();
    if spanned > CELLS {
        return Err(Error::TooLarge(format!(
            "its sheets span {spanned} cells, and the limit is {CELLS}"
        )));
    }
    let mut workbook = Xls::new(Cursor::new(bytes)).map_err(failure)?;
    let styles = format_ids
        .iter()
        .map(|id| (u32::from(*id), codes.get(id).map(String::as_str)));
    let formats = Formats::new(styles, workbook.has_1904_epoch());
    let mut sheet_records = sheet_records.into_iter();
    let mut sheets = Vec::new();
    for about in workbook.sheets_metadata().to_vec() {
        let records = sheet_records.next().unwrap_or_default();
        if about.visible != SheetVisible::Visible {
            sheets.push(Sheet::hidden(&about.name));
            continue;
        }
        let mut sheet = Sheet::new(&about.name);
        let range = workbook.worksheet_range(&about.name).map_err(failure)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let (row, column) = (row + top as usize, column + left as usize);
            let style = records.styles.get(&(row as u16, column as u16));
            let shown = formats.show(value, style.map_or(usize::MAX, |style| usize::from(*style)));
            if !sheet.set(row, column, shown) {
                break;
            }
        }
        sheet.asides = records.texts.iter().map(|text| Block::body(text)).collect();
        sheets.push(sheet);
    }
    Ok(sheets)
}

impl SheetRecords {
    fn read(stream: &[u8]) -> Self {
        let mut sheet = Self::default();
        // How many characters of a text box are still to come.
        let mut awaited = 0;
        for (kind, data) in records(stream) {
            let (row, column) = (word(data, 0), word(data, 1));
            match kind {
                FORMULA | NUMBER | RK | LABEL | LABEL_SST | BOOL_ERR => {
                    sheet.styles.insert((row, column), word(data, 2));
                }
                // A style and a number for each of several cells.
                MUL_RK => {
                    let cells = data.get(4..).unwrap_or_default().chunks_exact(6);
                    let styles = (column..=u16::MAX).zip(cells);
                    sheet
                        .styles
                        .extend(styles.map(|(column, cell)| ((row, column), word(cell, 0))));
                }
                TXO => {
                    awaited = usize::from(word(data, 5));
                    sheet.texts.push(String::new());
                }
                CONTINUE if awaited > 0 => {
                    let more = text(data);
                    awaited = awaited.saturating_sub(more.encode_utf16().count());
                    sheet
                        .texts
                        .last_mut()
                        .into_iter()
                        .for_each(|text| text.push_str(&more));
                }
                _ => {}
            }
        }
        sheet.texts.retain(|text| !text.trim().is_empty());
        sheet
    }

    fn spanned_cells(&self) -> usize {
        let count = |last: Option<u16>| last.map_or(0, |last| usize::from(last) + 1);
        let rows = count(self.styles.keys().map(|cell| cell.0).max());
        rows * count(self.styles.keys().map(|cell| cell.1).max())
    }
}

fn workbook_stream(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut stream = Vec::new();
    cfb::CompoundFile::open(Cursor::new(bytes))?
        .open_stream("Workbook")?
        .read_to_end(&mut stream)?;
    Ok(stream)
}

/// The kind and the data of each record, up to the end of the workbook's header or of the sheet.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    /// Opens a sheet, or a chart within one.
    const BOF: u16 = 0x0809;
    let mut depth = 0;
    std::iter::from_fn(move || {
        let (head, rest) = stream.split_at_checked(4)?;
        let data;
        (data, stream) = rest.split_at_checked(usize::from(word(head, 1)))?;
        let kind = word(head, 0);
        depth += i32::from(kind == BOF) - i32::from(kind == EOF);
        (depth > 0).then_some((kind, data))
    })
}

/// The 16-bit number at this index, or 0 past the end.
fn word(data: &[u8], index: usize) -> u16 {
    data.as_chunks()
        .0
        .get(index)
        .copied()
        .map_or(0, u16::from_le_bytes)
}

/// A string after the byte that says whether it is in UTF-16 or in Latin-1.
fn text(data: &[u8]) -> String {
    match data.split_first() {
        Some((flags, units)) if flags & 1 == 1 => encoding_rs::UTF_16LE
            .decode_without_bom_handling(units)
            .0
            .into_owned(),
        Some((_, bytes)) => encoding_rs::mem::decode_latin1(bytes).into_owned(),
        None => String::new(),
    }
}
