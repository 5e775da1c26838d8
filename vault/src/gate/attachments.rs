//! Hides an attachment that only hidden notes link to, knowing links by their hashes alone.

use std::collections::{BTreeMap, HashMap, HashSet};

use memchr::memmem::find_iter;
use serde::{Deserialize, Serialize};

use super::record::{Kind, Record};
use crate::parse::{Spans, links::wikilinks};
use crate::path::{file_name, fold, has_extension, parent};
use crate::resolve::anchor;
use crate::{ContentHash, Resolver, canvas, parse_note};

/// A link that may lead to an attachment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LinkPrint {
    /// The [`name_print`] of the target.
    pub name: u64,
    target: u64,
}

pub(crate) fn name_print(path: &str) -> u64 {
    hash(&fold(file_name(path)))
}

fn hash(text: &str) -> u64 {
    ContentHash::of(text.as_bytes()).short()
}

fn may_be_attachment(target: &str) -> bool {
    file_name(target).contains('.') && !has_extension(target, "md") && !target.contains("://")
}

/// The link targets in a note or canvas. Links to notes in code may be among them.
pub(crate) fn targets(path: &str, text: &str) -> Vec<String> {
    if has_extension(path, "canvas") {
        return canvas::targets(text);
    }
    let after = |mark: &'static str, ends: &'static [char]| {
        find_iter(text.as_bytes(), mark).map(move |at| {
            let rest = &text[at + mark.len()..];
            rest[..rest.floor_char_boundary(1024)]
                .split(ends)
                .next()
                .unwrap_or_default()
        })
    };
    // Most notes have only wikilinks to notes, and finding those is far cheaper than parsing.
    let mut links = wikilinks(text, 0..text.len(), &Spans::default());
    let mut markdown = after("](", &[':', ')']).chain(after("]:", &[':']));
    if markdown.any(|start| !matches!(start.trim_start(), "http" | "https"))
        || links.iter().any(|link| may_be_attachment(&link.target))
    {
        links = parse_note(text).links;
    }
    let html = after("src=\"", &['"']).map(|src| src.replace("%20", " "));
    links
        .into_iter()
        .map(|link| link.target)
        .chain(html)
        .collect()
}

/// Those of a file's [`targets`] that may be attachments.
pub(crate) fn link_prints(path: &str, targets: &[String]) -> Vec<LinkPrint> {
    let folder = fold(parent(path));
    let prints = targets.iter().filter(|target| may_be_attachment(target));
    let mut prints: Vec<_> = prints
        .map(|target| LinkPrint {
            name: name_print(target),
            target: hash(&anchor(fold(target), &folder)),
        })
        .collect();
    prints.sort_unstable();
    prints.dedup();
    prints
}

/// Turns the hashes of links back into the attachments that they lead to.
struct Destinations {
    resolver: Resolver,
    /// The endings of their paths that some link has as its target. No other link leads to one.
    targets: HashMap<u64, String>,
}

impl Destinations {
    /// For the attachments whose [`name_print`] is `wanted`.
    fn new(records: &BTreeMap<String, Record>, wanted: impl Fn(u64) -> bool) -> Self {
        let attachments: Vec<&String> = records
            .iter()
            .filter(|(path, record)| {
                record.found.kind == Kind::Attachment && wanted(name_print(path))
            })
            .map(|(path, _)| path)
            .collect();
        let links = records.values().flat_map(Record::attachment_links);
        let mut unknown: HashSet<u64> = links.map(|link| link.target).collect();
        let mut targets = HashMap::new();
        for path in &attachments {
            if unknown.is_empty() {
                break;
            }
            let rooted = format!("/{}", fold(path));
            let name_start = rooted.len() - file_name(&rooted).len();
            let starts = rooted.char_indices().map(|(at, _)| at);
            for ending in starts
                .take_while(|&at| at <= name_start)
                .map(|at| &rooted[at..])
            {
                if let Some(target) = unknown.take(&hash(ending)) {
                    targets.insert(target, ending.to_owned());
                }
            }
        }
        Self {
            resolver: Resolver::new(attachments),
            targets,
        }
    }

    /// The attachments that the file at `source` links to or, being hidden, mentions.
    fn of<'a>(&'a self, source: &'a str, record: &'a Record) -> impl Iterator<Item = &'a str> {
        let links = record.attachment_links();
        let targets = links.filter_map(|link| self.targets.get(&link.target));
        targets.filter_map(move |target| self.resolver.resolve(target, source))
    }

    /// The attachments that the files which pass `test` lead to.
    fn reached(
        &self,
        records: &BTreeMap<String, Record>,
        test: impl Fn(&Record) -> bool,
    ) -> HashSet<String> {
        let sources = records.iter().filter(|(_, record)| test(record));
        let reached = sources.flat_map(|(source, record)| self.of(source, record));
        reached.map(str::to_owned).collect()
    }
}

/// The files that link to each attachment.
pub(crate) fn linkers(records: &BTreeMap<String, Record>) -> HashMap<String, Vec<String>> {
    let destinations = Destinations::new(records, |_| true);
    let mut linkers = HashMap::<_, Vec<_>>::new();
    for (source, record) in records {
        for attachment in destinations.of(source, record) {
            let sources = linkers.entry(attachment.to_owned()).or_default();
            sources.push(source.clone());
        }
    }
    linkers
}

/// The [`name_print`] of each attachment that is private or that could become so.
fn contested_names(records: &BTreeMap<String, Record>) -> HashSet<u64> {
    let mut names = HashSet::new();
    let mut canvas_links = Vec::new();
    for (path, record) in records {
        let links = record.attachment_links().map(|link| link.name);
        if record.is_hidden() {
            names.extend(links);
        } else if record.found.kind == Kind::Attachment {
            canvas_links.extend(links);
        }

        names.extend(record.private.then(|| name_print(path)));
    }
    if !names.is_empty() {
        names.extend(canvas_links);
    }
    names
}

/// Decides which attachments are private. One that loses its last link stays so until released.
pub(crate) fn settle(records: &mut BTreeMap<String, Record>, release: bool) {
    let names = contested_names(records);
    if names.is_empty() {
        return;
    }
    let destinations = Destinations::new(records, |name| names.contains(&name));
    let shown = destinations.reached(records, |source| {
        source.found.kind == Kind::Note && !source.is_hidden()
    });
    // Canvases go first, because a private one makes private what only it shows.
    for canvases in [true, false] {
        let wanted = destinations.reached(records, |source| {
            let is_hidden_itself = source.content.denies || source.rule.is_some() || source.held;
            is_hidden_itself || (source.private && !canvases)
        });
        let attachments = records.iter_mut().filter(|(path, record)| {
            record.found.kind == Kind::Attachment && has_extension(path, "canvas") == canvases
        });
        for (path, record) in attachments {
            let is_contested = (record.private && !release) || wanted.contains(path);
            record.private = is_contested && !shown.contains(path);
        }
    }
}
