//! What a run has broken. What was broken before it began is not its business.

use std::collections::{BTreeMap, HashMap, HashSet};

use notegraph_vault::editing::key_print;
use notegraph_vault::parse::fragments::Fragments;
use notegraph_vault::parse::{Spans, lines, split_lines};
use notegraph_vault::path::{is_note, move_keys};
use notegraph_vault::{Gate, Link, Note, Resolved, Resolver, Result, decode, line_of, parse_note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{History, Run};
use crate::plan::{Draft, Op, in_trash};

/// Something that a run left broken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The note that needs mending.
    pub path: String,
    /// The line, from 1.
    pub line: usize,
    /// What kind of thing it is.
    pub kind: ProblemKind,
    /// What is wrong, in words.
    pub message: String,
}

/// The kinds of [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// A code fence is never closed.
    OpenFence,
    /// A table row has more or fewer cells than the header.
    RaggedTable,
    /// The frontmatter is not valid YAML.
    InvalidProperties,
    /// A link leads to no file, heading or block.
    DeadLink,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}

/// A fault with its offset, and what tells it from others of its kind across an edit.
struct Fault {
    at: usize,
    kind: ProblemKind,
    identity: String,
    message: String,
}

impl History<'_> {
    /// What a run's edits have broken, in its own notes and in those that link to them.
    /// A link to a hidden note counts as dead, and no hidden note is looked at.
    pub fn problems(&self, run: &Run) -> Result<Vec<Problem>> {
        // Each file that the run changed, under its present name, with its text from before.
        let (mut originals, mut deleted) = (BTreeMap::new(), Vec::new());
        let mut deleted_texts = Vec::new();
        for edit in self.edits(
            run,
            (0..run.changes.len()).filter(|&index| !run.changes[index].undone),
        )? {
            if let Some(write) = edit.own_rewrite().filter(|write| is_note(&write.path)) {
                originals
                    .entry(write.path.clone())
                    .or_insert_with(|| decode(write.before.as_deref().unwrap_or_default()).0);
            }
            if let Op::Move { from, to, .. } = &edit.op {
                move_keys(&mut originals, from, to);
                if in_trash(to) {
                    let trashed = self.vault.list_unscanned(to);
                    let notes = trashed.iter().filter(|(path, _)| is_note(path));
                    let read = notes
                        .filter_map(|(path, _)| std::fs::read(self.vault.disk_path(path)).ok());
                    deleted_texts.extend(read.map(|bytes| decode(&bytes).0));
                    deleted.extend(
                        trashed
                            .iter()
                            .filter_map(|(path, _)| notegraph_vault::path::carried(path, to, from)),
                    );
                }
            }
        }
        if originals.is_empty() && deleted.is_empty() {
            return Ok(Vec::new());
        }
        let keys = originals
            .keys()
            .chain(&deleted)
            .map(|path| key_print(path))
            .collect();
        let draft = Draft::new(self.vault)?;
        let mut paths = draft.with_keys(&keys);
        paths.extend(originals.keys().cloned());
        let mut links = Links {
            gate: self.vault.gate()?,
            fragments: HashMap::new(),
        };
        let deleted = Resolver::new(&deleted);
        let old_fragments: HashMap<_, _> = originals
            .iter()
            .map(|(path, text)| (path, parse_note(text).fragments()))
            .collect();
        let gate = self.vault.gate()?;
        let texts_before = originals.values().chain(&deleted_texts);
        let links_before: Vec<Link> = texts_before
            .flat_map(|text| parse_note(text).links)
            .collect();
        // A link that was dead before is no new fault in the note that it is moved or copied to.
        let stood_elsewhere = |link: &Link| {
            let is_same =
                |other: &Link| other.target == link.target && other.fragment == link.fragment;
            let has_it = |path: &String| {
                gate.read(path)
                    .is_ok_and(|file| parse_note(&file.text).links.iter().any(is_same))
            };
            let in_unchanged_note = || {
                let linking = draft.with_keys(&HashSet::from([key_print(&link.target)]));
                linking
                    .iter()
                    .filter(|path| !originals.contains_key(*path))
                    .any(has_it)
            };
            !link.target.is_empty() && (links_before.iter().any(is_same) || in_unchanged_note())
        };
        let mut problems = Vec::new();
        for path in paths.into_iter().filter(|path| is_note(path)) {
            let Ok(file) = links.gate.read(&path) else {
                continue;
            };
            let (note, original) = (parse_note(&file.text), originals.get(&path));
            let before = original.map_or_else(|| note.clone(), |text| parse_note(text));
            let mut known = faults(original.unwrap_or(&file.text), &before);
            let mut found = faults(&file.text, &note);
            found.retain(|fault| {
                let same = known
                    .iter()
                    .position(|old| (old.kind, &old.identity) == (fault.kind, &fault.identity));
                same.map(|index| known.swap_remove(index)).is_none()
            });
            let had: HashSet<_> = before
                .links
                .iter()
                .map(|link| (&link.target, &link.fragment))
                .collect();
            for link in &note.links {
                let Some((target, what)) = links.dead(link, &path) else {
                    continue;
                };
                let worked = match (&target, &link.fragment) {
                    (Some(target), Some(part)) => old_fragments
                        .get(target)
                        .is_some_and(|old| old.contains(part)),
                    _ => deleted.resolve(&link.target, &path).is_some(),
                };
                if worked
                    || !had.contains(&(&link.target, &link.fragment)) && !stood_elsewhere(link)
                {
                    let message = format!("{} leads to no {what}", &file.text[link.range.clone()]);
                    found.push(Fault {
                        at: link.range.start,
                        kind: ProblemKind::DeadLink,
                        identity: String::new(),
                        message,
                    });
                }
            }
            found.sort_by_key(|fault| fault.at);
            problems.extend(found.into_iter().take(50).map(
                |Fault {
                     at, kind, message, ..
                 }| Problem {
                    path: path.clone(),
                    line: line_of(&file.text, at),
                    kind,
                    message,
                },
            ));
        }
        Ok(problems)
    }
}

