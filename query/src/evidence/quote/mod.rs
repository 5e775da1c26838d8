//! An answer with no chat model: the sentences of the evidence most likely to hold one.

mod likely;
mod reading;

pub use self::reading::unwrapped;
use self::reading::{Sentence, read};
use super::{Basis, Evidence, Source};
use crate::{Engine, Result};

/// The longest quoted answer, ids included.
pub const MAX_QUOTED_CHARS: usize = 700;
/// How many sources are read for sentences.
const SOURCES: usize = 10;

impl Engine {
    /// Quotes the evidence in [`MAX_QUOTED_CHARS`] or fewer, with an id after each quotation.
    pub fn quote(&self, evidence: &Evidence) -> Result<String> {
        if let Some(computed) = evidence.computed_answer() {
            return Ok(computed);
        }
        if evidence.basis == Basis::Topics {
            return Ok(outline(evidence));
        }
        let sources = &evidence.sources;
        let count = if evidence.basis == Basis::Search {
            SOURCES
        } else {
            sources.len()
        };
        let all: Vec<Sentence> = sources
            .iter()
            .take(count)
            .enumerate()
            .flat_map(|(at, source)| read(at, source))
            .collect();
        let order = match evidence.basis {
            Basis::Search => self.likeliest(evidence, &all)?,
            _ => in_turns(sources, &all),
        };
        let mut chosen: Vec<&Sentence> = Vec::new();
        for sentence in order.into_iter().map(|at| &all[at]) {
            if chosen.iter().all(|other| other.text != sentence.text) {
                chosen.push(sentence);
                if render(evidence, &chosen).chars().count() > MAX_QUOTED_CHARS {
                    chosen.pop();
                }
            }
        }
        Ok(render(evidence, &chosen))
    }
}

/// A line for each topic, for as many as fit.
fn outline(evidence: &Evidence) -> String {
    let line = |(path, label): &(String, String)| {
        let source = evidence
            .sources
            .iter()
            .find(|source| source.path == *path)?;
        Some(format!(
            "{label}, such as “{:.60}” [{}]",
            source.title, source.id
        ))
    };
    let mut length = 0;
    let fitting = evidence.labels.iter().filter_map(line).take_while(|line| {
        length += line.chars().count() + 1;
        length <= MAX_QUOTED_CHARS
    });
    fitting.collect::<Vec<_>>().join("\n")
}

/// The first sentence of each note, then the first of each passage, then the second of each, and so on.
fn in_turns(sources: &[Source], all: &[Sentence]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&at| {
        let is_full = |other: &&Sentence| other.source == all[at].source && !other.is_scrap;
        let turn = all[..at]
            .iter()
            .rev()
            .take(all[at].position)
            .filter(is_full)
            .count();
        let opens_note = sources[..all[at].source]
            .last()
            .is_none_or(|before| before.path != sources[all[at].source].path);
        (all[at].is_scrap, turn, !opens_note)
    });
    order
}

/// The best source first, and each source's sentences in their own order. An id closes each run of
/// sentences, and a line each paragraph.
fn render(evidence: &Evidence, chosen: &[&Sentence]) -> String {
    let mut chosen = chosen.to_vec();
    let lead = chosen
        .first()
        .map(|sentence| sentence.source)
        .filter(|_| evidence.basis == Basis::Search);
    chosen.sort_by_key(|sentence| {
        (
            Some(sentence.source) != lead,
            sentence.source,
            sentence.position,
        )
    });
    let sources = &evidence.sources;
    let is_list = evidence.basis != Basis::Search
        && sources.iter().any(|source| source.path != sources[0].path);
    let line = |block: &[&Sentence]| {
        let source = &sources[block[0].source];
        let run = |run: &[&Sentence]| {
            let texts: Vec<&str> = run.iter().map(|sentence| sentence.text.as_str()).collect();
            format!("{} [{}]", texts.join(" "), source.id)
        };
        let goes_on = |a: &&Sentence, b: &&Sentence| {
            a.position + 1 == b.position && !a.text.ends_with(char::is_alphanumeric)
        };
        let title = if is_list {
            format!("{:.60}: ", source.title)
        } else {
            String::new()
        };
        title
            + &block
                .chunk_by(goes_on)
                .map(run)
                .collect::<Vec<_>>()
                .join(" ")
    };
    let same_line =
        |a: &&Sentence, b: &&Sentence| a.source == b.source && (is_list || a.block == b.block);
    chosen
        .chunk_by(same_line)
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}
