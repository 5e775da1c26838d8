//! The edits that need a person's approval even under full access.

use std::collections::BTreeSet;
use std::fmt;

use notegraph_vault::parse::references::shows_picture;
use notegraph_vault::parse::{OPTIONS, without_lone_cr};
use notegraph_vault::path::{file_name, fold, has_extension, is_note};
use notegraph_vault::{canvas, decode, parse_note};
use pulldown_cmark::{Event, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Op, Plan, Rewrite};

/// From this many files moved or deleted in one run, a person must approve.
const MANY_MOVES: usize = 5;

/// An edit of more notes than this at once is shown to a person first.
pub const BULK_NOTES: usize = 20;

/// Fences that a plugin runs. A query counts: it can build a remote embed from any note's text.
const RUN_FENCES: [&str; 12] = [
    "dataview",
    "datacore",
    "base",
    "tasks",
    "js-engine",
    "run-",
    "button",
    "meta-bind",
    "jsx:",
    "templater",
    "customjs",
    "quickadd",
];
const RUN_EXTENSIONS: [&str; 8] = ["js", "mjs", "cjs", "base", "html", "htm", "sh", "py"];

/// Why a plan needs approval.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(
    missing_docs,
    reason = "`path` is the file, `text` the start of what is added"
)]
pub enum Risk {
    /// The run would have moved or deleted this many files.
    ManyMoves { files: usize },
    /// One edit would change this many files.
    ManyNotes { files: usize },
    /// Opening the note would fetch from the network, which can carry text out.
    RemoteEmbed { path: String, text: String },
    /// Obsidian or a plugin would run it.
    Executable { path: String, text: String },
    /// The file instructs agents.
    Instructions { path: String },
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ManyMoves { files } => {
                write!(f, "this run would have moved or deleted {files} files")
            }
            Self::ManyNotes { files } => write!(f, "this would change {files} files at once"),
            Self::RemoteEmbed { path, text } => {
                write!(
                    f,
                    "`{path}` would load from the network when opened: {text}"
                )
            }
            Self::Executable { path, text } => {
                write!(f, "`{path}` would hold code that Obsidian runs: {text}")
            }
            Self::Instructions { path } => write!(f, "`{path}` gives instructions to agents"),
        }
    }
}

impl Plan {
    /// Why this plan needs approval, in a run that has moved or deleted `moved` files so far.
    pub fn risks(&self, moved: usize) -> Vec<Risk> {
        let mut risks = BTreeSet::new();
        let moves: usize = self.edits.iter().map(super::Edit::moves).sum();
        if moves > 0 && moved + moves >= MANY_MOVES {
            risks.insert(Risk::ManyMoves {
                files: moved + moves,
            });
        } else if self.edited_files() > BULK_NOTES {
            risks.insert(Risk::ManyNotes {
                files: self.edited_files(),
            });
        }
        for edit in &self.edits {
            let paths = match &edit.op {
                Op::Write(Rewrite {
                    path,
                    before,
                    after,
                    ..
                }) => {
                    let [before, after] = [before, after]
                        .map(|bytes| hazards(path, bytes.as_deref().unwrap_or_default()));
                    risks.extend(after.difference(&before).map(|hazard| hazard.risk(path)));
                    vec![path]
                }
                Op::Move { from, to, .. } => vec![from, to],
                _ => Vec::new(),
            };
            let instructing = paths.into_iter().filter(|path| instructs(path));
            risks.extend(instructing.map(|path| Risk::Instructions { path: path.clone() }));
        }
        risks.into_iter().collect()
    }
}

fn instructs(path: &str) -> bool {
    let path = fold(path);
    let names = [
        "agents.md",
        "claude.md",
        "claude.local.md",
        "gemini.md",
        "soul.md",
        "user.md",
        "memory.md",
        "skill.md",
    ];
    names.contains(&file_name(&path))
        || matches!(
            path.split('/').next(),
            Some("agent" | "_obsiko" | ".claude")
        )
}

/// Holds the whole text, so that any change within it makes a new hazard.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Hazard {
    Remote(String),
    Runs(String),
}

impl Hazard {
    fn risk(&self, path: &str) -> Risk {
        let (Self::Remote(text) | Self::Runs(text)) = self;
        let (path, text) = (
            path.to_owned(),
            text.chars()
                .take(200)
                .map(|c| if c.is_control() { ' ' } else { c })
                .collect(),
        );
        if matches!(self, Self::Remote(_)) {
            Risk::RemoteEmbed { path, text }
        } else {
            Risk::Executable { path, text }
        }
    }
}

