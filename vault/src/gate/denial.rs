//! Whether a note hides itself with `ai: deny`.
//!
//! Sync clients, git and templates push properties away from the top of a note, so the line counts
//! wherever it stands. It does not count in code or inside a sentence, where it is only explained.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::copies::is_conflict_marker;
use crate::parse::{Spans, lines, range_in, strings, yaml};

/// Values that can only mean that the note is private.
const DENIALS: [&str; 18] = [
    "deny",
    "denied",
    "denny",
    "deney",
    "dney",
    "false",
    "off",
    "private",
    "hide",
    "hidden",
    "block",
    "blocked",
    "exclude",
    "excluded",
    "disallow",
    "disabled",
    "forbid",
    "forbidden",
];
/// Values that mean the same in a property, but are also what `AI:` answers in a saved chat.
const SPOKEN_DENIALS: [&str; 17] = [
    "no",
    "never",
    "none",
    "0",
    "ignore",
    "nein",
    "non",
    "não",
    "nee",
    "nej",
    "nie",
    "нет",
    "いいえ",
    "아니요",
    "아니오",
    "否",
    "禁止",
];
/// What editors and pasting leave in a line without it being seen.
const INVISIBLE: [char; 7] = [
    '\u{feff}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{2060}',
];
const QUOTES: &str = "\"'“”‘’„«»";
/// The marks of lists, quotes, emphasis, comments and fields that may stand around the words.
const MARKUP: &str = "-+*_>%<![](){},";
/// What stands between the key and its value: YAML, Dataview, TOML, or a CJK keyboard's colon.
const SEPARATORS: [char; 3] = [':', '=', '：'];

/// Whether a note with these bytes hides itself.
pub fn denies(bytes: &[u8]) -> bool {
    denies_ai(&encoding_rs::UTF_8.decode(bytes).0)
}

/// Whether a note with this text hides itself. In doubt, it does.
pub(crate) fn denies_ai(text: &str) -> bool {
    if !has_ai_key(text) {
        return false;
    }
    let text = text
        .replace(INVISIBLE, "")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if leading_properties(&text).is_some_and(properties_deny) {
        return true;
    }
    let code = LazyCell::new(|| code_spans(&text));
    let blocks = displaced_properties(&text)
        .filter(|block| properties_deny(&text[block.clone()]))
        .map(|block| block.start);
    blocks
        .chain(denying_lines(&text))
        .chain(denying_fields(&text))
        .any(|at| !code.contains(at))
}

/// Whether the word `ai` stands before any separator. It rules out nearly every note in one pass.
fn has_ai_key(text: &str) -> bool {
    text.match_indices(SEPARATORS).any(|(at, _)| {
        let before = text[..at]
            .trim_end_matches(|c: char| is_decoration(c) || c == '`' || INVISIBLE.contains(&c));
        let key = before.as_bytes().last_chunk::<2>();
        key.is_some_and(|key| key.eq_ignore_ascii_case(b"ai"))
    })
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || QUOTES.contains(c) || MARKUP.contains(c)
}

fn is_rule(line: &str) -> bool {
    line.trim() == "---"
}

/// The properties at the top, which may follow blank lines and may never be closed.
fn leading_properties(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix("---")?;
    let closing = lines(rest, 0..rest.len())
        .skip(1)
        .find(|(_, line)| is_rule(line));
    Some(&rest[..closing.map_or(rest.len(), |(at, _)| at)])
}

/// Each stretch between two `---` lines that reads as properties, from its opening `---`.
fn displaced_properties(text: &str) -> impl Iterator<Item = Range<usize>> {
    let rules = lines(text, 0..text.len()).filter(|(_, line)| is_rule(line));
    let starts: Vec<usize> = rules
        .map(|(_, line)| range_in(text, line.trim()).start)
        .collect();
    let blocks = (1..starts.len()).map(move |next| starts[next - 1]..starts[next]);
    blocks.filter(|block| {
        let mut inner = text[block.clone()].lines().skip(1).peekable();
        let starts_at_once = inner.peek().is_some_and(|line| !line.trim().is_empty());
        starts_at_once && inner.all(is_property_line)
    })
}

fn is_property_line(line: &str) -> bool {
    let has_key = line
        .split_once(SEPARATORS)
        .is_some_and(|(key, _)| !key.contains('`'));
    let continues = line.starts_with([' ', '\t', '-', '#', '{', '}']);
    has_key || continues || line.is_empty() || is_conflict_marker(line)
}

