//! Broken links by their target, each with what was probably meant.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use notegraph_graph::Edge;
use notegraph_indexer::NoteId;
use notegraph_text::name_key;
use notegraph_vault::parse_note;
use notegraph_vault::path::{file_name, fold, is_note};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::graph::Subgraph;
use crate::view::View;

/// A shorter name that is one slip away from another is more likely a name of its own.
const MIN_TYPO_CHARS: usize = 4;
/// How alike a heading must be to the one that a link names, from 0 to 1.
const MIN_HEADING_LIKENESS: f64 = 0.8;
/// Past this many comparisons of headings in one note, no more are proposed.
const MAX_HEADING_COMPARISONS: usize = 100_000;

/// The links that lead nowhere.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BrokenLinks {
    /// Each link as an edge.
    #[serde(flatten)]
    pub graph: Subgraph,
    /// What they point at: by kind, and then the most linked first.
    pub targets: Vec<BrokenTarget>,
}

/// What is missing at the end of a link.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum BrokenKind {
    /// A note.
    Note,
    /// A heading or block of a note that exists.
    Heading,
    /// Any other file.
    Attachment,
}

/// Something that links point at and that is not there.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BrokenTarget {
    /// As the first link writes it. For a heading, the note's path, `#` and the heading.
    pub target: String,
    /// What is missing.
    pub kind: BrokenKind,
    /// The notes that link to it.
    pub notes: Vec<String>,
    /// The file, or heading of one, that was probably meant.
    pub meant: Option<String>,
}

impl Engine {
    /// [`broken_links`](Self::broken_links), grouped by target.
    pub fn broken_targets(&self) -> Result<BrokenLinks> {
        let graph = self.broken_links()?;
        let view = View::of(self)?;
        let mut grouped: BTreeMap<String, Vec<&Edge>> = BTreeMap::new();
        for edge in &graph.edges {
            grouped.entry(fold(&edge.to)).or_default().push(edge);
        }
        let target = |edges: Vec<&Edge>| {
            let target = edges[0].to.clone();
            let mut notes: Vec<String> = edges.iter().map(|edge| edge.from.clone()).collect();
            notes.dedup();
            let kind = kind_of(&target);
            let meant = match kind {
                BrokenKind::Note => meant_note(&view, &target).filter(|it| notes != [it.as_str()]),
                BrokenKind::Attachment => meant_attachment(&view, &target),
                BrokenKind::Heading => None,
            };
            BrokenTarget {
                target,
                kind,
                notes,
                meant,
            }
        };
        let groups: Vec<_> = grouped.into_values().collect();
        let mut targets: Vec<BrokenTarget> = groups.into_par_iter().map(target).collect();
        propose_headings(&view, &mut targets)?;
        targets.sort_by_key(|it| (it.kind, Reverse(it.notes.len())));
        Ok(BrokenLinks { graph, targets })
    }
}

/// `Node.js` and `St. Ives` are notes, so only an extension that Obsidian shows makes an attachment.
fn kind_of(target: &str) -> BrokenKind {
    const EXTENSIONS: [&str; 30] = [
        "png", "jpg", "jpeg", "gif", "bmp", "svg", "webp", "avif", "heic", "mp3", "wav", "m4a",
        "ogg", "flac", "3gp", "mp4", "webm", "ogv", "mov", "mkv", "pdf", "canvas", "base", "docx",
        "xlsx", "pptx", "csv", "epub", "zip", "txt",
    ];
    if target.contains('#') {
        BrokenKind::Heading
    } else if EXTENSIONS
        .iter()
        .any(|it| notegraph_vault::path::has_extension(target, it))
    {
        BrokenKind::Attachment
    } else {
        BrokenKind::Note
    }
}

/// The one note that goes by this name in another folder or spelling, else the one that is a slip away.
fn meant_note(view: &View, target: &str) -> Option<String> {
    let key = name_key(file_name(target).trim_end_matches(".md"));
    let mut ids: Vec<NoteId> = view.catalog.named(&key).to_vec();
    ids.retain(|&id| view.visible(id).is_some());
    if ids.is_empty() && key.chars().count() >= MIN_TYPO_CHARS {
        view.catalog.visit_names_like(&key, |name, id| {
            if name.len().abs_diff(key.len()) <= size_of::<char>() && is_slip(&key, name) {
                ids.push(id);
            }
        });
        ids.sort_unstable();
        ids.dedup();
    }
    let mut notes = ids.into_iter().filter_map(|id| view.visible(id));
    let only = notes.next().filter(|it| !view.config.is_template(&it.path));
    Some(only.filter(|_| notes.next().is_none())?.path.clone())
}

/// A number is never a slip: the next day or chapter is a note of its own.
fn is_slip(a: &str, b: &str) -> bool {
    has_same_numbers(a, b) && strsim::osa_distance(a, b) == 1
}

fn has_same_numbers(a: &str, b: &str) -> bool {
    let digits = |text: &str| text.matches(char::is_numeric).collect::<String>();
    digits(a) == digits(b)
}

/// The one visible file of this name, in whatever folder.
fn meant_attachment(view: &View, target: &str) -> Option<String> {
    let resolver = view.engine.vault().resolver();
    let namesakes = resolver.named(file_name(target));
    let mut visible = namesakes.filter(|path| view.searcher.gate().is_visible(path));
    let only = visible.next()?;
    visible.next().is_none().then(|| only.to_owned())
}

/// Gives each target that is a missing heading the closest heading of its note.
fn propose_headings(view: &View, targets: &mut [BrokenTarget]) -> Result<()> {
    let mut by_note: BTreeMap<&str, Vec<(&str, &mut Option<String>)>> = BTreeMap::new();
    for BrokenTarget { target, meant, .. } in targets {
        let parts = target
            .split_once('#')
            .filter(|(path, it)| is_note(path) && !it.starts_with('^'));
        if let Some((path, fragment)) = parts {
            by_note.entry(path).or_default().push((fragment, meant));
        }
    }
    for (path, missing) in by_note {
        let Some(note) = view.searcher.visible_at(path) else {
            continue;
        };
        let headings = parse_note(&view.searcher.text(note)?).headings;
        let keys: Vec<String> = headings.iter().map(|it| name_key(&it.text)).collect();
        let affordable = MAX_HEADING_COMPARISONS / keys.len().max(1);
        for (fragment, meant) in missing.into_iter().take(affordable) {
            let wanted = name_key(fragment.rsplit('#').next().unwrap_or(fragment));
            let closest = headings
                .iter()
                .zip(&keys)
                .filter(|(_, key)| has_same_numbers(key, &wanted))
                .map(|(heading, key)| {
                    (
                        heading,
                        strsim::normalized_damerau_levenshtein(key, &wanted),
                    )
                })
                .filter(|(_, likeness)| *likeness >= MIN_HEADING_LIKENESS)
                .min_by(|a, b| b.1.total_cmp(&a.1));
            *meant = closest.map(|(heading, _)| format!("{path}#{}", heading.text));
        }
    }
    Ok(())
}
