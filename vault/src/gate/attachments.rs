//! Hides an attachment that only hidden notes link to, knowing links by their hashes alone.

use std::collections::{BTreeMap, HashMap};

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

/// Whether the note `source` links to `attachment`.
///
/// A link that does is some ending of the attachment's path, so trying each recovers it.
pub(crate) fn links_to(
    source: &str,
    record: &Record,
    attachment: &str,
    resolver: &Resolver,
) -> bool {
    let (name, rooted) = (name_print(attachment), format!("/{}", fold(attachment)));
    let folders = &rooted[..=rooted.rfind('/').unwrap_or(0)];
    let starts = folders
        .char_indices()
        .map(|(at, _)| at)
        .chain([folders.len()])
        .rev();
    let links = &record.content.links;
    let links = links[links.partition_point(|link| link.name < name)..].iter();
    links.take_while(|link| link.name == name).any(|link| {
        let target = starts
            .clone()
            .map(|at| &rooted[at..])
            .find(|ending| hash(ending) == link.target);
        target.is_some_and(|target| resolver.resolve(target, source) == Some(attachment))
    })
}

/// The files that link to each attachment name.
pub(crate) fn linkers(records: &BTreeMap<String, Record>) -> HashMap<u64, Vec<String>> {
    let mut linkers = HashMap::<_, Vec<_>>::new();
    for (path, record) in records {
        record
            .content
            .links
            .iter()
            .for_each(|link| linkers.entry(link.name).or_default().push(path.clone()));
    }
    linkers
}

/// Decides which attachments are private. One that loses its last link stays so until released.
pub(crate) fn settle(records: &mut BTreeMap<String, Record>, release: bool) {
    if !records
        .values()
        .any(|record| record.private || (record.is_hidden() && !record.content.links.is_empty()))
    {
        return;
    }
    let linkers = linkers(records);
    let resolver = Resolver::new(
        records
            .iter()
            .filter(|(_, record)| record.found.is_file())
            .map(|(p, _)| p),
    );
    // Canvases go first, because a private one makes private what only it shows.
    for canvases in [true, false] {
        let attachments = records
            .iter()
            .filter(|(_, record)| record.found.kind == Kind::Attachment);
        let attachments = attachments.filter(|(path, _)| has_extension(path, "canvas") == canvases);
        let verdicts = attachments.map(|(path, record)| {
            let sources = linkers.get(&name_print(path)).into_iter().flatten();
            let sources = sources.map(|source| (source, &records[source]));
            let links =
                |(source, record): &(&String, &Record)| links_to(source, record, path, &resolver);
            let mut hidden = sources.clone().filter(|(_, r)| {
                r.content.denies || r.rule.is_some() || r.held || (r.private && !canvases)
            });
            let mut shown = sources
                .filter(|(_, source)| source.found.kind == Kind::Note && !source.is_hidden());
            let contested = (record.private && !release) || hidden.any(|source| links(&source));
            (
                path.clone(),
                contested && !shown.any(|source| links(&source)),
            )
        });
        for (path, private) in verdicts.collect::<Vec<_>>() {
            records
                .entry(path)
                .and_modify(|record| record.private = private);
        }
    }
}
