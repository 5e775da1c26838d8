//! A topic's overview: a sentence from each of its most central notes.

use notegraph_graph::topics::{Quote, Topic};
use notegraph_text::{estimate_tokens, sentences};
use rustc_hash::FxHashMap;

use super::reading::Line;

const QUOTES: usize = 3;
/// How many notes are tried, and how many sentences of each. A note says early what it is about.
const NOTES_TRIED: usize = 8;
const SENTENCES_TRIED: usize = 6;
/// Shorter is a caption, and longer is no overview.
const TOKENS: std::ops::RangeInclusive<usize> = 8..=80;

/// Fills in the overview of `topic` and of all beneath it. `lines` holds each note's, by path.
pub(super) fn write(topic: &mut Topic, lines: &FxHashMap<&str, &[Line]>) {
    let terms: Vec<_> = topic.terms.iter().map(|term| term.to_lowercase()).collect();
    for path in topic.notes.iter().take(NOTES_TRIED) {
        let quote = best_sentence(lines[path.as_str()], &terms).filter(|(_, text)| {
            topic.overview.len() < QUOTES && topic.overview.iter().all(|quote| quote.text != *text)
        });
        topic.overview.extend(quote.map(|(line, text)| Quote {
            path: path.clone(),
            line,
            text: text.to_owned(),
        }));
    }
    topic
        .subtopics
        .iter_mut()
        .for_each(|subtopic| write(subtopic, lines));
}

/// Prefers a sentence that is early, is a whole statement, and holds a key term.
fn best_sentence<'l>(lines: &'l [Line], terms: &[String]) -> Option<(u32, &'l str)> {
    let quotable = lines
        .iter()
        .filter(|line| line.quotable && !line.text.starts_with(['|', '<', '$']));
    let all = quotable.flat_map(|line| {
        sentences(&line.text)
            .into_iter()
            .map(|range| (line.number, &line.text[range]))
    });
    let faults = |&(position, (_, text)): &(usize, (u32, &str))| {
        let lower = text.to_lowercase();
        let is_off_topic = !terms.iter().any(|term| lower.contains(term));
        let is_unfinished = !text.ends_with(['.', '!', '。', '！']);
        position + 2 * usize::from(is_off_topic) + 4 * usize::from(is_unfinished)
    };
    let fitting = all.filter(|(_, text)| TOKENS.contains(&estimate_tokens(text)));
    fitting
        .take(SENTENCES_TRIED)
        .enumerate()
        .min_by_key(faults)
        .map(|(_, sentence)| sentence)
}
