//! Word processors' files, slides and workbooks, through markkit.

use markkit::ir::{Node, TableCell};
use markkit::{DocumentHint, MarkdownRenderer, Markkit, ParsedDocument, WarningCode};

use super::{ENTRY_BYTES, UNPACKED_BYTES, table};
use crate::error::{Error, Result};
use crate::markdown::escape;
use crate::{Document, Part};

/// The most rows that are read of a sheet.
const SHEET_ROWS: usize = 50_000;

pub(super) fn text(bytes: &[u8], name: &str) -> Result<Document> {
    let (nodes, document) = parse(bytes, name)?;
    Ok(Document {
        parts: vec![Part {
            place: None,
            markdown: render(nodes),
        }],
        ..document
    })
}

pub(super) fn slides(bytes: &[u8]) -> Result<Document> {
    let (nodes, mut document) = parse(bytes, "x.pptx")?;
    let page = |node: &Node| node.source().and_then(|source| source.page);
    for slide in nodes.chunk_by(|a, b| page(b).is_none() || page(a) == page(b)) {
        // The first node is the heading `Slide 2: its title`.
        let place = escape(&plain(&slide[..1]));
        document.parts.push(Part {
            place: Some(place),
            markdown: render(slide[1..].to_vec()),
        });
    }
    Ok(document)
}

pub(super) fn workbook(bytes: &[u8]) -> Result<Document> {
    let (nodes, mut document) = parse(bytes, "x.xlsx")?;
    for node in &nodes {
        let Node::Table {
            headers,
            rows,
            source,
            ..
        } = node
        else {
            continue;
        };
        let cells = |row: &Vec<TableCell>| row.iter().map(|cell| plain(&cell.children)).collect();
        let name = source
            .as_ref()
            .and_then(|source| source.sheet.as_deref())
            .unwrap_or_default();
        let markdown = table::render([headers].into_iter().chain(rows).map(cells).collect());
        document.parts.push(Part {
            place: Some(format!("Sheet {}", escape(name))),
            markdown,
        });
    }
    Ok(document)
}

/// A document's blocks, and a [`Document`] that holds only its caveats.
fn parse(bytes: &[u8], name: &str) -> Result<(Vec<Node>, Document)> {
    // Office wraps a file with a password in a container of its older format.
    let marker: Vec<u8> = "EncryptedPackage"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    if bytes.starts_with(&[0xD0, 0xCF])
        && bytes.windows(marker.len()).any(|window| window == marker)
    {
        return Err(Error::Encrypted);
    }
    let parsed = convert(bytes, name).map_err(failure)?;
    let caveats = caveats(&parsed);
    Ok((
        parsed.document.nodes,
        Document {
            caveats,
            ..Document::default()
        },
    ))
}

fn convert(bytes: &[u8], name: &str) -> markkit::Result<ParsedDocument> {
    // The parent process keeps the limits of size and time.
    let reader = Markkit::builder()
        .max_input_size(usize::MAX)
        .max_processing_secs(86_400)
        .max_archive_entry_size(ENTRY_BYTES)
        .max_archive_total_size(UNPACKED_BYTES)
        .max_sheet_rows(SHEET_ROWS)
        .preserve_images(false)
        .track_sources(true);
    reader
        .build()
        .parse_document_sync(bytes, DocumentHint::file_name(name))
}

fn failure(error: markkit::Error) -> Error {
    let said = error.to_string();
    match error {
        markkit::Error::ResourceLimit(limit) => Error::TooLarge(limit.detail),
        _ if said.contains("encrypted") || said.contains("password") => Error::Encrypted,
        _ => Error::broken(
            said.split_once(": ")
                .map_or(said.as_str(), |(_, cause)| cause),
        ),
    }
}

fn caveats(parsed: &ParsedDocument) -> Vec<String> {
    use WarningCode::{SheetError, SlideError, TruncatedSheet};
    let losses = [SheetError, SlideError, TruncatedSheet];
    let warnings = parsed
        .warnings
        .iter()
        .filter(|warning| losses.contains(&warning.code));
    warnings
        .take(3)
        .map(|warning| warning.detail.clone())
        .collect()
}

fn render(nodes: Vec<Node>) -> String {
    // `%%` would open one of Obsidian's comments.
    MarkdownRenderer::new()
        .render(&markkit::Document::new(nodes))
        .replace("%%", "%\\%")
}

fn plain(nodes: &[Node]) -> String {
    let mut text = String::new();
    for node in nodes {
        match node {
            Node::Text(piece) => text.push_str(piece),
            _ => node.for_each_child_list_ref(&mut |children| text.push_str(&plain(children))),
        }
    }
    text
}
