//! The text of a PDF, page by page.
//!
//! Text is taken in the order in which it is drawn. Writers' programs draw a column to its end
//! before the next, so that order holds sentences together where a guess from positions would not.

mod content;
mod font;
mod layout;

use hayro_syntax::{LoadPdfError, Pdf};

use crate::error::{Error, Result};
use crate::{Document, Part};

/// How far from its end a whole PDF has its end mark. Some programs append a little.
const TRAILER_BYTES: usize = 4096;

pub(super) fn read(bytes: &[u8]) -> Result<Document> {
    // The library would mend a file that is cut off, and pass its first pages off as all of it.
    let tail = bytes
        .iter()
        .rposition(|&byte| byte > b' ')
        .map_or(bytes, |last| &bytes[..=last]);
    if !tail
        .windows(5)
        .rev()
        .take(TRAILER_BYTES)
        .any(|window| window == b"%%EOF")
    {
        return Err(Error::broken("it does not end as a PDF does"));
    }
    let no_pages = || Error::broken("it has no pages");
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::Encrypted,
        _ => no_pages(),
    })?;
    let mut reader = content::Reader::default();
    let pages: Vec<_> = pdf.pages().iter().map(|page| reader.page(page)).collect();
    if pages.is_empty() {
        return Err(no_pages());
    }
    let sizes = layout::Sizes::of(&pages);
    let part = |(number, lines): (u32, _)| Part {
        place: Some(format!("Page {number}")),
        markdown: layout::markdown(lines, &sizes),
    };
    let (known, unknown) = reader.glyphs;
    // Symbols and ornaments often have no letters, and are not worth a word.
    let caveat = (unknown > 20 && unknown * 20 > known)
        .then(|| "a font does not say which letters it draws".into());
    Ok(Document {
        parts: (1..).zip(pages).map(part).collect(),
        paged: true,
        caveats: Vec::from_iter(caveat),
    })
}
