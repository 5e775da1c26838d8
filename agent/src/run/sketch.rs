//! A few lines on how the vault is laid out, so that a model need not explore it first.
//!
//! The sketch names folders, tags and properties, and counts nothing. So it does not rest on the
//! whole vault, but on a few notes that between them have all those names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use notegraph_answer::Result;
use notegraph_query::Engine;
use notegraph_text::dates::Format;
use notegraph_vault::path::{beneath, join, parent};
use notegraph_vault::{Resolved, Vault};

/// The most names of each kind.
const MAX_NAMES: usize = 16;
/// A longer name is left out.
const MAX_NAME_CHARS: usize = 60;
const FOLDER_DEPTH: usize = 2;
/// About how many notes are looked into for their properties.
const SAMPLED_NOTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Folder,
    Tag,
    Property,
}

/// Each kind with its label, and how many notes must have a name for it to be listed.
const LINES: [(Kind, &str, usize); 3] = [
    (Kind::Folder, "Main folders", 1),
    (Kind::Tag, "Common tags", 2),
    (Kind::Property, "Common properties", 2),
];

type Name = (Kind, String);

/// The sketch of a vault.
pub(super) struct Sketch {
    pub text: String,
    /// The notes that it rests on.
    pub notes: Vec<String>,
}

impl Sketch {
    pub fn of(engine: &Engine) -> Result<Self> {
        let searcher = engine.index().searcher()?;
        let visible = searcher.visible_notes();
        let stride = visible.len().div_ceil(SAMPLED_NOTES);
        let mut notes: BTreeMap<&str, Vec<Name>> = BTreeMap::new();
        for (position, note) in visible.into_iter().enumerate() {
            let mut names = folder_and_tags(&note.path, &note.tags);
            if position % stride == 0 {
                let properties = searcher.properties(note)?.into_iter();
                names.extend(properties.map(|(name, _)| (Kind::Property, name)));
            }
            notes.insert(&note.into_inner().path, names);
        }

        let mut lines = Vec::new();
        let mut listed = BTreeSet::new();
        for (kind, label, fewest_notes) in LINES {
            let names = commonest(notes.values().flatten(), kind, fewest_notes);
            let words: Vec<&str> = names.iter().map(|(_, word)| word.as_str()).collect();
            if !words.is_empty() {
                lines.push(format!("{label}: {}.", words.join(", ")));
            }
            listed.extend(names);
        }
        let mut sketch = Self {
            text: lines.join("\n"),
            notes: few_that_have(listed, &notes),
        };
        sketch.add_daily_note(engine.vault(), notes.into_keys());
        Ok(sketch)
    }

    /// Says where today's note belongs, if one of the `visible` notes shows that the person keeps them.
    fn add_daily_note<'a>(&mut self, vault: &Vault, mut visible: impl Iterator<Item = &'a str>) {
        let config = vault.config();
        let folder = config.daily_folder.as_deref().unwrap_or_default();
        let is_example = |path: &&str| {
            config.is_daily(path)
                && (parent(path) == folder || beneath(path, folder).is_some() && !folder.is_empty())
        };
        let Some(example) = visible.find(is_example) else {
            return;
        };
        let name = Format::new(&config.daily_format).write(&jiff::Zoned::now());
        self.text += &format!("\nToday's daily note: {}.md.", join(folder, &name));
        self.notes.push(example.to_owned());
        let template = config
            .daily_template
            .as_ref()
            .map(|name| vault.resolve(name, ""));
        if let Some(Resolved::Visible(template)) = template {
            self.text += &format!(" Its template: {template}.");
            self.notes.push(template);
        }
    }
}

fn folder_and_tags(path: &str, tags: &[String]) -> Vec<Name> {
    let folders: Vec<&str> = parent(path).split('/').take(FOLDER_DEPTH).collect();
    let tags = tags.iter().map(|tag| (Kind::Tag, tag.clone()));
    tags.chain([(Kind::Folder, folders.join("/"))]).collect()
}

/// The commonest names of one kind, in the order of the alphabet.
fn commonest<'a>(
    names: impl Iterator<Item = &'a Name>,
    kind: Kind,
    fewest_notes: usize,
) -> BTreeSet<&'a Name> {
    let is_wanted =
        |name: &&Name| name.0 == kind && (1..=MAX_NAME_CHARS).contains(&name.1.chars().count());
    let mut counts: BTreeMap<&Name, usize> = BTreeMap::new();
    for name in names.filter(is_wanted) {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.retain(|(_, count)| *count >= fewest_notes);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
        .into_iter()
        .take(MAX_NAMES)
        .map(|(name, _)| name)
        .collect()
}

/// A few notes that between them have all of `wanted`: a greedy set cover.
fn few_that_have(mut wanted: BTreeSet<&Name>, notes: &BTreeMap<&str, Vec<Name>>) -> Vec<String> {
    let mut chosen = Vec::new();
    while !wanted.is_empty() {
        let gain = |names: &[Name]| names.iter().filter(|name| wanted.contains(name)).count();
        let Some((path, names)) = notes.iter().rev().max_by_key(|(_, names)| gain(names)) else {
            break;
        };
        wanted.retain(|name| !names.contains(name));
        chosen.push((*path).to_owned());
    }
    chosen
}
