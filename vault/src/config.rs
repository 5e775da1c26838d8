//! A vault's own settings, from `_notegraph.md` and Obsidian's files.
//!
//! Vaults get cloned, so nothing here names an endpoint, a model or a command, or widens access.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::file::{Stamp, decode, read_regular};
use crate::parse::strings;
use crate::path::{self, beneath, fold, parent, stem};
use crate::patterns::{Globs, pattern_list};
use crate::{Note, limits, parse_note};

/// The note whose properties are a vault's own settings.
pub const SETTINGS_NOTE: &str = "_notegraph.md";

const FILES: [&str; 5] = [
    SETTINGS_NOTE,
    ".obsidian/app.json",
    ".obsidian/templates.json",
    ".obsidian/daily-notes.json",
    ".obsidian/plugins/templater-obsidian/data.json",
];

pub(crate) type Stamps = [Option<Stamp>; FILES.len()];

pub(crate) fn stamps(root: &Path) -> Stamps {
    FILES.map(|file| Stamp::at(&root.join(file)))
}

/// A vault's own settings. What is missing or malformed has its default.
#[derive(Debug, Clone, Default)]
pub struct VaultConfig {
    /// Patterns, in gitignore syntax, for notes that rank lower.
    pub demote: Vec<String>,
    /// The relations that the vault declares.
    pub relations: Vec<Relation>,
    /// Obsidian's setting: `/` for the root, a folder, `./` for beside the note, or `./folder`.
    pub attachment_folder: String,
    /// Where daily notes go, if Obsidian was told.
    pub daily_folder: Option<String>,
    /// How new links are written.
    pub link_style: LinkStyle,
    /// Whether a single line end shows as a break, as it does in Obsidian unless that is set to be strict.
    pub line_breaks: bool,
    /// What could not be understood, in words.
    pub diagnostics: Vec<String>,
    demoted: Option<Globs>,
    templates: Vec<String>,
}

/// A kind of typed link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Relation {
    /// The property or inline field, in lower case.
    pub name: String,
    /// Its name when followed backwards.
    pub inverse: Option<String>,
    /// Whether a chain of such links implies one from end to end.
    pub transitive: bool,
}

/// How new links are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LinkStyle {
    /// `[text](Note.md)` in place of `[[Note]]`.
    pub markdown: bool,
    /// How the target is named.
    pub path: LinkPath,
}

/// How a link names its target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LinkPath {
    /// By name where that is unique, else from the root.
    #[default]
    Shortest,
    /// From the folder of the linking note.
    Relative,
    /// From the root.
    Absolute,
}

impl VaultConfig {
    pub(crate) fn read(root: &Path) -> Self {
        let [text, json @ ..] = FILES.map(|file| {
            let read = root
                .join(file)
                .canonicalize()
                .and_then(|file| read_regular(&file, limits::RULE_FILE_BYTES));
            read.map(|(bytes, _)| decode(&bytes).0).unwrap_or_default()
        });
        let text = text.trim_start();
        let note = parse_note(text);
        let [app, templates, daily, templater] =
            json.map(|json| serde_json::from_str(&json).unwrap_or(Value::Null));
        let place = |value: &Value| {
            path::normalize(value.as_str()?.trim_matches('/'))
                .ok()
                .filter(|p| !p.is_empty())
        };
        let templates = [
            &templates["folder"],
            &templater["templates_folder"],
            &daily["template"],
        ];
        let mut config = Self {
            relations: note
                .property("relations")
                .map(relations)
                .unwrap_or_default(),
            attachment_folder: app["attachmentFolderPath"]
                .as_str()
                .unwrap_or("/")
                .to_owned(),
            daily_folder: place(&daily["folder"]),
            link_style: LinkStyle {
                markdown: app["useMarkdownLinks"] == true,
                path: match app["newLinkFormat"].as_str() {
                    Some("relative") => LinkPath::Relative,
                    Some("absolute") => LinkPath::Absolute,
                    _ => LinkPath::Shortest,
                },
            },
            line_breaks: root.join(".obsidian").is_dir() && app["strictLineBreaks"] != true,
            templates: templates
                .into_iter()
                .filter_map(place)
                .map(|path| fold(&path))
                .collect(),
            ..Self::default()
        };
        let demote = pattern_list(
            "demote",
            note.property("demote").unwrap_or(&Value::Null),
            &text[..note.body_start],
        );
        match demote.and_then(|patterns| Ok((Globs::new(&patterns, "")?, patterns))) {
            Ok((globs, patterns)) => (config.demoted, config.demote) = (Some(globs), patterns),
            Err(cause) => config.diagnostics.push(format!("{SETTINGS_NOTE}: {cause}")),
        }
        config
    }

    /// Whether the vault asks for this note to rank lower.
    pub fn is_demoted(&self, path: &str) -> bool {
        !self.demote.is_empty()
            && self
                .demoted
                .as_ref()
                .is_some_and(|globs| globs.find(&fold(path), false).is_some())
    }

    /// Whether a note is a template: by Obsidian's settings, or by lying in a folder called so.
    pub fn is_template(&self, path: &str) -> bool {
        let path = fold(path);
        let named =
            |template: &String| path.trim_end_matches(".md") == template.trim_end_matches(".md");
        parent(&path)
            .split('/')
            .any(|folder| folder.trim_start_matches('_') == "templates")
            || self
                .templates
                .iter()
                .any(|template| named(template) || beneath(&path, template).is_some())
    }

    /// Whether a note is a daily note: named by a date alone, or with a number in the daily folder.
    pub fn is_daily(&self, path: &str) -> bool {
        let name = stem(path);
        let in_folder = self
            .daily_folder
            .as_ref()
            .is_some_and(|folder| beneath(&fold(path), &fold(folder)).is_some());
        (in_folder && name.contains(|c: char| c.is_ascii_digit()))
            || (name.len() <= 10 && Note::default().date(path).is_some())
    }

    /// The folder for a new attachment of the note at `path`; empty for the root.
    pub fn attachment_folder_for(&self, path: &str) -> String {
        let folder = match self.attachment_folder.strip_prefix("./") {
            Some(beside) => path::join(parent(path), beside),
            None => self.attachment_folder.trim_matches('/').to_owned(),
        };
        path::normalize(&folder).unwrap_or_default()
    }
}

/// Reads `name / inverse / transitive` texts, which Obsidian's property editor can show, or maps.
fn relations(value: &Value) -> Vec<Relation> {
    let relation = |name: &str, details: &Value| {
        let words = if details.is_object() {
            strings(&details["inverse"])
        } else {
            strings(details)
        };
        let words = std::iter::once(name)
            .chain(words.iter().map(String::as_str))
            .flat_map(|w| w.split(['/', ',']));
        let words: Vec<_> = words
            .map(|word| fold(word.trim()))
            .filter(|word| !word.is_empty())
            .collect();
        let (name, rest) = words.split_first()?;
        Some(Relation {
            name: name.clone(),
            inverse: rest.iter().find(|word| *word != "transitive").cloned(),
            transitive: details["transitive"] == true
                || rest.iter().any(|word| word == "transitive"),
        })
    };
    match value {
        Value::Array(items) => items.iter().flat_map(relations).collect(),
        Value::String(text) => relation(text, &Value::Null).into_iter().collect(),
        Value::Object(map) => match value["name"].as_str() {
            Some(name) => relation(name, value).into_iter().collect(),
            None => map
                .iter()
                .filter_map(|(name, details)| relation(name, details))
                .collect(),
        },
        _ => Vec::new(),
    }
}
