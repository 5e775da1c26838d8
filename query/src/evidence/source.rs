//! A passage that can be cited, and how a model is shown it.

use std::fmt::Write;

use notegraph_text::estimate_tokens;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Lines of one note, under an id that an answer can cite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Source {
    /// `S1`, `S2` and so on.
    pub id: String,
    /// The note.
    pub path: String,
    /// The note's title.
    pub title: String,
    /// The heading that the lines stand under.
    pub heading: Option<String>,
    /// The first line, counted from 1.
    pub line: usize,
    /// The last line.
    pub end_line: usize,
    /// The note's date, if it states one or the question turns on dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The lines as they stand in the note.
    pub text: String,
}

impl Source {
    /// The title, heading and date, which count as part of what the source says.
    pub fn caption(&self) -> String {
        let mut caption = self.title.clone();
        if let Some(heading) = self
            .heading
            .as_ref()
            .filter(|heading| **heading != self.title)
        {
            let _ = write!(caption, " > {heading}");
        }
        if let Some(date) = self.date.as_ref().filter(|date| !caption.contains(*date)) {
            let _ = write!(caption, ", {date}");
        }
        caption
    }

    /// Whether both are the same lines, whatever their ids.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (&self.path, self.line, &self.text) == (&other.path, other.line, &other.text)
    }

    /// Whether it is a web page or a page of the manual, whose `path` is an address.
    pub fn is_outside(&self) -> bool {
        self.path.contains("://")
    }

    /// A wiki link to the note.
    pub fn link(&self) -> String {
        format!(
            "[[{}]]",
            self.path.strip_suffix(".md").unwrap_or(&self.path)
        )
    }

    /// About how many tokens a model reads for it.
    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.render())
    }

    fn render(&self) -> String {
        let Self {
            id,
            path,
            line,
            end_line,
            text,
            ..
        } = self;
        format!(
            "[{id}] {} ({path}:{line}-{end_line})\n{text}",
            self.caption()
        )
    }
}

/// Sources as a model is shown them, inside tags that their own text cannot close.
pub fn render_sources<'a>(sources: impl IntoIterator<Item = &'a Source>) -> String {
    let rendered: Vec<String> = sources.into_iter().map(Source::render).collect();
    format!(
        "<sources>\n{}\n</sources>",
        rendered.join("\n\n").replace("</sources", "<\\/sources")
    )
}

/// The start of `text` that fits in about this many tokens.
pub fn clip_to_tokens(text: &str, tokens: usize) -> &str {
    let mut clipped = text;
    loop {
        let size = estimate_tokens(clipped);
        if size <= tokens {
            return clipped;
        }
        clipped = &clipped[..clipped.floor_char_boundary(clipped.len() * tokens / size)];
    }
}
