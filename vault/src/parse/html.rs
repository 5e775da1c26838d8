//! The addresses of vault files in HTML.

use std::ops::Range;

use super::links::{link, percent_decode};
use super::range_in;
use crate::parse::note::{Link, LinkSyntax};

/// Attributes whose value is one address.
const ADDRESS_ATTRIBUTES: [&str; 6] = ["src", "href", "poster", "data", "data-src", "data-href"];

/// The character references that a file's name can call for. `&amp;` is last, so none is read twice.
const ENTITIES: [(&str, &str); 5] = [
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&#x27;", "'"),
    ("&amp;", "&"),
];

/// The addresses in `text[html]` that may lead to a file in the vault.
pub(super) fn addresses(text: &str, html: Range<usize>) -> Vec<Link> {
    let html = &text[html];
    let tags = html
        .split('<')
        .skip(1)
        .filter(|tag| tag.starts_with(|c: char| c.is_ascii_alphabetic()));
    let mut written = Vec::new();
    for (name, value) in tags.flat_map(attributes) {
        let name = name.to_ascii_lowercase();
        if ADDRESS_ATTRIBUTES.contains(&name.as_str()) {
            written.push(value.trim());
        } else if name == "srcset" {
            // Each candidate is an address and then a size.
            let candidates = value.split(',');
            written.extend(candidates.filter_map(|candidate| candidate.split_whitespace().next()));
        }
    }
    written.extend(html.split("url(").skip(1).filter_map(css_address));
    written
        .into_iter()
        .filter_map(|written| address(text, written))
        .collect()
}

/// The name and value of each attribute that has a value, up to the end of the tag.
fn attributes(mut tag: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (before, after) = tag.split_at(tag.find(['=', '>'])?);
        let name = before.split_whitespace().next_back()?;
        let after = after.strip_prefix('=')?.trim_start();
        let (value, rest) = quoted(after).unwrap_or_else(|| {
            let end = after.find(|c: char| c.is_whitespace() || c == '>');
            after.split_at(end.unwrap_or(after.len()))
        });
        tag = rest;
        Some((name, value))
    })
}

/// The quoted text that `text` starts with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    text[1..].split_once(quote)
}

/// The address that follows a style's `url(`.
fn css_address(rest: &str) -> Option<&str> {
    let rest = rest.trim_start();
    let (address, _) = quoted(rest).or_else(|| rest.split_once(')'))?;
    Some(address.trim_end())
}

/// An address without its query and fragment.
pub fn path_part(written: &str) -> &str {
    let end = written
        .match_indices(['?', '#'])
        .find(|(at, _)| !written[..*at].ends_with('&'));
    end.map_or(written, |(at, _)| &written[..at])
}

fn address(text: &str, written: &str) -> Option<Link> {
    let path = path_part(written);
    if path.is_empty() || path.contains(':') || path.starts_with("//") {
        return None;
    }
    let rest = &written[path.len()..];
    let fragment = if rest.starts_with('#') { rest } else { "" };
    let mut url = [path, fragment].concat();
    for (entity, character) in ENTITIES {
        url = url.replace(entity, character);
    }
    // A browser takes a `%` that starts no escape as it stands.
    let decoded = percent_decode(&url, b"").unwrap_or(url);
    let range = range_in(text, written);
    link(text, range.clone(), range, &decoded, "", LinkSyntax::Html)
}
