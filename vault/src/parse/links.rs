//! Wikilinks, and the destinations of Markdown links.

use std::ops::Range;

use memchr::memmem;

use super::scalars::Scalar;
use super::{Spans, lines, range_in};
use crate::parse::note::{Link, LinkSyntax, Quoting};
use crate::path::nfc;

/// The characters that JavaScript's `decodeURI`, which Obsidian uses for links, leaves encoded.
const URI_RESERVED: &[u8] = b";/?:@&=+$,#";

/// The wikilinks in `text[within]` that do not start in a `literal` span.
pub fn wikilinks(text: &str, within: Range<usize>, literal: &Spans) -> Vec<Link> {
    let bytes = &text.as_bytes()[..within.end];
    let mut links = Vec::new();
    let mut open = None;
    let opener = memmem::Finder::new("[[");
    let mut at = within.start;
    while at < bytes.len() {
        let next = match open {
            None => opener.find(&bytes[at..]),
            Some(_) => memchr::memchr3(b'[', b']', b'\n', &bytes[at..]),
        };
        let Some(next) = next else { break };
        at += next;
        match (&bytes[at..], open) {
            ([b'[', b'[', ..], _) => {
                open = Some(at).filter(|&at| !literal.contains(at) && !text[..at].ends_with('\\'));
            }
            ([b']', b']', ..], Some(start)) => {
                links.extend(wikilink(text, start..at + 2));
                open = None;
            }
            ([b'\n', ..], _) => open = None,
            _ => {}
        }
        at += 1;
    }
    links
}

fn wikilink(text: &str, range: Range<usize>) -> Option<Link> {
    let inner = &text[range.start + 2..range.end - 2];
    let (destination, label) = inner.split_once('|').unwrap_or((inner, ""));
    // In a table the bar is escaped.
    let destination = destination.trim();
    let destination = destination.strip_suffix('\\').unwrap_or(destination);
    let start = range.start - usize::from(text[..range.start].ends_with('!'));
    link(
        text,
        start..range.end,
        range_in(text, destination),
        destination,
        label,
        LinkSyntax::Wiki,
    )
}

/// The link at `range` to `url`, whose destination is written from `from` on. `None` if external.
pub(super) fn markdown(
    text: &str,
    range: Range<usize>,
    from: Range<usize>,
    url: &str,
    label: &str,
) -> Option<Link> {
    if url.contains(':') || url.starts_with("//") {
        return None;
    }
    let written = text.get(from)?.trim_start();
    let (written, syntax) = match written.strip_prefix('<') {
        Some(inner) => (inner.split('>').next()?, LinkSyntax::Angled),
        None => (
            written.split_ascii_whitespace().next()?,
            LinkSyntax::Markdown,
        ),
    };
    link(
        text,
        range,
        range_in(text, written),
        &percent_decode(url, URI_RESERVED)?,
        label,
        syntax,
    )
}

pub(super) fn link(
    text: &str,
    range: Range<usize>,
    destination: Range<usize>,
    decoded: &str,
    label: &str,
    syntax: LinkSyntax,
) -> Option<Link> {
    let decoded = decoded.replace('\u{a0}', " ");
    let decoded = nfc(&decoded);
    let (target, fragment) = decoded.split_once('#').unwrap_or((&decoded, ""));
    let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let (target, fragment) = (target.trim().to_owned(), filled(fragment));
    (!target.is_empty() || fragment.is_some()).then(|| Link {
        target,
        fragment,
        label: filled(label),
        embed: text[range.start..].starts_with('!'),
        relation: None,
        range,
        destination,
        syntax,
        quoting: Quoting::Verbatim,
    })
}

/// Decodes the escapes in a URL, but for those of `kept` characters. `None` if one is malformed.
pub(super) fn percent_decode(url: &str, kept: &[u8]) -> Option<String> {
    let mut parts = url.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let byte = u8::from_str_radix(part.get(..2)?, 16).ok()?;
        if kept.contains(&byte) {
            bytes.push(b'%');
            bytes.extend(part.as_bytes());
        } else {
            bytes.push(byte);
            bytes.extend(&part.as_bytes()[2..]);
        }
    }
    String::from_utf8(bytes).ok()
}

/// The links in a property's value. Only a value or list item that is wholly a link counts.
pub(super) fn in_property(text: &str, value: Range<usize>) -> Vec<Link> {
    let mut found = Vec::new();
    for (at, line) in lines(text, value).filter(|(_, line)| !line.trim_start().starts_with('#')) {
        let mut links = wikilinks(text, at..at + line.len(), &Spans::default());
        if line.contains("](") {
            let quoted = line
                .split(['"', '\''])
                .filter(|part| part.ends_with(')') && !part.starts_with("[["));
            links.extend(quoted.filter_map(|part| quoted_markdown(text, part)));
        }
        for mut link in links {
            let before = text.get(at..link.range.start).unwrap_or_default();
            let after = &text[link.range.end..at + line.len()];
            let quote = ['"', '\'']
                .into_iter()
                .find(|&quote| before.ends_with(quote) && after.starts_with(quote));
            let before = before.trim_end();
            let after = after.trim_start();
            let stands_alone = (before.is_empty() || before.ends_with(['-', ',', '[', ':']))
                && (after.is_empty() || after.starts_with([',', ']', '}', '#']))
                && !link.target.contains(']');
            link.quoting = match quote {
                Some('"') => Quoting::Double,
                Some(_) => Quoting::Single,
                None if stands_alone => Quoting::Unquoted,
                None => continue,
            };
            found.push(link);
        }
    }
    found
}

/// Takes YAML's escapes out of a link in the properties.
///
/// The marks beside a link can mislead, as in a block of text, so the scalar that holds it decides.
pub(super) fn unescape(link: &mut Link, scalars: &[Scalar]) {
    let start = link.range.start;
    let next = scalars.partition_point(|scalar| scalar.range.end <= start);
    let holder = scalars
        .get(next)
        .filter(|scalar| scalar.range.start <= start);
    if let Some(holder) = holder.filter(|_| link.syntax == LinkSyntax::Wiki) {
        link.quoting = match holder.quoting {
            // A value that starts with the link is a list, so this link stands amid other text.
            Quoting::Unquoted => Quoting::Verbatim,
            quoting => quoting,
        };
    }
    let parts = [Some(&mut link.target), link.fragment.as_mut()];
    for part in parts.into_iter().flatten() {
        match link.quoting {
            Quoting::Single => *part = part.replace("''", "'"),
            Quoting::Double => *part = part.replace("\\\"", "\"").replace("\\\\", "\\"),
            Quoting::Verbatim | Quoting::Unquoted => {}
        }
    }
}

fn quoted_markdown(text: &str, value: &str) -> Option<Link> {
    let (label, written) = value
        .strip_prefix('[')?
        .strip_suffix(')')?
        .split_once("](")?;
    let url = written.trim_matches(['<', '>']);
    markdown(
        text,
        range_in(text, value),
        range_in(text, written),
        url,
        label,
    )
}
