//! Text from outside as a new note: named, dated, and unable to run or load anything.

use std::sync::LazyLock;

use notegraph_answer::Result;
use notegraph_edit::Draft;
use notegraph_edit::history::History;
use notegraph_vault::{Vault, path};
use regex::Regex;
use serde_json::Value;

use crate::Call;
use crate::editing::{
    Edited, {self},
};

/// Leaves room for a date, a number and an extension within a file system's 255 bytes.
const NAME_BYTES: usize = 150;

/// A line of markup without its tags and entities.
pub(super) fn plain_text(markup: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</?\w[^<>]*>").expect("it is valid"));
    let text = TAG.replace_all(markup, "").replace("&nbsp;", " ");
    let text = quick_xml::escape::unescape(&text).unwrap_or(text.as_str().into());
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A path in `folder` for a new file named after `title`, with a number if the name is taken.
pub(super) fn free_path(vault: &Vault, folder: &str, title: &str, extension: &str) -> String {
    let name = path::name_from(&title[..title.floor_char_boundary(NAME_BYTES)]);
    let name = if name.is_empty() { "Untitled" } else { &name };
    let numbered = |number: usize| {
        let number = if number > 1 {
            format!(" {number}")
        } else {
            String::new()
        };
        path::join(folder, &format!("{name}{number}.{extension}"))
    };
    (1..)
        .map(numbered)
        .find(|path| !vault.is_visible(path))
        .expect("some number is free")
}

/// A note about to be made from something outside.
pub(super) struct Clipping<'a> {
    pub title: &'a str,
    /// An address or a link.
    pub source: &'a str,
    pub body: &'a str,
}

impl Clipping<'_> {
    /// Creates it as the note `to`, or in the folder `to`, or else in `folder`.
    pub fn save(&self, call: &Call, to: Option<&str>, folder: &str) -> Result<Edited> {
        let vault = call.engine().vault();
        // The name must still be free when the note is made.
        let _lock = History::of(vault).lock()?;
        let path = match to {
            None => free_path(vault, folder, self.title, "md"),
            Some(to)
                if to.ends_with('/') || vault.is_visible(to) && vault.disk_path(to).is_dir() =>
            {
                free_path(vault, to.trim_end_matches('/'), self.title, "md")
            }
            Some(note) => note.to_owned(),
        };
        let top = format!(
            "---\nsource: {}\ndate: {}\n---\n",
            Value::from(self.source),
            jiff::Zoned::now().date()
        );
        let mut text = format!("{top}{}", self.body);
        let mut trial = Draft::new(vault)?;
        trial.create(&path, &text)?;
        if !trial.finish()?.risks(0).is_empty() {
            text = format!("{top}{}", defused(self.body));
        }
        editing::write(call, &format!("Import {}", self.source), |draft| {
            Ok(draft.create(&path, &text).map(drop)?)
        })
    }
}

/// Breaks up the marks by which Obsidian and its plugins would run code or load from the network.
fn defused(text: &str) -> String {
    static MARKS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        let marks = [
            (
                r"(?m)^([\s>*+\d.)-]*(?:```+|~~~+))[ \t]*([^`~\s])",
                "${1}text $2",
            ),
            (r"`\s*(\$?\s*=)", r"`\$1"),
            (r"!\[", "! ["),
            (r"<([%A-Za-z])", "< $1"),
        ];
        marks.map(|(pattern, harmless)| (Regex::new(pattern).expect("it is valid"), harmless))
    });
    MARKS
        .iter()
        .fold(text.to_owned(), |text, (mark, harmless)| {
            mark.replace_all(&text, *harmless).into_owned()
        })
}
