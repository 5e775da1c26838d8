//! Markdown as an answer quotes it.

use std::sync::LazyLock;

use notegraph_text::prose;
use regex::{Captures, Regex};

use crate::TaskState;

/// A line without its markup, but with the code, addresses and ticks that may be the very answer.
/// What is struck out no longer holds, and is left out.
pub(super) fn readable(line: &str) -> String {
    static VERBATIM: LazyLock<Regex> = LazyLock::new(|| {
        let checkbox = r"^[ \t>]*(?:[-*+]|[0-9]+[.)])[ \t]+\[(?<mark>.)\](?:[ \t]|$)";
        let pattern = format!(
            r"(?<struck>~~[^~]+~~)|`[^`]+`|(?:^| )https?://[!-;=?-~]+|{checkbox}|\u{{E000}}"
        );
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let may_keep =
        line.contains(['`', '~', '\u{E000}']) || line.contains("://") || line.contains("] ");
    if !may_keep {
        return defused(&prose(line));
    }
    /// Stands for a kept piece while the rest is cleaned. It has a letter, so that the line is not empty.
    const PLACE: &str = "\u{E000}x";
    let mut kept = Vec::new();
    let marked = VERBATIM.replace_all(line, |found: &Captures| {
        if found.name("struck").is_some() {
            return String::new();
        }
        let piece = found[0].trim_start();
        let verbatim = || defused(piece);
        let mark = found
            .name("mark")
            .and_then(|mark| mark.as_str().chars().next());
        kept.push(mark.map_or_else(verbatim, |mark| checkbox_sign(mark).to_owned()));
        let before = &found[0][..found[0].len() - piece.len()];
        let after = if mark.is_some() { " " } else { "" };
        format!("{before}{PLACE}{after}")
    });
    let clean = defused(&prose(&marked));
    // Cleaning can drop a place, inside an HTML tag say, and the pieces then no longer line up.
    if clean.matches(PLACE).count() != kept.len() {
        return defused(&prose(line));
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

/// `text` with nothing that could be taken for a citation.
pub(super) fn defused(text: &str) -> String {
    text.replace("[S", "[\u{2060}S")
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
            ("The code is ~~12~~ 34", "The code is 34"),
        ] {
            assert_eq!(readable(line), quoted);
        }
    }
}
