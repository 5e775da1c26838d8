//! Writing links, and rewriting them in the style that they were written in.

use std::ops::Range;

use super::text::splice;
use crate::canvas::references;
use crate::path::{file_name, fold, has_extension, join, nfc, parent};
use crate::resolve::anchor;
use crate::{Link, LinkPath, LinkStyle, LinkSyntax, Resolver, parse_note};

/// What to change in a link.
pub(super) enum Change {
    Target(String),
    /// The heading at this place among the fragment's parts.
    Heading(usize, String),
}

/// Rewrites the links in a note or canvas. A canvas card is presented as a wikilink from the root.
pub(super) fn relink(
    path: &str,
    text: &str,
    change: &mut dyn FnMut(&Link) -> Option<Change>,
) -> String {
    if !has_extension(path, "canvas") {
        let links = parse_note(text).links;
        return splice(
            text,
            links
                .iter()
                .filter_map(|link| respell(text, link, change(link)?))
                .collect(),
        );
    }
    let all = references(text);
    let changes = all.iter().enumerate().filter_map(|(index, reference)| {
        let value = &reference.value;
        let new = match reference.key {
            "text" => relink("card.md", value, change),
            "url" => return None,
            "subpath" => {
                let mut nearby = all[index.saturating_sub(3)..].iter().take(7);
                let file =
                    nearby.find(|other| other.node == reference.node && other.key == "file")?;
                let link = card(&file.value, value.strip_prefix('#'));
                let Change::Heading(part, new) = change(&link)? else {
                    return None;
                };
                splice(value, vec![(fragment_part(value, part)?, new)])
            }
            _ => match change(&card(value, None))? {
                Change::Target(target) => target.trim_start_matches('/').to_owned(),
                Change::Heading(..) => return None,
            },
        };
        (new != *value).then(|| {
            (
                reference.range.clone(),
                serde_json::Value::from(new).to_string(),
            )
        })
    });
    splice(text, changes.collect())
}

fn card(file: &str, fragment: Option<&str>) -> Link {
    Link {
        target: format!("/{}", nfc(file)),
        fragment: fragment.map(str::to_owned),
        label: None,
        embed: true,
        relation: None,
        range: 0..0,
        destination: 0..0,
        syntax: LinkSyntax::Wiki,
        quote: None,
    }
}

fn respell(text: &str, link: &Link, change: Change) -> Option<(Range<usize>, String)> {
    let written = &text[link.destination.clone()];
    let (range, new) = match change {
        Change::Target(new) => (0..written.split('#').next()?.trim_end().len(), new),
        Change::Heading(part, new) => (fragment_part(written, part)?, new),
    };
    let start = link.destination.start;
    Some((
        start + range.start..start + range.end,
        escape(&new, link.syntax, link.quote),
    ))
}

/// Where the `nth` heading stands in `Note#First#Second`.
fn fragment_part(written: &str, nth: usize) -> Option<Range<usize>> {
    let part = written
        .split('#')
        .skip(1)
        .filter(|part| !part.trim().is_empty())
        .nth(nth)?;
    Some(crate::parse::range_in(written, part))
}

fn escape(text: &str, syntax: LinkSyntax, quote: Option<char>) -> String {
    let encoded = match (syntax, quote) {
        (LinkSyntax::Wiki, Some('\'')) => return text.replace('\'', "''"),
        (LinkSyntax::Wiki, Some(_)) => return text.replace('"', "\\\""),
        (LinkSyntax::Wiki, None) => "",
        (LinkSyntax::Angled, None) => "%<>",
        (LinkSyntax::Markdown, None) => "%<> ()",
        (_, Some(_)) => "%<> ()'\"",
    };
    text.chars()
        .map(|c| {
            if encoded.contains(c) {
                format!("%{:02X}", c as u8)
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// `path` as seen from the folder of `source`.
fn relative(path: &str, source: &str) -> String {
    let (mut folder, mut up) = (parent(source), String::new());
    loop {
        match crate::path::beneath(path, folder) {
            Some(rest) => return up + rest,
            None => (folder, up) = (parent(folder), up + "../"),
        }
    }
}

/// Whether a Markdown link also leads to `path` outside Obsidian, where every link is relative.
pub(super) fn is_portable(target: &str, syntax: LinkSyntax, source: &str, path: &str) -> bool {
    syntax != LinkSyntax::Wiki && fold(&anchor(join(".", target), parent(source))) == fold(path)
}

/// A target that leads from `source` to `path`: in the wanted form if that does, else from the root.
fn spell(
    resolver: &Resolver,
    path: &str,
    source: &str,
    wanted: String,
    extension: bool,
) -> Option<String> {
    let forms = [wanted, path.to_owned(), format!("/{path}")];
    let short = forms
        .iter()
        .filter(|_| !extension && has_extension(path, "md"))
        .map(|form| &form[..form.len() - 3]);
    let mut forms = short
        .chain(forms.iter().map(String::as_str))
        .filter(|form| !form.contains(['#', '|']) && !form.contains("]]"));
    forms
        .find(|form| resolver.resolve(form, source) == Some(path))
        .map(str::to_owned)
}

/// The new target for `link`, which must now lead from `source` to `path`.
pub(super) fn retarget(
    resolver: &Resolver,
    link: &Link,
    was_portable: bool,
    source: &str,
    path: &str,
) -> Option<String> {
    let (old, relative) = (&link.target, relative(path, source));
    let is_dotted = old.starts_with("./") || old.starts_with("../");
    let shadowed = resolver.resolve(&relative, source) != Some(path);
    let wanted = if was_portable && !old.starts_with("./") && !shadowed {
        relative
    } else if was_portable || is_dotted {
        if relative.starts_with("../") {
            relative
        } else {
            format!("./{relative}")
        }
    } else if old.starts_with('/') {
        format!("/{path}")
    } else {
        if old.contains('/') {
            path
        } else {
            file_name(path)
        }
        .to_owned()
    };
    spell(resolver, path, source, wanted, has_extension(old, "md"))
}

/// A new link from `source` to `path`, in the vault's style, shown as `label` if one is given.
pub(super) fn write(
    resolver: &Resolver,
    style: LinkStyle,
    source: &str,
    path: &str,
    label: Option<&str>,
) -> Option<String> {
    let wanted = match style.path {
        LinkPath::Shortest if resolver.named(file_name(path)).count() == 1 => {
            file_name(path).to_owned()
        }
        LinkPath::Relative => relative(path, source),
        _ => path.to_owned(),
    };
    let target = spell(resolver, path, source, wanted, style.markdown)?;
    Some(match label {
        _ if style.markdown => {
            let label = label.unwrap_or(crate::path::stem(path));
            format!(
                "[{label}]({})",
                escape(&target, LinkSyntax::Markdown, Some('"'))
            )
        }
        Some(label) if label != target => format!("[[{target}|{label}]]"),
        _ => format!("[[{target}]]"),
    })
}
