//! Tags, inline fields and block ids.

use std::ops::Range;

use super::{Spans, lines, range_in};
use crate::parse::note::{BlockId, BlockKind, Field, Note};
use crate::path::fold;

const LONGEST_KEY: usize = 80;

/// Reads everything that does not start in a `skipped` span, and gives links their fields' names.
pub(super) fn read(text: &str, skipped: &Spans, note: &mut Note) {
    let base = note.body_start;
    let body = &text.as_bytes()[base..];
    for at in memchr::memchr_iter(b'#', body).map(|at| base + at) {
        if text[base..at]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
            && !skipped.contains(at)
        {
            let tag = text[at + 1..]
                .split(|c| !is_tag_character(c))
                .next()
                .unwrap_or_default();
            if is_tag(tag) {
                note.tag_ranges.push(at..at + 1 + tag.len());
            }
        }
    }
    for at in memchr::memchr_iter(b'^', body)
        .map(|at| base + at)
        .filter(|&at| !skipped.contains(at))
    {
        note.block_ids.extend(block_id(text, at, note));
    }
    note.fields = fields(text, base..text.len(), skipped);
    for link in &mut note.links {
        let next = note
            .fields
            .partition_point(|field| field.range.end <= link.range.start);
        if let Some(field) = note
            .fields
            .get(next)
            .filter(|field| field.range.start <= link.range.start)
        {
            link.relation = Some(field.key.clone());
        }
    }
}

fn is_tag_character(c: char) -> bool {
    match c {
        '_' | '-' | '/' | '\u{200d}' => true,
        '\u{2000}'..='\u{206f}' | '\u{2e00}'..='\u{2e7f}' => false,
        _ => !c.is_whitespace() && !c.is_ascii_punctuation() && !c.is_control(),
    }
}

/// Whether Obsidian takes `name`, without its `#`, for a tag.
pub fn is_tag(name: &str) -> bool {
    name.chars().all(is_tag_character) && !name.bytes().all(|byte| byte.is_ascii_digit())
}

fn block_id(text: &str, caret: usize, note: &Note) -> Option<BlockId> {
    let id = text[caret + 1..]
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
        .next()?;
    let after = text[caret + 1 + id.len()..].trim_start_matches([' ', '\t']);
    let stands_apart = text[..caret].ends_with(|c: char| c.is_whitespace() || c == ']');
    if id.is_empty() || !stands_apart || !(after.is_empty() || after.starts_with(['\n', '\r'])) {
        return None;
    }
    let index = note
        .blocks
        .partition_point(|block| block.range.end <= caret);
    let mut range = note.blocks.get(index)?.range.clone();
    if range.start == caret {
        // On a line of its own it names the whole list, table or quote above.
        let mut above = note.blocks[..index]
            .iter()
            .rev()
            .take_while(|block| block.kind != BlockKind::Heading);
        range.start = above.next().map_or(caret, |block| block.range.start);
        for block in above {
            if text[block.range.end..range.start].matches('\n').count() > 1
                || text[block.range.clone()].starts_with('^')
            {
                break;
            }
            range.start = block.range.start;
        }
    }
    Some(BlockId {
        id: id.to_owned(),
        range,
    })
}

/// The inline fields in `text[within]` that do not start in a `skipped` span.
pub(super) fn fields(text: &str, within: Range<usize>, skipped: &Spans) -> Vec<Field> {
    let mut found = Vec::new();
    if memchr::memmem::find(text[within.clone()].as_bytes(), b"::").is_some() {
        for (_, line) in lines(text, within) {
            fields_in_line(text, line, skipped, &mut found);
        }
    }
    found
}

fn fields_in_line(text: &str, line: &str, skipped: &Spans, found: &mut Vec<Field>) {
    let start = range_in(text, line).start;
    let mut done = 0;
    for (nth, (at, _)) in line.match_indices("::").enumerate() {
        if at < done || skipped.contains(start + at) {
            continue;
        }
        let rest = &line[at + 2..];
        let mut nearby = (done.max(at.saturating_sub(LONGEST_KEY))..at).rev();
        let opener = nearby.find(|&before| matches!(line.as_bytes()[before], b'[' | b'('));
        if let Some((opener, key)) =
            opener.and_then(|opener| Some((opener, key(&line[opener + 1..at])?)))
        {
            let Some(close) = closing(rest, line.as_bytes()[opener]) else {
                return;
            };
            done = at + 2 + close + 1;
            found.push(field(key, &rest[..close], start + opener..start + done));
        } else if nth == 0
            && (rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || c == '['))
        {
            let name = line[..at]
                .trim_start_matches([' ', '\t', '>', '-', '+'])
                .trim_start_matches("* ");
            if let Some(key) = key(name) {
                return found.push(field(
                    key,
                    rest,
                    range_in(text, name).start..start + line.trim_end().len(),
                ));
            }
        }
    }
}

fn field(key: String, value: &str, range: Range<usize>) -> Field {
    Field {
        key,
        value: value.trim().to_owned(),
        range,
    }
}

/// A field's name as Dataview spells it: `**Due Date**` is `due-date`.
fn key(written: &str) -> Option<String> {
    let name = written.trim().trim_matches(['*', '_', '~', '=']);
    let plain = name.chars().all(|c| c == ' ' || is_tag_character(c));
    (plain && (1..=LONGEST_KEY).contains(&name.len())).then(|| fold(name).replace(' ', "-"))
}

/// Where the bracket closes that was opened before `rest`.
fn closing(rest: &str, open: u8) -> Option<usize> {
    let close = if open == b'[' { b']' } else { b')' };
    let mut depth = 1;
    rest.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    })
}
