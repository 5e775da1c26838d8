//! Reads scans and pictures with tesseract, and poppler to draw a PDF's pages.

use std::process::Command;

use crate::error::{Error, Result};
use crate::markdown::escape;
use crate::{Document, Settings, child, image_type};

/// The longer side of a drawn page: A4 at about 300 dots an inch.
const PAGE_PIXELS: &str = "3500";

pub(crate) fn image(bytes: &[u8], settings: &Settings) -> Result<Document> {
    if !settings.ocr {
        return Err(Error::NeedsOcr);
    }
    // Tesseract takes whatever is no picture for a list of files to open.
    image_type(bytes).ok_or_else(|| Error::broken("it is not a picture"))?;
    recognise(bytes, settings).map(Document::whole)
}

/// Reads the pages of a PDF that have no text.
pub(crate) fn fill_pages(document: &mut Document, pdf: &[u8], settings: &Settings) -> Result<()> {
    let pages = document.parts.len();
    let blank = (1_u32..)
        .zip(&mut document.parts)
        .filter(|(_, part)| part.markdown.trim().is_empty());
    let blank: Vec<_> = blank.collect();
    if !settings.ocr {
        // A few blank pages are usual in a book.
        return match blank.len() {
            count if count == pages => Err(Error::NeedsOcr),
            count if count * 3 >= pages => {
                let hint = Error::NeedsOcr.hint().unwrap_or_default();
                document.caveats.push(format!(
                    "it has no text on {count} of {pages} pages ({hint})"
                ));
                Ok(())
            }
            _ => Ok(()),
        };
    }
    for (number, part) in blank {
        let number = number.to_string();
        let arguments = [
            "-f",
            &number,
            "-l",
            &number,
            "-gray",
            "-scale-to",
            PAGE_PIXELS,
            "-",
        ];
        part.markdown = recognise(&run("pdftoppm", &arguments, pdf, settings)?, settings)?;
    }
    Ok(())
}

fn recognise(picture: &[u8], settings: &Settings) -> Result<String> {
    let arguments = [
        "stdin",
        "stdout",
        "-l",
        &settings.ocr_languages,
        "-c",
        "preserve_interword_spaces=1",
    ];
    let text = run("tesseract", &arguments, picture, settings)?;
    let join = |lines: &str| escape(&lines.split_whitespace().collect::<Vec<_>>().join(" "));
    let paragraphs: Vec<_> = String::from_utf8_lossy(&text)
        .split("\n\n")
        .map(join)
        .collect();
    Ok(paragraphs.join("\n\n").trim().to_owned())
}

fn run(program: &str, arguments: &[&str], input: &[u8], settings: &Settings) -> Result<Vec<u8>> {
    // Documents are already read side by side.
    let mut command = Command::new(program);
    let output = child::run(
        command.args(arguments).env("OMP_THREAD_LIMIT", "1"),
        input,
        settings,
        Error::Ocr,
    )?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Ocr(format!(
            "{program}: {}",
            said.lines().next().unwrap_or("it crashed")
        )));
    }
    Ok(output.stdout)
}
