//! A document as Markdown, in parts that a reader can turn to.

use serde::{Deserialize, Serialize};

use crate::markdown::demote_headings;

/// What was read from a file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Its pages, slides, sheets, chapters or groups.
    pub parts: Vec<Part>,
    /// Whether the parts are pages, whose breaks mean nothing to the text.
    pub paged: bool,
    /// The numbers of the pages whose text only OCR can read. Once it has, there are none.
    pub scanned_pages: Vec<usize>,
    /// What is missing from it, in words.
    pub caveats: Vec<String>,
}

/// A page, slide, sheet, chapter or group.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// How a reader finds it, such as `Page 3`.
    pub place: Option<String>,
    /// Its text.
    pub markdown: String,
    /// A paragraph that goes on at the start of the next part.
    pub unfinished: Option<Unfinished>,
    /// The other way to spell each word that a line's end may have broken.
    pub other_spellings: Vec<String>,
}

/// Where a page break parts a paragraph.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unfinished {
    /// The byte of the page's Markdown at which its first half ends. Footnotes may follow.
    pub end: usize,
    /// What goes between the halves.
    pub gap: String,
}

impl Part {
    pub(crate) fn at(place: String, markdown: String) -> Self {
        Self {
            place: Some(place),
            markdown,
            ..Self::default()
        }
    }
}

impl Document {
    pub(crate) fn whole(markdown: String) -> Self {
        Self {
            parts: vec![Part {
                markdown,
                ..Part::default()
            }],
            ..Self::default()
        }
    }

    /// Markdown for an index, in which every place is an outermost heading.
    pub fn located(&self) -> String {
        let mut blocks = Vec::new();
        for part in &self.parts {
            let markdown = part.markdown.trim_end();
            match &part.place {
                _ if self.paged && markdown.is_empty() => {}
                Some(place) => blocks.extend([format!("## {place}\n"), demote_headings(markdown)]),
                None => blocks.push(markdown.lines().flat_map(|line| [line, "\n"]).collect()),
            }
            if !part.other_spellings.is_empty() {
                blocks.push(format!("<!-- {} -->\n", part.other_spellings.join(", ")));
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n")
    }

    /// Markdown for a note, without page breaks.
    pub fn flowing(&self) -> String {
        if !self.paged {
            return self.located();
        }
        let mut text = String::new();
        // What stood under an unfinished paragraph, and waits for its end.
        let mut held = String::new();
        for part in &self.parts {
            let unfinished = part.unfinished.as_ref();
            let halves = unfinished.and_then(|it| part.markdown.split_at_checked(it.end));
            let (main, below) = halves.unwrap_or((&part.markdown, ""));
            let first_end = main.find("\n\n").or(halves.is_none().then_some(main.len()));
            let (first, rest) = main.split_at(first_end.unwrap_or(main.len()));
            text.push_str(first);
            if first_end.is_some() {
                text.push_str(&std::mem::take(&mut held));
            }
            text.push_str(rest);
            if !below.trim().is_empty() {
                held.extend(["\n\n", below.trim()]);
            }
            text.truncate(text.trim_end().len());
            text.push_str(
                unfinished
                    .filter(|_| halves.is_some())
                    .map_or("\n\n", |it| &it.gap),
            );
        }
        text.push_str(&held);
        text.trim().lines().flat_map(|line| [line, "\n"]).collect()
    }

    /// Keeps the whole lines in the first `limit` bytes.
    pub(crate) fn shorten(&mut self, limit: usize) {
        let mut room = limit;
        let fits = |part: &Part| {
            room.checked_sub(part.markdown.len())
                .map(|left| room = left)
                .is_some()
        };
        let whole = self.parts.iter().map(fits).take_while(|&fits| fits).count();
        let Some(Part { markdown, .. }) = self.parts.get_mut(whole) else {
            return;
        };
        let kept = &markdown[..markdown.floor_char_boundary(room)];
        markdown.truncate(kept.rfind('\n').unwrap_or(kept.len()));
        self.parts.truncate(whole + 1);
        self.scanned_pages.retain(|page| *page <= whole);
        let place = self.parts[whole].place.as_ref();
        let up_to = place
            .map(|place| format!(", up to {place}"))
            .unwrap_or_default();
        self.caveats.push(format!(
            "only the first {} MiB of its text were read{up_to}",
            limit >> 20
        ));
    }
}
