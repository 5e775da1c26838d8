//! What a condition or a formula can learn of the vault's files.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;
use std::time::SystemTime;

use notegraph_indexer::{LinkRow, NoteId, NoteMeta, Properties, Searcher};
use notegraph_text::dates::{self, Order, Reading};
use notegraph_text::fold;
use notegraph_vault::{Gate, Resolver, VaultConfig, parse_note, path};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::error::Result;
use crate::value::{Value, short_name};

/// The most warnings in one result.
const MAX_WARNINGS: usize = 8;

/// A file, or a task in a note.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) path: &'a str,
    pub(crate) note: Option<&'a NoteMeta>,
    /// A task's own fields, which come before its note's properties.
    pub(crate) task: Option<&'a Properties>,
}

impl Row<'_> {
    pub(crate) fn is_visible(&self, searcher: &Searcher) -> bool {
        match self.note {
            Some(note) => searcher.visible(note.id).is_some(),
            None => searcher.gate().is_visible(self.path),
        }
    }
}

impl<'a> From<&'a NoteMeta> for Row<'a> {
    fn from(note: &'a NoteMeta) -> Self {
        Self {
            path: &note.path,
            note: Some(note),
            task: None,
        }
    }
}

/// All links, by the note that holds them and by the file that they lead to.
#[derive(Default)]
struct Links {
    from: FxHashMap<NoteId, Vec<LinkRow>>,
    to: FxHashMap<String, Vec<NoteId>>,
}

/// The files as one question sees them.
pub struct Files<'a> {
    pub(crate) searcher: &'a Searcher<'a>,
    pub(crate) gate: &'a Gate<'a>,
    pub(crate) config: Arc<VaultConfig>,
    resolver: OnceCell<Arc<Resolver>>,
    pub(crate) properties: Arc<FxHashMap<NoteId, Properties>>,
    links: OnceCell<Links>,
    /// Each warning with its kind, of which one is enough.
    warnings: RefCell<Vec<(String, String)>>,
}

