//! The block of properties at the top of a note.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{lines, links, yaml};
use crate::limits::FRONTMATTER_BYTES;
use crate::parse::note::Note;
use crate::path::fold;

/// Where the frontmatter lies.
pub struct Frontmatter {
    /// The lines between the two `---`.
    pub yaml: Range<usize>,
    /// Just after the closing line.
    pub body_start: usize,
}

/// One top-level property as lines of text.
pub struct Entry<'a> {
    /// Its name as written.
    pub key: &'a str,
    /// Just after the colon.
    pub value_start: usize,
    /// Its lines with their ends, without the blank lines and comments that follow.
    pub range: Range<usize>,
}

/// Finds the frontmatter, if `text` has some.
pub fn split(text: &str) -> Option<Frontmatter> {
    let mut lines = lines(text, 0..text.len());
    let (_, first) = lines
        .next()
        .filter(|(_, line)| line.trim_start_matches('\u{feff}').trim_end() == "---")?;
    let (end, last) = lines.find(|(_, line)| line.trim_end() == "---")?;
    Some(Frontmatter {
        yaml: first.len()..end,
        body_start: end + last.len(),
    })
}

/// Finds the properties by their layout alone, so that it works in broken YAML too.
pub fn entries(text: &str, yaml: Range<usize>) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut margin = None;
    for (at, line) in lines(text, yaml) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() || (content.starts_with('#') && indent <= margin.unwrap_or(indent)) {
            continue;
        }
        match key_of(content).filter(|_| indent <= *margin.get_or_insert(indent)) {
            Some((key, colon)) => {
                entries.push(Entry {
                    key,
                    value_start: at + indent + colon + 1,
                    range: at..at + line.len(),
                });
            }
            None => entries
                .last_mut()
                .into_iter()
                .for_each(|entry| entry.range.end = at + line.len()),
        }
    }
    entries
}

/// The key that a line starts with, and where its colon is.
fn key_of(line: &str) -> Option<(&str, usize)> {
    if line.starts_with("- ") || line.starts_with(['[', '{']) {
        return None;
    }
    let quote = line.chars().next().filter(|c| matches!(c, '"' | '\''));
    let from = quote.map_or(Some(0), |quote| Some(line[1..].find(quote)? + 2))?;
    let ends_key = |at: &usize| {
        line[at + 1..]
            .chars()
            .next()
            .is_none_or(char::is_whitespace)
    };
    let colon = line[from..]
        .match_indices(':')
        .map(|(at, _)| from + at)
        .find(ends_key)?;
    Some((
        if quote.is_some() {
            &line[1..from - 1]
        } else {
            line[..colon].trim_end()
        },
        colon,
    ))
}

pub(super) fn read(text: &str, note: &mut Note) {
    let Some(Frontmatter { yaml, body_start }) = split(text) else {
        note.body_start = text.len() - text.trim_start_matches('\u{feff}').len();
        return;
    };
    note.body_start = body_start;
    let entries = entries(text, yaml.clone());
    match yaml::properties(&text[yaml.clone()]) {
        Ok(properties) => note.properties = properties,
        // Prose between two rules is no frontmatter, and must stay searchable.
        Err(_) if entries.is_empty() => note.body_start = 0,
        Err(cause) => {
            let within_limit = entries
                .iter()
                .take_while(|entry| entry.range.end <= FRONTMATTER_BYTES);
            note.properties = within_limit
                .flat_map(|entry| recover(text, entry))
                .collect();
            note.diagnostics
                .push(format!("the properties are not valid YAML: {cause}"));
            note.properties_error = Some(cause);
        }
    }
    // A key of any length would be copied to each of its links.
    for entry in entries.iter().filter(|entry| entry.key.len() <= 1024) {
        for mut link in links::in_property(text, entry.value_start..entry.range.end) {
            link.relation = Some(fold(entry.key));
            note.links.push(link);
        }
    }
    if !note.links.is_empty() {
        let scalars = super::scalars::scalars(text, yaml);
        for link in &mut note.links {
            links::unescape(link, &scalars);
        }
    }
}

/// Reads one entry of broken frontmatter: as YAML if it is valid alone, else as the text typed.
fn recover(text: &str, entry: &Entry) -> Map<String, Value> {
    yaml::properties(&text[entry.range.clone()]).unwrap_or_else(|_| {
        let typed = text[entry.value_start..entry.range.end].trim();
        let bare = |item: &str| Value::from(item.trim().trim_matches(['"', '\'']));
        let value = if typed.starts_with("- ") {
            typed
                .lines()
                .filter_map(|line| line.trim_start().strip_prefix("- "))
                .map(bare)
                .collect()
        } else if typed.starts_with('[')
            && !typed.starts_with("[[")
            && !entry.key.eq_ignore_ascii_case("title")
        {
            typed
                .trim_matches(['[', ']'])
                .split(',')
                .map(bare)
                .collect()
        } else {
            bare(typed.lines().next().unwrap_or_default())
        };
        Map::from_iter([(entry.key.to_owned(), value)])
    })
}
