//! A reader for each format.

mod archive;
mod blocks;
mod epub;
mod field;
mod html;
mod inline;
mod json;
mod office;
mod pdf;
mod rtf;
mod separated;
mod symbols;
mod table;

use crate::canvas::Plan;
use crate::error::{Error, Result};
use crate::{Document, Format};

/// Reads a document in this process.
pub(crate) fn read(format: Format, bytes: &[u8]) -> Result<Document> {
    let mut document = match format {
        Format::Pdf => pdf::read(bytes)?,
        Format::Docx => office::docx::read(bytes)?,
        Format::Odt => office::odf::read(bytes)?,
        Format::Hwpx => office::hwpx::read(bytes)?,
        Format::Slides => office::pptx::read(bytes)?,
        Format::Workbook => office::workbook::read(bytes)?,
        Format::Epub => epub::read(bytes)?,
        Format::Rtf => Document::whole(rtf::read(bytes)?),
        Format::Html => textual(bytes, |text| html::read(&text).map(Document::whole))?,
        Format::Table => textual(bytes, |text| Ok(Document::whole(table::read(&text))))?,
        Format::Json => textual(bytes, |text| json::read(&text).map(Document::whole))?,
        Format::Text => textual(bytes, |text| Ok(Document::whole(text)))?,
        Format::Canvas => textual(bytes, |text| Ok(Plan::read(&text)?.document()))?,
        Format::Image => return Err(Error::NeedsOcr),
    };
    document.shorten(format.text_bytes());
    Ok(document)
}

fn textual(bytes: &[u8], read: impl FnOnce(String) -> Result<Document>) -> Result<Document> {
    let (text, clean) = notegraph_vault::decode(bytes);
    if text.contains('\0') {
        return Err(Error::broken("it is not text in UTF-8"));
    }
    let mut document = read(text)?;
    if !clean {
        document
            .caveats
            .push("it is not in UTF-8, so some letters were lost (save it as UTF-8)".into());
    }
    Ok(document)
}
