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
}

impl Document {
    pub(crate) fn whole(markdown: String) -> Self {
        Self {
            parts: vec![Part {
                place: None,
                markdown,
            }],
            ..Self::default()
        }
    }

    /// Markdown for an index, in which every place is an outermost heading.
    pub fn located(&self) -> String {
        self.join(true)
    }

    /// Markdown for a note, without page breaks.
    pub fn flowing(&self) -> String {
        self.join(!self.paged)
    }

    fn join(&self, with_places: bool) -> String {
        let mut blocks = Vec::new();
        for part in self
            .parts
            .iter()
            .filter(|part| !self.paged || !part.markdown.trim().is_empty())
        {
            let markdown = part.markdown.trim_end();
            match part.place.as_ref().filter(|_| with_places) {
                Some(place) => blocks.extend([format!("## {place}\n"), demote_headings(markdown)]),
                None => blocks.push(markdown.lines().flat_map(|line| [line, "\n"]).collect()),
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n")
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
        self.caveats.push(format!(
            "only the first {} MiB of its text were read",
            limit >> 20
        ));
    }
}
