//! A wiki that the agent keeps from the person's notes: its files, its log and its check.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use notegraph_answer::{Code, Failure, Result};
use notegraph_ops::editing::alike;
use notegraph_query::{Engine, Filters, ListRequest};
use notegraph_vault::path::beneath;
use notegraph_vault::{ContentHash, Gate, Resolved, line_of, parse_note};
use schemars::JsonSchema;
use serde::Serialize;

const FOLDER: &str = "Wiki";
pub(crate) const LOG: &str = "Wiki/Log.md";

/// The files that are no pages, as they start out.
pub(crate) const FILES: [(&str, &str); 3] = [
    (
        "Wiki/Index.md",
        "# Index\n\nEvery page of the wiki, with a line on what it covers.\n",
    ),
    ("Wiki/Conventions.md", include_str!("wiki-conventions.md")),
    (
        LOG,
        "# Log\n\nEach source as it was digested. `/wiki-check` compares these marks with the sources as they are now.\n",
    ),
];

/// What is amiss in the wiki.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    /// How many pages there are.
    pub pages: usize,
    /// Pages that neither the index nor another page links to.
    pub orphans: Vec<String>,
    /// Pairs of pages that are nearly the same.
    pub duplicates: BTreeSet<[String; 2]>,
    /// Links that lead to no file, heading or block.
    pub dead_links: Vec<Place>,
    /// Claims whose source has changed since it was digested.
    pub stale: Vec<Place>,
}

/// A link in a page.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Place {
    /// The page.
    pub path: String,
    /// The line, from 1.
    pub line: usize,
    /// That line's text.
    pub text: String,
    /// What it links to.
    pub target: String,
}

/// What the log says of a source's version.
pub(crate) fn mark(hash: ContentHash) -> String {
    format!("`{:.12}`", hash.to_string())
}

pub(crate) fn require_set_up(engine: &Engine) -> Result<()> {
    let missing = || {
        Failure::new(
            Code::NoWiki,
            format!("there is no `{LOG}`"),
            "run `/wiki-init` first",
        )
    };
    engine
        .vault()
        .is_visible(LOG)
        .then_some(())
        .ok_or_else(missing)
}

/// The latest line of the log for each source.
fn logged(gate: &Gate) -> Result<BTreeMap<String, String>> {
    let log = gate.read(LOG)?.text;
    let entry = |line: &str| match gate.resolve(&parse_note(line).links.first()?.target, LOG) {
        Resolved::Visible(source) => Some((source, line.to_owned())),
        _ => None,
    };
    Ok(log.lines().filter_map(entry).collect())
}

pub(crate) fn check(engine: &Engine) -> Result<Findings> {
    require_set_up(engine)?;
    let filters = Filters {
        folder: Some(FOLDER.into()),
        ..Filters::default()
    };
    let notes = engine
        .list(&ListRequest {
            filters,
            limit: 10_000,
            ..ListRequest::default()
        })?
        .notes;
    let is_page =
        |path: &str| beneath(path, FOLDER).is_some() && FILES.iter().all(|(own, _)| *own != path);
    let gate = engine.vault().gate()?;
    let logged = logged(&gate)?;
    let mut linked = BTreeSet::new();
    let mut findings = Findings::default();
    for path in notes
        .iter()
        .map(|note| &note.path)
        .filter(|path| *path != LOG)
    {
        let page = gate.read(path)?;
        let note = parse_note(&page.text);
        for link in &note.links {
            let line = line_of(&page.text, link.range.start);
            let text = page
                .text
                .lines()
                .nth(line - 1)
                .unwrap_or_default()
                .trim()
                .to_owned();
            let place = |target: &str| Place {
                path: path.clone(),
                line,
                text: text.clone(),
                target: target.into(),
            };
            let Resolved::Visible(target) = gate.resolve(&link.target, path) else {
                findings.dead_links.push(place(&link.target));
                continue;
            };
            let Ok(file) = gate.read(&target) else {
                continue;
            };
            let part = link
                .fragment
                .as_ref()
                .filter(|_| notegraph_vault::path::is_note(&target));
            if let Some(part) =
                part.filter(|part| parse_note(&file.text).fragment_range(part).is_none())
            {
                findings
                    .dead_links
                    .push(place(&format!("{}#{part}", link.target)));
            }
            // A source that was cited in passing has no mark, so only its date can tell.
            let is_newer = file.stamp.mtime_ns > page.stamp.mtime_ns;
            let has_changed = logged
                .get(&target)
                .map_or(is_newer, |entry| !entry.contains(&mark(file.hash)));
            if is_page(path) && beneath(&target, FOLDER).is_none() && has_changed {
                findings.stale.push(place(&target));
            }
            linked.extend(Some(target).filter(|target| target != path));
        }
        if is_page(path) {
            findings.pages += 1;
            let others = alike(
                engine,
                notegraph_vault::path::stem(path),
                &page.text[note.body_start..],
            )?;
            let others = others
                .into_iter()
                .filter(|other| other != path && is_page(other));
            findings.duplicates.extend(
                others.map(|other| [path.clone().min(other.clone()), path.clone().max(other)]),
            );
        }
    }
    findings.orphans = notes
        .into_iter()
        .map(|note| note.path)
        .filter(|path| is_page(path) && !linked.contains(path))
        .collect();
    Ok(findings)
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count =
            self.orphans.len() + self.duplicates.len() + self.dead_links.len() + self.stale.len();
        write!(f, "Wiki pages: {}. Findings: {count}.", self.pages)?;
        self.orphans
            .iter()
            .try_for_each(|path| write!(f, "\n- Orphan: `{path}`"))?;
        self.duplicates
            .iter()
            .try_for_each(|[a, b]| write!(f, "\n- Nearly the same: `{a}` and `{b}`"))?;
        for Place {
            path, line, target, ..
        } in &self.dead_links
        {
            write!(f, "\n- Dead link: `{path}` line {line} links to `{target}`")?;
        }
        for Place {
            path,
            line,
            text,
            target,
        } in &self.stale
        {
            write!(
                f,
                "\n- Stale: `{target}` has changed under `{path}` line {line}: {text}"
            )?;
        }
        Ok(())
    }
}
