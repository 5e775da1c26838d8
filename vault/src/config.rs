//! A vault's own settings, from `_notegraph.md` and Obsidian's files.
//!
//! Vaults get cloned, so nothing here names an endpoint, a model or a command, or widens access.

use std::path::{Path, PathBuf};

use notegraph_text::dates;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dating::{Dating, Naming};
use crate::file::{Stamp, decode, read_regular};
use crate::parse::strings;
use crate::path::{self, beneath, fold, parent, stem};
use crate::patterns::{Globs, pattern_list};
use crate::{limits, parse_note};

/// The note whose properties are a vault's own settings.
pub const SETTINGS_NOTE: &str = "_notegraph.md";

/// Where Obsidian keeps its settings, unless it was told another folder.
const CONFIG_FOLDER: &str = ".obsidian";
/// The files that are read in such a folder.
const CONFIG_FILES: [&str; 5] = [
    "app.json",
    "templates.json",
    "daily-notes.json",
    "plugins/templater-obsidian/data.json",
    "plugins/periodic-notes/data.json",
];
const DAILY_FORMAT: &str = "YYYY-MM-DD";
/// The longer periods of the Periodic Notes plugin: their keys in its two layouts, and their default formats.
const LONGER_PERIODS: [([&str; 2], &str); 4] = [
    (["weekly", "week"], "gggg-[W]ww"),
    (["monthly", "month"], "YYYY-MM"),
    (["quarterly", "quarter"], "YYYY-[Q]Q"),
    (["yearly", "year"], "YYYY"),
];
/// The longest name that is a date and nothing else.
const DATE_NAME_BYTES: usize = 10;

/// Whether a path within a dot folder is one of the files that a vault's settings are read from.
pub fn is_settings_file(path: &str) -> bool {
    let mut files = CONFIG_FILES.iter();
    files.any(|file| path.strip_suffix(file).is_some_and(|it| it.ends_with('/')))
}

/// Whether Obsidian keeps settings in `folder`, which can have any name that starts with a dot.
pub(crate) fn is_config_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(CONFIG_FOLDER.as_bytes())
        || name.starts_with(b".") && folder.join("appearance.json").exists()
}

/// The folders of Obsidian's settings in a vault, the usual one first.
pub(crate) fn config_folders(root: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
    let dotted = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut folders: Vec<PathBuf> = dotted.map(|entry| entry.path()).collect();
    folders.retain(|folder| is_config_folder(folder) && folder.is_dir());
    folders.sort_by_key(|folder| (!folder.ends_with(CONFIG_FOLDER), folder.clone()));
    folders
}

/// The files that settings were read from, as they were then.
pub(crate) struct Sources {
    folders: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
}

impl Sources {
    pub fn of(root: &Path) -> Self {
        let folders = config_folders(root);
        let stamps = stamps(root, &folders);
        Self { folders, stamps }
    }

    pub fn are_unchanged(&self, root: &Path) -> bool {
        stamps(root, &self.folders) == self.stamps
    }

    /// Whether one could still change without its stamp showing it.
    pub fn are_racy(&self) -> bool {
        self.stamps.iter().flatten().any(Stamp::is_racy)
    }

    /// The file of this name in the first folder that has it.
    fn json(&self, file: &str) -> Value {
        let mut folders = self.folders.iter();
        let text = folders.find_map(|folder| read_text(&folder.join(file)));
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or(Value::Null)
    }
}

/// The root is among them, since its stamp tells of a new folder.
fn stamps(root: &Path, folders: &[PathBuf]) -> Vec<Option<Stamp>> {
    let in_folders = folders
        .iter()
        .flat_map(|folder| CONFIG_FILES.map(|file| folder.join(file)));
    let files = [root.to_owned(), root.join(SETTINGS_NOTE)]
        .into_iter()
        .chain(in_folders);
    files.map(|file| Stamp::at(&file)).collect()
}

