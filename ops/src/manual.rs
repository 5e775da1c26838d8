//! notegraph's own manual, built in and searched by words, so that it needs no vault and no model.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use notegraph_answer::{Origin, Result};
pub use notegraph_manual::PAGES;
use notegraph_text::{prose, sentences, words};
use notegraph_vault::{line_of, parse_note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::provenance::external_source;
use crate::{Audience, Call, Effect, Op, Operation, Passage, Provenance, ToolView};

pub(crate) fn all() -> Vec<Operation> {
    vec![Operation::of::<ManualOp>()]
}

/// A word of a title or heading counts as this many in the text.
const HEADING_WEIGHT: f32 = 3.0;
/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.6;
/// A section is a weak hit if it has less than this share of the query, with rare words counting more.
const WEAK_SHARE: f32 = 0.5;
/// Words that make a question of a query, and say nothing of its subject.
const ASKING: &str = "how do does i my me can what which is are a an the to of in it notegraph";

/// A search of the manual.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ManualRequest {
    /// English keywords.
    pub query: String,
    /// At most this many pages.
    pub limit: Option<usize>,
}

/// The pages that a search found, shaped as a search of notes is.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ManualResults {
    /// As it was given.
    pub query: String,
    /// Always 0.
    pub pending: usize,
    /// The best section of each page, best first.
    pub hits: Vec<ManualHit>,
}

/// A section of a page.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ManualHit {
    /// The page, such as `docs/agent.md`.
    pub path: &'static str,
    /// The page's title.
    pub title: String,
    /// Higher is better.
    pub score: f32,
    /// Whether it lacks most of the query.
    pub weak: bool,
    /// The section's heading.
    pub heading: Option<String>,
    /// Its first line, from 1.
    pub line: usize,
    /// Its best sentence.
    pub snippet: String,
    /// Always null.
    pub via: Option<String>,
    /// All of it, as Markdown.
    pub text: &'static str,
}

struct Section {
    path: &'static str,
    title: String,
    heading: Option<String>,
    line: usize,
    text: &'static str,
    counts: HashMap<String, f32>,
    length: f32,
}

fn terms(text: &str) -> impl Iterator<Item = String> + use<> {
    words(text).into_iter().map(|word| word.term)
}

fn sections_of(&(path, page): &(&'static str, &'static str)) -> Vec<Section> {
    let headings = parse_note(page).headings;
    let title = headings.first().map_or(path, |heading| &heading.text);
    let ends = headings
        .iter()
        .skip(1)
        .map(|next| next.range.start)
        .chain([page.len()]);
    let section = |(heading, end): (&notegraph_vault::Heading, usize)| {
        let text = page[heading.range.start..end].trim_end();
        let mut counts = HashMap::new();
        let caption = terms(title)
            .chain(terms(&heading.text))
            .map(|term| (term, HEADING_WEIGHT));
        for (term, weight) in terms(text).map(|term| (term, 1.0)).chain(caption) {
            *counts.entry(term).or_insert(0.0) += weight;
        }
        Section {
            path,
            title: title.to_owned(),
            heading: Some(heading.text.clone()).filter(|heading| heading != title),
            line: line_of(page, heading.range.start),
            text,
            length: counts.values().sum(),
            counts,
        }
    };
    headings.iter().zip(ends).map(section).collect()
}

/// A section's words without its heading, with a line for each paragraph, item, row and line of code.
fn unwrapped(section: &str) -> String {
    let mut text = String::new();
    let mut in_code = false;
    for line in section.lines().skip(1) {
        if line.starts_with("```") {
            in_code = !in_code;
        } else if in_code {
            text.extend(["\n", line]);
        } else {
            let is_new = line.is_empty() || line.starts_with(['|', '-']);
            text.extend([
                if is_new { "\n" } else { " " },
                prose(line).trim_matches(['|', ' ']),
            ]);
        }
    }
    text
}

/// Finds the sections that best match a query.
pub fn search(request: &ManualRequest) -> ManualResults {
    static SECTIONS: LazyLock<Vec<Section>> =
        LazyLock::new(|| PAGES.iter().flat_map(sections_of).collect());
    let all = SECTIONS.len() as f32;
    let mean_length = SECTIONS.iter().map(|section| section.length).sum::<f32>() / all;
    let asked: BTreeSet<String> = terms(&request.query).collect();
    let subject: BTreeSet<String> = &asked - &terms(ASKING).collect::<BTreeSet<_>>();
    let rarity = |term: String| {
        let with = SECTIONS
            .iter()
            .filter(|section| section.counts.contains_key(&term))
            .count() as f32;
        (term, (1.0 + (all - with + 0.5) / (with + 0.5)).ln())
    };
    let wanted: Vec<(String, f32)> = if subject.is_empty() { asked } else { subject }
        .into_iter()
        .map(rarity)
        .collect();
    let share = |has: &dyn Fn(&String) -> bool| {
        let weight = wanted
            .iter()
            .filter(|(term, _)| has(term))
            .map(|(_, rarity)| rarity)
            .sum::<f32>();
        weight / wanted.iter().map(|(_, rarity)| rarity).sum::<f32>()
    };
    let score = |section: &Section| -> f32 {
        let damping =
            SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * section.length / mean_length);
        let found = wanted
            .iter()
            .filter_map(|(term, rarity)| Some((section.counts.get(term)?, rarity)));
        found
            .map(|(count, rarity)| rarity * count * (SATURATION + 1.0) / (count + damping))
            .sum()
    };
    let mut ranked: Vec<_> = SECTIONS
        .iter()
        .map(|section| (score(section), section))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pages = BTreeSet::new();
    ranked.retain(|(score, section)| *score > 0.0 && pages.insert(section.path));
    let snippet = |section: &Section| {
        let body = unwrapped(section.text);
        let said = body.lines().flat_map(|line| {
            sentences(line)
                .into_iter()
                .map(move |range| line[range].trim())
        });
        let scored = said.map(|sentence| {
            let own: BTreeSet<String> = terms(sentence).collect();
            (share(&|term| own.contains(term)), sentence)
        });
        scored
            .min_by(|a, b| b.0.total_cmp(&a.0))
            .map_or_else(String::new, |best| best.1.to_owned())
    };
    let hit = |(score, section): (f32, &Section)| ManualHit {
        path: section.path,
        title: section.title.clone(),
        score,
        weak: share(&|term| section.counts.contains_key(term)) < WEAK_SHARE,
        heading: section.heading.clone(),
        line: section.line,
        snippet: snippet(section),
        via: None,
        text: section.text,
    };
    let hits = ranked
        .into_iter()
        .take(request.limit.unwrap_or(5))
        .map(hit)
        .collect();
    ManualResults {
        query: request.query.clone(),
        pending: 0,
        hits,
    }
}

/// The `manual` operation.
pub struct ManualOp;

impl Op for ManualOp {
    type Args = ManualRequest;
    type Output = ManualResults;
    const NAME: &str = "manual";
    const DESCRIPTION: &str = "Search the manual of notegraph, this program.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL
        .with_defaults(&[("limit", 3)])
        .without(&["limit", "score", "snippet", "pending"]);

    fn run(_: &Call, args: ManualRequest) -> Result<ManualResults> {
        Ok(search(&args))
    }
}

impl Provenance for ManualResults {
    fn origin(&self) -> Origin {
        Origin::NONE
    }

    fn passages(&self) -> Vec<Passage> {
        let source = |hit: &ManualHit| {
            external_source(
                &format!("manual://{}", hit.path),
                &hit.title,
                hit.text,
                hit.line,
            )
        };
        Passage::listed("hits", self.hits.iter().map(source))
    }
}
