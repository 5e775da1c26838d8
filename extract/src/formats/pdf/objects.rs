//! What a PDF states outside its pages' drawings.

use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, Object, Stream};
use hayro_syntax::page::Page;

/// The most bookmarks that are read. They could form a ring.
const BOOKMARKS: usize = 10_000;
/// What PDF's own encoding of text has from code `80` on. Its other codes are those of Latin-1.
const UPPER_CODES: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";

/// A string or a stream of text, with `\n` between its lines.
pub(super) fn text(object: Object) -> Option<String> {
    let text = match object {
        Object::String(string) => decode(string.as_bytes()),
        Object::Stream(stream) => decode(&stream.decoded().ok()?),
        _ => return None,
    };
    Some(
        text.replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\0', ""),
    )
}

/// The text that `dict` has at `key`, unless it is blank.
pub(super) fn text_at(dict: &Dict, key: &str) -> Option<String> {
    text(dict.get(key)?).filter(|text| !text.trim().is_empty())
}

pub(super) fn rectangle(dict: &Dict, key: &str) -> kurbo::Rect {
    let [x0, y0, x1, y1] = dict.get::<[f64; 4]>(key).unwrap_or_default();
    kurbo::Rect::new(x0, y0, x1, y1).abs()
}

fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(bytes) {
        return encoding.decode(bytes).0.into_owned();
    }
    let letter = |&code: &u8| {
        let upper = code
            .checked_sub(0x80)
            .and_then(|at| UPPER_CODES.chars().nth(at.into()));
        upper.unwrap_or(code.into())
    };
    bytes.iter().map(letter).collect()
}

fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_default()
}

/// The title of each bookmark and its depth, from 1.
pub(super) fn outline(pdf: &Pdf) -> Vec<(String, usize)> {
    let root = catalog(pdf).get::<Dict>("Outlines");
    let mut waiting = Vec::from_iter(root.map(|root| (root, 0)));
    let mut titles = Vec::new();
    for _ in 0..BOOKMARKS {
        let Some((bookmark, depth)) = waiting.pop() else {
            break;
        };
        titles.extend(text_at(&bookmark, "Title").map(|title| (title, depth)));
        waiting.extend(bookmark.get::<Dict>("Next").map(|next| (next, depth)));
        waiting.extend(
            bookmark
                .get::<Dict>("First")
                .map(|first| (first, depth + 1)),
        );
    }
    titles
}

/// Caveats for what the file holds besides its pages.
pub(super) fn unread(pdf: &Pdf) -> Vec<String> {
    let catalog = catalog(pdf);
    let mut caveats = Vec::new();
    if catalog.get::<bool>("NeedsRendering") == Some(true) {
        caveats.push("its XFA form was not read (print it to a PDF from Adobe Reader)".into());
    }
    let attached = || {
        catalog
            .get::<Dict>("Names")?
            .get::<Dict>("EmbeddedFiles")?
            .get::<Array>("Names")
    };
    for file in attached().iter().flat_map(Array::filter_iter::<Dict>) {
        let name = text_at(&file, "UF")
            .or_else(|| text_at(&file, "F"))
            .unwrap_or_default();
        // Distiller attaches its own settings.
        if !name.ends_with(".joboptions") {
            caveats.push(format!("the attached file `{name}` was not read"));
        }
    }
    caveats
}

/// Whether some of a page's drawing instructions are missing, or cannot be unpacked.
pub(super) fn has_damaged_content(page: &Page) -> bool {
    match page.raw().get::<Object>("Contents") {
        Some(Object::Array(streams)) => {
            let sound = streams
                .filter_iter::<Stream>()
                .filter(|it| it.decoded().is_ok());
            sound.count() < streams.raw_iter().count()
        }
        Some(Object::Stream(_)) => page.page_stream().is_none(),
        _ => page.raw().get_ref("Contents").is_some(),
    }
}