impl<'a> Files<'a> {
    /// `properties` are the searcher's [`properties_to_test`](Searcher::properties_to_test).
    pub fn new(searcher: &'a Searcher<'a>, properties: Arc<FxHashMap<NoteId, Properties>>) -> Self {
        Self {
            searcher,
            gate: searcher.gate(),
            config: searcher.vault().config(),
            resolver: OnceCell::new(),
            properties,
            links: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    pub(crate) fn resolver(&self) -> &Resolver {
        self.resolver
            .get_or_init(|| self.searcher.vault().resolver())
    }

    pub(crate) fn row<'r>(&'r self, path: &'r str) -> Row<'r> {
        Row {
            path,
            note: self.searcher.catalog().note_at(path),
            task: None,
        }
    }

    /// Notes a `problem` with a file, unless one of its `kind` has been noted or the file is hidden.
    pub(crate) fn warn(&self, kind: &str, path: &str, problem: impl FnOnce() -> String) {
        let mut warnings = self.warnings.borrow_mut();
        let is_new =
            warnings.len() < MAX_WARNINGS && warnings.iter().all(|(known, _)| known != kind);
        if is_new && self.gate.is_visible(path) {
            warnings.push((kind.to_owned(), format!("{path}: {}", problem())));
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        self.warnings
            .take()
            .into_iter()
            .map(|(_, warning)| warning)
            .collect()
    }

    /// A property as it is stored, whatever the case of its name.
    pub(crate) fn stored<'r>(&'r self, row: Row<'r>, name: &str) -> Option<&'r Json> {
        let of_note = row.note.and_then(|note| self.properties.get(&note.id));
        [row.task, of_note]
            .into_iter()
            .flatten()
            .find_map(|properties| {
                let is_named = |key: &String| match key.is_ascii() && name.is_ascii() {
                    true => key.eq_ignore_ascii_case(name),
                    false => path::fold(key) == path::fold(name),
                };
                properties
                    .iter()
                    .filter(|(key, _)| is_named(key))
                    .min_by_key(|(key, _)| *key != name)
                    .map(|(_, v)| v)
            })
    }

    pub(crate) fn property(&self, row: Row, name: &str) -> Value {
        let value = self
            .stored(row, name)
            .map_or(Value::Null, |json| self.typed(json, row.path));
        let tag = |item: &Value| Value::Tag(item.to_string().trim_start_matches('#').to_owned());
        match name.eq_ignore_ascii_case("tags") && !value.is_empty() {
            true => value
                .items()
                .iter()
                .filter(|item| !item.is_empty())
                .map(tag)
                .collect(),
            false => value,
        }
    }

    /// What a name stands for in a request's conditions and columns: a property, or `file.` and a field.
    pub(crate) fn column(&self, row: Row, name: &str) -> Value {
        let field = |name| self.field(row, name).ok().flatten().unwrap_or_default();
        if let Some(name) = name.strip_prefix("file.") {
            return field(name);
        }
        // In Obsidian a tag in the text counts as much as one in the properties.
        if name.eq_ignore_ascii_case("tags") {
            return field("tags");
        }
        let value = self.property(row, name);
        match name.eq_ignore_ascii_case("date") && value.date().is_none() {
            true => Some(field("day"))
                .filter(|day| !day.is_empty())
                .unwrap_or(value),
            false => value,
        }
    }

    fn typed(&self, json: &Json, source: &str) -> Value {
        match json {
            Json::Null => Value::Null,
            Json::Bool(truth) => Value::Bool(*truth),
            // An identifier of many digits would lose some as a float.
            Json::Number(number) if !number.is_f64() && number.as_f64() > Some(9e15) => {
                number.to_string().into()
            }
            Json::Number(number) => number.as_f64().into(),
            Json::Array(items) => match items.as_slice() {
                // `[[Kiln]]` without quotes is a list in a list to YAML, and a link to its writer.
                [Json::Array(inner)] if inner.len() == 1 && inner[0].is_string() => {
                    self.link(inner[0].as_str().unwrap_or_default(), source)
                }
                _ => items.iter().map(|item| self.typed(item, source)).collect(),
            },
            Json::Object(map) => Value::Object(
                map.iter()
                    .map(|(k, v)| (k.clone(), self.typed(v, source)))
                    .collect(),
            ),
            Json::String(text) => self.typed_text(text, source),
        }
    }

    fn typed_text(&self, text: &str, source: &str) -> Value {
        let inner = text
            .trim()
            .strip_prefix("[[")
            .and_then(|text| text.strip_suffix("]]"));
        if let Some(inner) = inner.filter(|inner| !inner.contains("]]")) {
            return self.link(inner, source);
        }
        if text.starts_with('[')
            && text.ends_with(')')
            && let [link] = &parse_note(text).links[..]
            && link.range.len() == text.len()
        {
            return self.link(&link.target, source);
        }
        self.date_or_text(text)
    }

    /// A date if it is written as ISO 8601 has it, or if only the vault's own format tells its day.
    pub(crate) fn date_or_text(&self, text: &str) -> Value {
        let dating = &self.config.dating;
        let is_iso = text.as_bytes().get(4) == Some(&b'-');
        let needs_order = || {
            dating.order() != Order::Unknown
                && dates::moment(text, Order::Unknown) == Reading::Ambiguous
        };
        let date = (is_iso || needs_order()).then(|| dating.moment(text).known());
        let date = date
            .flatten()
            .map(|(at, has_time)| Value::Date(at, has_time));
        date.unwrap_or_else(|| text.into())
    }

    /// The link `[[inner]]` in the file `source`. To a hidden file it leads nowhere.
    pub(crate) fn link(&self, inner: &str, source: &str) -> Value {
        let (target, label) = inner
            .split_once('|')
            .map_or((inner, None), |(a, b)| (a, Some(b.to_owned())));
        let target = path::nfc(target.split('#').next().unwrap_or_default().trim()).into_owned();
        let known = |path: &&str| {
            self.searcher.catalog().note_at(path).is_some() || self.gate.is_visible(path)
        };
        let dest = self
            .resolver()
            .resolve(&target, source)
            .filter(known)
            .map(str::to_owned);
        self.link_value(target, label, dest)
    }

    /// A link to the visible file at `path`.
    pub(crate) fn link_to(&self, path: &str) -> Value {
        let target = path.strip_suffix(".md").unwrap_or(path);
        self.link_value(target.to_owned(), None, Some(path.to_owned()))
    }

    fn link_value(&self, target: String, label: Option<String>, dest: Option<String>) -> Value {
        Value::Link {
            day: self
                .config
                .dating
                .day_named(dest.as_ref().unwrap_or(&target)),
            target,
            label,
            dest,
        }
    }

    /// `file.NAME`, or `None` if files have no such field.
    pub(crate) fn field(&self, row: Row, name: &str) -> Result<Option<Value>> {
        let on_disk = || std::fs::symlink_metadata(self.searcher.vault().disk_path(row.path)).ok();
        let local = |time: SystemTime| {
            Some(Value::Date(
                jiff::Zoned::try_from(time).ok()?.datetime(),
                true,
            ))
        };
        Ok(Some(match name {
            "file" => Value::File(row.path.to_owned()),
            "name" => short_name(row.path).into(),
            "basename" => path::stem(row.path).into(),
            "fullname" => path::file_name(row.path).into(),
            "path" => row.path.into(),
            "folder" => Some(path::parent(row.path))
                .filter(|folder| !folder.is_empty())
                .unwrap_or("/")
                .into(),
            "ext" => path::file_name(row.path)
                .rsplit_once('.')
                .map_or("", |(_, extension)| extension)
                .into(),
            "size" => on_disk().map(|file| file.len() as f64).into(),
            "mtime" => on_disk()
                .and_then(|file| local(file.modified().ok()?))
                .into(),
            "ctime" => on_disk()
                .and_then(|file| local(file.created().or(file.modified()).ok()?))
                .into(),
            "day" => {
                let day = row.note.and_then(|note| note.stated_date);
                day.map(|day| Value::Date(day.into(), false)).into()
            }
            "tags" => row
                .note
                .iter()
                .flat_map(|note| &note.tags)
                .map(|tag| Value::Tag(tag.clone()))
                .collect(),
            "properties" => {
                let properties = row
                    .note
                    .and_then(|note| self.properties.get(&note.id))
                    .into_iter()
                    .flatten();
                Value::Object(
                    properties
                        .map(|(key, json)| (key.clone(), self.typed(json, row.path)))
                        .collect(),
                )
            }
            "links" | "embeds" => {
                let links = self.links()?;
                let links = row
                    .note
                    .and_then(|note| links.from.get(&note.id))
                    .into_iter()
                    .flatten();
                let link = |link: &LinkRow| {
                    self.link_value(link.target_text.clone(), None, link.dest.clone())
                };
                links
                    .filter(|link| link.embed || name == "links")
                    .map(link)
                    .collect()
            }
            "backlinks" => {
                let sources = self.links()?.to.get(row.path).into_iter().flatten();
                sources
                    .filter_map(|&id| self.searcher.visible(id))
                    .map(|note| self.link_to(&note.path))
                    .collect()
            }
            _ => return Ok(None),
        }))
    }

    fn links(&self) -> Result<&Links> {
        if let Some(links) = self.links.get() {
            return Ok(links);
        }
        let mut links = Links::default();
        let written = self
            .searcher
            .links(&[], |link| link.canvas.is_none() && !link.is_internal())?;
        for link in written {
            if let Some(dest) = &link.dest {
                let sources = links.to.entry(dest.clone()).or_default();
                sources.extend(Some(link.source).filter(|source| sources.last() != Some(source)));
            }
            links.from.entry(link.source).or_default().push(link);
        }
        Ok(self.links.get_or_init(|| links))
    }
}

/// Whether a path or a nested tag is the folded `parent` or lies beneath it.
pub fn is_under(path: &str, parent: &str) -> bool {
    fold(path)
        .strip_prefix(parent)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
