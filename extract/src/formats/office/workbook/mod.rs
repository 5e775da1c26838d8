//! Workbooks, with each cell as its sheet shows it.

mod display;
mod ods;
mod xls;
mod xlsx;

use std::collections::BTreeMap;

use super::{COLUMNS, COMPOUND_FILE, open, refuse_encrypted_package};
use crate::error::{Error, Result};
use crate::formats::blocks::{self, Block};
use crate::formats::table;
use crate::markdown::escape;
use crate::{Document, Format, Part};

/// The most rows that are read of a sheet, below its header.
const ROWS: usize = 50_000;

#[derive(Default)]
struct Sheet {
    name: String,
    /// The rows that have text, by their numbers.
    rows: BTreeMap<usize, Vec<String>>,
    /// How many bytes of text the rows have.
    bytes: usize,
    /// Comments and text boxes.
    asides: Vec<Block>,
    caveats: Vec<String>,
}

/// Goes by the bytes, since a workbook often has the wrong extension.
pub(in crate::formats) fn read(bytes: &[u8]) -> Result<Document> {
    refuse_encrypted_package(bytes)?;
    let sheets = if bytes.starts_with(&COMPOUND_FILE) {
        xls::read(bytes)?
    } else {
        match open(bytes)? {
            archive if archive.has("content.xml") => ods::read(archive)?,
            archive => xlsx::read(archive, bytes)?,
        }
    };
    let mut document = Document::default();
    for mut sheet in sheets {
        sheet.caveats.dedup();
        let name = sheet.name;
        let caveats = sheet
            .caveats
            .iter()
            .map(|caveat| format!("sheet {name}: {caveat}"));
        document.caveats.extend(caveats);
        let table = table::render(sheet.rows.into_values().collect());
        let markdown = format!("{table}\n{}", blocks::markdown(sheet.asides));
        if !markdown.trim().is_empty() {
            let place = format!("Sheet {}", escape(&name));
            document
                .parts
                .push(Part::at(place, markdown.trim_start().into()));
        }
    }
    Ok(document)
}

impl Sheet {
    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    fn hidden(name: &str) -> Self {
        Self {
            caveats: vec!["hidden, and so left out".into()],
            ..Self::new(name)
        }
    }

    /// Puts a cell in its place. Returns whether there is room for further rows.
    fn set(&mut self, row: usize, column: usize, text: String) -> bool {
        if text.trim().is_empty() {
            return true;
        }
        if self.rows.len() > ROWS && !self.rows.contains_key(&row) {
            self.caveats
                .push(format!("only the first {ROWS} rows were read"));
            return false;
        }
        if column >= COLUMNS {
            let caveat = format!("only the first {COLUMNS} columns were read");
            if self.caveats.last() != Some(&caveat) {
                self.caveats.push(caveat);
            }
            return true;
        }
        self.bytes += text.len();
        let cells = self.rows.entry(row).or_default();
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
        // More could not be kept. What is past the limit here shows that something was left out.
        self.bytes <= 2 * Format::Workbook.text_bytes()
    }
}

fn failure(error: impl std::fmt::Display) -> Error {
    match error.to_string() {
        said if said.contains("password") => Error::Encrypted,
        said => Error::Broken(said),
    }
}
