//! Word processors' files, slides and workbooks: Office Open XML, OpenDocument and HWPX.
//!
//! Invariant: an element that a reader does not know is searched for text, and not passed over.

pub(super) mod docx;
mod drawing;
pub(super) mod hwpx;
mod math;
pub(super) mod odf;
mod package;
pub(super) mod pptx;
#[cfg(test)]
mod tests;
pub(super) mod workbook;
mod xml;

use super::archive::Archive;
use super::blocks::{self, Block};
use crate::Document;
use crate::error::{Error, Result};

/// How the container of Office's older formats starts.
const COMPOUND_FILE: [u8; 2] = [0xD0, 0xCF];
/// The most columns that are read of a sheet, and that one cell of a table may span.
const COLUMNS: usize = 256;

fn open(bytes: &[u8]) -> Result<Archive<'_>> {
    refuse_encrypted_package(bytes)?;
    let mut archive = Archive::open(bytes)?;
    let manifest = archive.text("META-INF/manifest.xml").unwrap_or_default();
    if manifest.contains("encryption-data") {
        return Err(Error::Encrypted);
    }
    Ok(archive)
}

/// Office wraps a file with a password in a container of its older format.
fn refuse_encrypted_package(bytes: &[u8]) -> Result<()> {
    let marker: Vec<u8> = "EncryptedPackage"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let has_marker = || bytes.windows(marker.len()).any(|window| window == marker);
    if bytes.starts_with(&COMPOUND_FILE) && has_marker() {
        return Err(Error::Encrypted);
    }
    Ok(())
}

/// A word processor's document. Each header and footer follows the body, once.
fn text_document(mut body: Vec<Block>, margins: Vec<Block>, mut caveats: Vec<String>) -> Document {
    let mut seen = std::collections::HashSet::new();
    body.extend(margins.into_iter().filter(|block| {
        let text = blocks::plain(std::slice::from_ref(block));
        text.contains(char::is_alphabetic) && seen.insert(text)
    }));
    caveats.sort();
    caveats.dedup();
    Document {
        caveats,
        ..Document::whole(blocks::markdown(body))
    }
}

/// The caveat for an object of another program, such as `Equation.3`.
fn unread_object(program: Option<&str>) -> String {
    let program = program.map(|name| format!(" ({name})")).unwrap_or_default();
    format!("an embedded object{program} was not read")
}

/// Counts the items of a list with several levels.
#[derive(Default)]
struct Counters(Vec<Option<usize>>);

impl Counters {
    /// The deepest level that any of the formats has.
    const DEEPEST: usize = 9;

    /// The number of the next item at `depth`, where the first one has `start`.
    fn next(&mut self, depth: usize, start: usize) -> usize {
        let depth = depth.min(Self::DEEPEST);
        self.0.resize(depth + 1, None);
        let number = self.0[depth].map_or(start, |last| last.saturating_add(1));
        self.0[depth] = Some(number);
        number
    }

    fn current(&self, depth: usize) -> Option<usize> {
        *self.0.get(depth)?
    }
}