struct Links<'a> {
    gate: Gate<'a>,
    /// Those of each note that a link has led to, if it can be read.
    fragments: HashMap<String, Option<Fragments>>,
}

impl Links<'_> {
    /// If a link is dead: the file that it does reach, and what is missing.
    fn dead(&mut self, link: &Link, source: &str) -> Option<(Option<String>, &'static str)> {
        let Resolved::Visible(target) = self.gate.resolve(&link.target, source) else {
            return Some((None, "file"));
        };
        let fragment = link.fragment.as_deref().filter(|_| is_note(&target))?;
        let fragments = self
            .fragments
            .entry(target.clone())
            .or_insert_with(|| Some(parse_note(&self.gate.read(&target).ok()?.text).fragments()));
        let is_missing = !fragments.as_ref()?.contains(fragment);
        is_missing.then(|| {
            (
                Some(target),
                if fragment.starts_with('^') {
                    "block"
                } else {
                    "heading"
                },
            )
        })
    }
}

fn faults(text: &str, note: &Note) -> Vec<Fault> {
    let fault = |at, kind, identity: &str, message: String| Fault {
        at,
        kind,
        identity: identity.to_owned(),
        message,
    };
    let mut faults = Vec::new();
    let first_lines = text
        .strip_prefix("---")
        .filter(|rest| note.body_start == 0 && rest.starts_with(['\r', '\n']));
    let is_unclosed = first_lines
        .and_then(|rest| split_lines(rest).nth(1))
        .is_some_and(|line| line.contains(": "));
    let cause = note
        .properties_error
        .as_deref()
        .or(is_unclosed.then_some("the closing `---` is missing"));
    faults.extend(cause.map(|cause| {
        fault(
            0,
            ProblemKind::InvalidProperties,
            "",
            format!("the properties are not valid: {cause}"),
        )
    }));
    let open = note.fences.iter().filter(|fence| !fence.closed);
    faults.extend(open.map(|fence| {
        fault(
            fence.range.start,
            ProblemKind::OpenFence,
            "",
            "this code fence is never closed".into(),
        )
    }));
    let fenced = Spans::new(
        note.fences
            .iter()
            .map(|fence| fence.range.clone())
            .collect(),
    );
    let mut header = None;
    for (at, line) in lines(text, note.body_start..text.len()) {
        let row = line
            .trim_start_matches([' ', '>'])
            .trim_end()
            .strip_prefix('|')
            .filter(|_| !fenced.contains(at));
        let cells = row
            .map(|row| row.replace("\\|", ""))
            .map(|row| row.strip_suffix('|').unwrap_or(&row).split('|').count());
        header = cells.and(header.or(cells));
        if let Some((cells, header)) = cells.zip(header).filter(|(cells, header)| cells != header) {
            let message = format!(
                "this table row has {cells} cells and its header has {header}; write `\\|` for a bar in a cell"
            );
            faults.push(fault(at, ProblemKind::RaggedTable, line.trim(), message));
        }
    }
    faults
}