fn read_text(file: &Path) -> Option<String> {
    let (bytes, _) = read_regular(&file.canonicalize().ok()?, limits::RULE_FILE_BYTES).ok()?;
    Some(decode(&bytes).0)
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
    /// How daily notes are named, as a format of Moment.js.
    pub daily_format: String,
    /// The note that a new daily note is made from, perhaps without its `.md`.
    pub daily_template: Option<String>,
    /// How its notes are dated.
    pub dating: Dating,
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
    pub(crate) fn read(root: &Path, sources: &Sources) -> Self {
        let text = read_text(&root.join(SETTINGS_NOTE)).unwrap_or_default();
        let text = text.trim_start();
        let note = parse_note(text);
        let [app, templates, core_daily, templater, periodic] =
            CONFIG_FILES.map(|file| sources.json(file));
        let daily = enabled_period(&periodic, ["daily", "day"]).unwrap_or(&core_daily);
        let own_format = note.property("date-format").unwrap_or(&Value::Null);
        let day_formats = [own_format, &daily["format"], &core_daily["format"]];
        let daily_template = place(&daily["template"]).or(place(&daily["templatePath"]));
        let templates = [
            place(&templates["folder"]),
            place(&templater["templates_folder"]),
            place(&core_daily["template"]),
            daily_template.clone(),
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
            daily_format: format(&daily["format"]).unwrap_or(DAILY_FORMAT).to_owned(),
            daily_template,
            dating: dating(day_formats, &periodic),
            link_style: LinkStyle {
                markdown: app["useMarkdownLinks"] == true,
                path: match app["newLinkFormat"].as_str() {
                    Some("relative") => LinkPath::Relative,
                    Some("absolute") => LinkPath::Absolute,
                    _ => LinkPath::Shortest,
                },
            },
            line_breaks: !sources.folders.is_empty() && app["strictLineBreaks"] != true,
            templates: templates
                .into_iter()
                .flatten()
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

    /// Whether a note is a daily note: named in the vault's format or by a date alone, or with a number in the daily folder.
    pub fn is_daily(&self, path: &str) -> bool {
        let name = stem(path);
        let in_folder = self
            .daily_folder
            .as_ref()
            .is_some_and(|folder| beneath(&fold(path), &fold(folder)).is_some());
        (in_folder && name.contains(|c: char| c.is_ascii_digit()))
            || self.dating.day_named(path).is_some()
            || (name.len() <= DATE_NAME_BYTES
                && dates::date_in(name, self.dating.order()).is_some())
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

/// A setting that names a file or a folder other than the root.
fn place(setting: &Value) -> Option<String> {
    let path = path::normalize(setting.as_str()?.trim_matches('/')).ok();
    path.filter(|path| !path.is_empty())
}

fn format(setting: &Value) -> Option<&str> {
    Some(setting.as_str()?.trim()).filter(|format| !format.is_empty())
}

/// The settings of the Periodic Notes plugin for one length of period.
fn enabled_period<'a>(periodic: &'a Value, [key, key_in_set]: [&str; 2]) -> Option<&'a Value> {
    let layouts = [&periodic["calendarSets"][0][key_in_set], &periodic[key]];
    layouts.into_iter().find(|period| period["enabled"] == true)
}

fn dating(day_formats: [&Value; 3], periodic: &Value) -> Dating {
    let days = day_formats
        .into_iter()
        .filter_map(format)
        .map(|format| Naming {
            format: format.to_owned(),
            folder: None,
        });
    let longer = LONGER_PERIODS.into_iter().filter_map(|(keys, default)| {
        let period = enabled_period(periodic, keys)?;
        Some(Naming {
            format: format(&period["format"]).unwrap_or(default).to_owned(),
            folder: Some(fold(&place(&period["folder"]).unwrap_or_default())),
        })
    });
    Dating::new(days.chain(longer).collect())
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
