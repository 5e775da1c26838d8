//! A passage as sentences of plain text.

use std::sync::LazyLock;

use notegraph_text::{is_cjk, prose, sentences};
use notegraph_vault::{BlockKind, parse_note};
use regex::{Captures, Regex};

use crate::TaskState;
use crate::evidence::Source;

/// A longer sentence is cut, so that it leaves room for another.
pub(super) const MAX_SENTENCE_CHARS: usize = 480;

pub(super) struct Sentence {
    /// The position of its passage in the evidence.
    pub source: usize,
    /// Its position in the passage.
    pub position: usize,
    /// The paragraph, item or row that it is in.
    pub block: usize,
    pub text: String,
    /// Whether it is a property, code, a question or a fragment.
    pub is_scrap: bool,
}

/// A passage's sentences, without its headings, and with its properties last.
pub(super) fn read(at: usize, source: &Source) -> Vec<Sentence> {
    let note = parse_note(&source.text);
    let mut blocks: Vec<(Vec<String>, bool)> = Vec::new();
    for block in &note.blocks {
        let text = &source.text[block.range.clone()];
        match block.kind {
            BlockKind::Text => {
                let plain = unwrapped(text)
                    .lines()
                    .map(readable)
                    .collect::<Vec<_>>()
                    .join("\n");
                let found = sentences(&plain)
                    .into_iter()
                    .map(|range| plain[range].trim_matches(['|', ' ']).to_owned());
                blocks.push((found.collect(), false));
            }
            BlockKind::Code => {
                let lines = text
                    .lines()
                    .map(str::trim)
                    .filter(|line| !line.starts_with("```") && !line.starts_with("~~~"));
                blocks.push((
                    vec![readable(&format!(
                        "`{}`",
                        lines.collect::<Vec<_>>().join(" ").replace('`', "")
                    ))],
                    true,
                ));
            }
            BlockKind::Heading | BlockKind::Opaque => {}
        }
    }
    let properties = note
        .properties
        .iter()
        .filter(|(key, value)| *key != "title" && !value.is_null());
    blocks.extend(properties.map(|(key, value)| {
        (
            vec![readable(&format!(
                "{key}: {}",
                value.to_string().replace('"', "").replace(',', ", ")
            ))],
            true,
        )
    }));
    blocks
        .iter_mut()
        .for_each(|(texts, _)| texts.retain(|text| text.contains(char::is_alphanumeric)));
    if blocks.iter().all(|(texts, _)| texts.is_empty()) {
        blocks.push((vec![prose(&source.caption())], true));
    }
    let mut found = Vec::new();
    for (block, (texts, is_scrap)) in blocks.into_iter().enumerate() {
        for text in texts {
            let is_fragment = text
                .chars()
                .map(|c| if is_cjk(c) { 3 } else { 1 })
                .sum::<usize>()
                < 20;
            let is_scrap = is_scrap || is_fragment || text.ends_with(['?', '？']);
            found.push(Sentence {
                source: at,
                position: found.len(),
                block,
                text: shortened(text),
                is_scrap,
            });
        }
    }
    found
}

/// A line without its markup, but with the code, addresses and ticks that may be the very answer.
fn readable(line: &str) -> String {
    static VERBATIM: LazyLock<Regex> = LazyLock::new(|| {
        let checkbox = r"^[\s>]*(?:[-*+]|[0-9]+[.)])[ \t]+\[(?<mark>.)\](?:[ \t]|$)";
        Regex::new(&format!(
            r"`[^`]+`|(?:^|\s)https?://[^\s<>]+|{checkbox}|\u{{E000}}"
        ))
        .expect("the pattern is valid")
    });
    /// Stands for a kept piece while the rest is cleaned. It has a letter, so that the line is not empty.
    const PLACE: &str = "\u{E000}x";
    let mut kept = Vec::new();
    let marked = VERBATIM.replace_all(line, |found: &Captures| {
        let piece = found[0].trim_start();
        // Anything else that is kept must not read as a citation.
        let verbatim = || piece.replace("[S", "[\u{2060}S");
        let mark = found
            .name("mark")
            .and_then(|mark| mark.as_str().chars().next());
        kept.push(mark.map_or_else(verbatim, |mark| checkbox_sign(mark).to_owned()));
        let before = &found[0][..found[0].len() - piece.len()];
        let after = if mark.is_some() { " " } else { "" };
        format!("{before}{PLACE}{after}")
    });
    let clean = prose(&marked).replace("[S", "[\u{2060}S");
    // Cleaning can drop a place, inside an HTML tag say, and the pieces then no longer line up.
    if clean.matches(PLACE).count() != kept.len() {
        return prose(line);
    }
    let pieces = clean
        .split(PLACE)
        .zip(kept.iter().map(String::as_str).chain([""]));
    pieces.flat_map(|(text, kept)| [text, kept]).collect()
}

/// What stands for a task's box in a quotation.
fn checkbox_sign(mark: char) -> &'static str {
    match TaskState::of_checkbox(mark) {
        TaskState::Done => "☑",
        TaskState::Cancelled => "(cancelled)",
        TaskState::Open | TaskState::All => "☐",
    }
}

fn shortened(text: String) -> String {
    let Some((end, _)) = text.char_indices().nth(MAX_SENTENCE_CHARS) else {
        return text;
    };
    format!(
        "{}…",
        &text[..text[..end]
            .rfind(' ')
            .filter(|&space| space > end / 2)
            .unwrap_or(end)]
    )
}

/// `text` with a space for each line break that only wraps a paragraph. Offsets stay as they were.
pub fn unwrapped(text: &str) -> String {
    static STARTS_ANEW: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*(?:$|[-*+]\s|[0-9]+[.)]\s|[#|>`~]|---|[A-Za-z_-]+::?\s)")
            .expect("the pattern is valid")
    });
    let mut lines = text.split_inclusive('\n').peekable();
    let mut joined = String::with_capacity(text.len());
    while let Some(line) = lines.next() {
        let is_full = line.len() > 60 && !line.starts_with(['#', '|']);
        let wraps = is_full && lines.peek().is_some_and(|next| !STARTS_ANEW.is_match(next));
        joined.push_str(&if wraps {
            line.replace(['\r', '\n'], " ")
        } else {
            line.to_owned()
        });
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn only_a_finished_task_is_quoted_with_a_tick() {
        for (line, quoted) in [
            ("- [/] Paint the gate", "☐ Paint the gate"),
            ("- [X] Paint the gate", "☑ Paint the gate"),
            ("- [-] Paint the gate", "(cancelled) Paint the gate"),
            ("2. [→] Paint the gate", "☐ Paint the gate"),
            ("> * [x] Paint the gate", "☑ Paint the gate"),
            ("- [a](Gate.md) is painted", "a is painted"),
        ] {
            assert_eq!(readable(line), quoted);
        }
    }
}
