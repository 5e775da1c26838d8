//! Reads scans and pictures with tesseract, and poppler to draw a PDF's pages.

use std::process::Command;

use crate::error::{Error, Result};
use crate::losses::Losses;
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

/// Reads the scanned pages of a PDF or, with OCR off, names them.
pub(crate) fn fill_pages(document: &mut Document, pdf: &[u8], settings: &Settings) -> Result<()> {
    if !settings.ocr {
        return name_scanned_pages(document);
    }
    for number in std::mem::take(&mut document.scanned_pages) {
        let part = &mut document.parts[number - 1];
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
        let text = recognise(&run("pdftoppm", &arguments, pdf, settings)?, settings)?;
        // The page may have a stamp or a comment already.
        part.markdown = format!("{}\n\n{text}", part.markdown.trim_end())
            .trim_start()
            .to_owned();
    }
    Ok(())
}

fn name_scanned_pages(document: &mut Document) -> Result<()> {
    if document
        .parts
        .iter()
        .all(|part| part.markdown.trim().is_empty())
    {
        return Err(match document.caveats.first() {
            Some(caveat) if document.scanned_pages.is_empty() => Error::broken(caveat),
            _ => Error::NeedsOcr,
        });
    }
    let hint = Error::NeedsOcr.hint().unwrap_or_default();
    let mut losses = Losses::default();
    for number in &document.scanned_pages {
        losses.add(*number, format!("no text, as in a scan ({hint})"));
    }
    document.caveats.extend(losses.caveats("page"));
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