/// Obsidian's parser differs from ours at the edges, so the source is searched too, code included.
fn hazards(path: &str, bytes: &[u8]) -> BTreeSet<Hazard> {
    let text = decode(bytes).0;
    let mut found = BTreeSet::new();
    if RUN_EXTENSIONS
        .iter()
        .any(|extension| has_extension(path, extension))
        && !text.is_empty()
    {
        found.insert(Hazard::Runs(text));
    } else if has_extension(path, "canvas") {
        for reference in canvas::references(&text) {
            match reference.key {
                "url" => drop(found.insert(Hazard::Remote(reference.value))),
                _ => found.extend(hazards("card.md", reference.value.as_bytes())),
            }
        }
    } else if is_note(path) || has_extension(path, "svg") {
        in_markdown(&without_lone_cr(&text), &mut found);
        in_html(&text, &mut found);
    }
    found
}

fn is_remote(address: &str) -> bool {
    let address = address.trim_start_matches([' ', '<']);
    (address.contains(':') && !address.starts_with("data:image/"))
        || address.starts_with("//")
        || address.starts_with('\\')
}

/// From each `open` to the next `close`, or to the end. The pieces do not overlap.
fn pieces<'a>(mut text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::from_fn(move || {
        let rest = &text[text.find(open)?..];
        let (piece, after) = rest.split_at(
            rest[open.len()..]
                .find(close)
                .map_or(rest.len(), |at| at + open.len()),
        );
        text = after;
        Some(piece)
    })
}

fn in_markdown(text: &str, found: &mut BTreeSet<Hazard>) {
    for event in Parser::new_ext(text, OPTIONS) {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) if is_remote(&dest_url) => {
                found.insert(Hazard::Remote(dest_url.into_string()));
            }
            Event::Code(code)
                if code.trim_start().starts_with(['=', '$'])
                    && code.trim_start_matches([' ', '$']).starts_with('=') =>
            {
                found.extend(
                    Some(code)
                        .filter(|code| code.contains(char::is_alphabetic))
                        .map(|code| Hazard::Runs(code.into_string())),
                );
            }
            _ => {}
        }
    }
    let images = pieces(text, "![", "\n")
        .flat_map(|line| line.split("!["))
        .filter_map(|image| image.split_once(']'));
    let addresses = images.filter_map(|(_, rest)| rest.strip_prefix('(')?.split(')').next());
    found.extend(
        addresses
            .filter(|address| is_remote(address))
            .map(|address| Hazard::Remote(address.to_owned())),
    );
    found.extend(pieces(text, "<%", "%>").map(|command| Hazard::Runs(command.to_owned())));
    let note = parse_note(text);
    for fence in note.fences {
        let source = &text[fence.range];
        if RUN_FENCES
            .iter()
            .any(|start| fence.language.starts_with(start))
            && !fence.language.starts_with("base64")
        {
            found.insert(Hazard::Runs(source.trim_end().to_owned()));
        } else if (fence.language == "mermaid" || fence.language.starts_with("ad-"))
            && source.contains("//")
        {
            found.insert(Hazard::Remote(source.trim_end().to_owned()));
        }
    }
    for (name, value) in &note.properties {
        let (name, values) = (fold(name), notegraph_vault::parse::strings(value));
        if name == "excalidraw-onload-script" {
            found.insert(Hazard::Runs(values.concat()));
        } else if shows_picture(&name) {
            found.extend(
                values
                    .into_iter()
                    .filter(|value| value.contains("//"))
                    .map(Hazard::Remote),
            );
        }
    }
}

fn in_html(text: &str, found: &mut BTreeSet<Hazard>) {
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        rest = &rest[start + 1..];
        let name = rest
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let follows = &rest[name.len()..];
        if name.is_empty() || !follows.starts_with(|c: char| c.is_whitespace() || "/>".contains(c))
        {
            continue;
        }
        // A `>` within quotes does not end the tag, and the text of a script or style counts.
        let mut quote = None;
        let ends_tag = |c: char| {
            quote = if quote == Some(c) {
                None
            } else {
                quote.or(Some(c).filter(|c| "\"'".contains(*c)))
            };
            c == '>' && quote.is_none()
        };
        let end = if matches!(&*name, "script" | "style") {
            rest.find(&format!("</{name}"))
        } else {
            rest.find(ends_tag)
        };
        let (tag, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        let lower = tag.to_ascii_lowercase();
        let attributes = lower.split('=').rev().skip(1).map(str::trim_end);
        let mut attributes = attributes
            .filter_map(|before| before.rsplit(|c: char| !c.is_ascii_alphabetic()).next());
        let has_handler = attributes.any(|name| name.starts_with("on") && name.len() > 4);
        let loads = [
            "src",
            "url(",
            "@import",
            "poster",
            "background",
            "data=",
            "image-set",
        ]
        .iter()
        .any(|word| lower.contains(word))
            || (name != "a" && lower.contains("href"))
            || lower.matches("href").count() > 1
            || (lower.contains("style") && lower.contains(['&', '\\']));
        if name == "script" || has_handler || lower.contains("srcdoc") {
            found.insert(Hazard::Runs(format!("<{tag}")));
        } else if loads
            && ["//", "&", "\\", "http"]
                .iter()
                .any(|mark| lower.contains(mark))
        {
            found.insert(Hazard::Remote(format!("<{tag}")));
        }
    }
}