/// Whether a block of properties denies, be its YAML valid or not.
fn properties_deny(block: &str) -> bool {
    let block = block.trim_start().trim_start_matches('-').to_lowercase();
    let is_padding = |c: char| c.is_whitespace() || c == '`' || QUOTES.contains(c);
    let denies_at = |at: usize| {
        let before = block[..at].trim_end_matches(|c| c != '\n' && is_padding(c));
        let starts_entry = before.is_empty() || before.ends_with(['\n', '{', ',']);
        let after = block[at + "ai".len()..].trim_start_matches(is_padding);
        let Some(value) = after.strip_prefix(SEPARATORS).filter(|_| starts_entry) else {
            return false;
        };
        let value = value.trim_start_matches(|c| is_padding(c) || ":[-|>".contains(c));
        let value = value.split(['\n', ',', '}', ']', '#']).next().unwrap_or("");
        let first_word = value.split(|c: char| !c.is_alphanumeric()).next();
        // A merge of two versions can join the next property to this one.
        let is_joined_to_next = value.starts_with("deny") && value.contains(':');
        first_word == Some("deny")
            || is_joined_to_next
            || is_denial(value.trim_end_matches(is_padding))
    };
    if block.match_indices("ai").any(|(at, _)| denies_at(at)) {
        return true;
    }
    // Anchors, tags, escapes and longer lists take a real parser.
    let properties = yaml::properties(&block).unwrap_or_default();
    let values = properties.get("ai").map(strings).unwrap_or_default();
    values.iter().any(|value| is_denial(value))
}

fn is_denial(lower_case_value: &str) -> bool {
    DENIALS.contains(&lower_case_value) || SPOKEN_DENIALS.contains(&lower_case_value)
}

/// Where the key of each line starts that says `ai: deny` and nothing else.
fn denying_lines(text: &str) -> impl Iterator<Item = usize> {
    lines(text, 0..text.len()).filter_map(|(at, line)| {
        let (key, value) = ai_setting(line)?;
        let is_value_below = value.is_empty() || value == "|";
        let mut values: Vec<&str> = value.split(',').collect();
        if is_value_below {
            values = items_below(&text[at + line.len()..]).collect();
        }
        let denies = values.into_iter().any(|value| setting_denies(key, value));
        denies.then(|| range_in(text, key).start)
    })
}

/// The key and the value, if `line` sets `ai`.
fn ai_setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(SEPARATORS)?;
    let key = key.trim_matches(is_decoration);
    if !key.eq_ignore_ascii_case("ai") {
        return None;
    }
    let without_comment = value.split(" #").next().unwrap_or(value);
    Some((key, without_comment.trim_start_matches(':').trim()))
}

/// The list items or indented lines that `text` starts with.
fn items_below(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !is_conflict_marker(line));
    lines.take_while(|line| line.starts_with([' ', '\t']) || line.starts_with("- "))
}

fn setting_denies(key: &str, value: &str) -> bool {
    let value = value.trim_matches(is_decoration).to_lowercase();
    match key {
        "ai" => is_denial(&value),
        _ => DENIALS.contains(&value.as_str()),
    }
}

/// Where each of Dataview's bracketed fields starts that denies, as in `[ai:: deny]`.
fn denying_fields(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['[', '(']).filter_map(|(at, _)| {
        let inside = text[at + 1..].split(['[', ']', '(', ')', '\n']).next()?;
        let (key, value) = ai_setting(inside).filter(|_| inside.contains("::"))?;
        setting_denies(key, value).then_some(at)
    })
}

/// The code in a note. Fenced blocks are left out while the fences do not pair up, since one stray
/// fence would turn all below it into code.
fn code_spans(text: &str) -> Spans {
    let trusts_blocks = fences_pair_up(text);
    let code = Parser::new(text)
        .into_offset_iter()
        .filter(|(event, range)| match event {
            Event::Code(_) => true,
            Event::Start(Tag::CodeBlock(kind)) => trusts_blocks || kind.is_indented(),
            Event::Start(Tag::HtmlBlock) => ["<pre", "<code"]
                .iter()
                .any(|tag| text[range.clone()].trim_start().starts_with(tag)),
            _ => false,
        });
    Spans::new(code.map(|(_, range)| range).collect())
}

fn fences_pair_up(text: &str) -> bool {
    let mut counts = HashMap::<&str, usize>::new();
    for line in text.lines() {
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.".contains(c));
        let info = line.trim_start_matches(['`', '~']);
        let marks = &line[..line.len() - info.len()];
        if marks.len() >= "```".len() && !info.contains('`') {
            *counts.entry(marks).or_default() += 1;
        }
    }
    counts.values().all(|count| count.is_multiple_of(2))
}
