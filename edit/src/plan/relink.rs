//! Writing links, and rewriting them in the style that they were written in.

use std::ops::Range;

use notegraph_vault::parse::html::path_part;
use notegraph_vault::parse::note::Quoting;
use notegraph_vault::parse::references::references;
use notegraph_vault::path::{file_name, fold, has_extension, is_note, join, nfc, parent};
use notegraph_vault::{Link, LinkPath, LinkStyle, LinkSyntax, anchor, canvas, line_of, parse_note};

use super::overlay::Overlay;
use super::text::splice;
use super::{Warning, yaml};

/// The most lines of one file that a warning lists.
const LISTED_LINES: usize = 10;

/// What to change in a link.
pub(super) enum Change {
    Target(String),
    /// The heading at this place among the fragment's parts.
    Heading(usize, String),
    /// Both the target and all that follows its `#`.
    Destination {
        target: String,
        fragment: Option<String>,
    },
}

/// A file's text with its links changed.
pub(super) struct Relinked {
    pub text: String,
    /// The line and target of the first references that needed a change, but may not mean a file.
    unsure: Vec<(usize, String)>,
}

impl Relinked {
    /// Tells of the references that were left for the person to judge.
    pub fn warning(&self, path: &str, hidden: bool) -> Option<Warning> {
        let (_, name) = self.unsure.first()?;
        let mut lines: Vec<_> = self
            .unsure
            .iter()
            .map(|(line, _)| line.to_string())
            .collect();
        lines.dedup();
        let lines = lines.join(", ");
        let text = format!("`{path}`, line {lines}, mentions `{name}` and was not changed");
        Some(Warning { text, hidden })
    }
}

/// Whether a file is of a kind that holds links.
pub(super) fn has_links(path: &str) -> bool {
    is_note(path) || has_extension(path, "canvas")
}

/// The links and references that [`relink`] can change in a note or canvas.
pub(super) fn links_in(path: &str, text: &str) -> Vec<Link> {
    if !has_extension(path, "canvas") {
        return links_in_note(text).0;
    }
    let links = canvas::references(text)
        .into_iter()
        .flat_map(|reference| match reference.key {
            "text" => links_in_note(&reference.value).0,
            "subpath" | "url" => Vec::new(),
            _ => vec![card(&reference.value, None)],
        });
    links.collect()
}

/// A note's links and certain references, and then its doubtful references.
fn links_in_note(text: &str) -> (Vec<Link>, Vec<Link>) {
    let note = parse_note(text);
    let references = references(text, &note);
    let mut links = note.links;
    links.extend(references.certain);
    (links, references.doubtful)
}

/// Rewrites the links in a note or canvas. A canvas card is presented as a wikilink from the root.
pub(super) fn relink(
    path: &str,
    text: &str,
    change: &mut dyn FnMut(&Link) -> Option<Change>,
) -> Relinked {
    if has_extension(path, "canvas") {
        relink_canvas(text, change)
    } else {
        relink_note(text, change)
    }
}

fn relink_note(text: &str, change: &mut dyn FnMut(&Link) -> Option<Change>) -> Relinked {
    let (links, doubtful) = links_in_note(text);
    let changes = links
        .iter()
        .filter_map(|link| respell(text, link, change(link)?))
        .collect();
    let unsure = doubtful
        .into_iter()
        .filter(|link| change(link).is_some())
        .take(LISTED_LINES)
        .map(|link| (line_of(text, link.range.start), link.target))
        .collect();
    Relinked {
        text: splice(text, changes),
        unsure,
    }
}

fn relink_canvas(text: &str, change: &mut dyn FnMut(&Link) -> Option<Change>) -> Relinked {
    let all = canvas::references(text);
    let mut unsure = Vec::new();
    let changes = all.iter().enumerate().filter_map(|(index, reference)| {
        let value = &reference.value;
        let beside = |key: &str| {
            let mut nearby = all[index.saturating_sub(3)..].iter().take(7);
            let found = nearby.find(|other| other.node == reference.node && other.key == key);
            found.map(|other| other.value.as_str())
        };
        let new = match reference.key {
            "text" => {
                let card = relink_note(value, change);
                if let Some((_, target)) = card.unsure.into_iter().next()
                    && unsure.len() < LISTED_LINES
                {
                    unsure.push((line_of(text, reference.range.start), target));
                }
                card.text
            }
            "url" => return None,
            "subpath" => match change(&card(beside("file")?, value.strip_prefix('#')))? {
                Change::Heading(part, new) => {
                    splice(value, vec![(fragment_part(value, part)?, new)])
                }
                Change::Destination { fragment, .. } => with_fragment(String::new(), fragment),
                Change::Target(_) => return None,
            },
            _ => match change(&card(
                value,
                beside("subpath").and_then(|it| it.strip_prefix('#')),
            ))? {
                Change::Target(target) | Change::Destination { target, .. } => {
                    target.trim_start_matches('/').to_owned()
                }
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
    let text = splice(text, changes.collect());
    Relinked { text, unsure }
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
        quoting: Quoting::Verbatim,
    }
}

/// The range of `text` to replace for a change in a link, and what to put there.
fn respell(text: &str, link: &Link, change: Change) -> Option<(Range<usize>, String)> {
    let written = &text[link.destination.clone()];
    let (part, new) = match change {
        Change::Target(new) | Change::Destination { target: new, .. }
            if link.syntax == LinkSyntax::Html =>
        {
            (0..path_part(written).len(), new)
        }
        Change::Target(new) => (0..written.split('#').next()?.trim_end().len(), new),
        Change::Heading(part, new) => (fragment_part(written, part)?, new),
        Change::Destination { target, fragment } => {
            (0..written.len(), with_fragment(target, fragment))
        }
    };
    let start = link.destination.start;
    let part = start + part.start..start + part.end;
    let new = escape(&new, link.syntax, link.quoting);
    if link.quoting != Quoting::Unquoted {
        return Some((part, new));
    }

    let before = &text[link.range.start..part.start];
    let after = &text[part.end..link.range.end];
    let whole = [before, &new, after].concat();
    // To YAML an unquoted wikilink is a list in a list, and the name is the value in it.
    let value = whole
        .split_once("[[")
        .and_then(|(_, inner)| inner.strip_suffix("]]"))
        .unwrap_or(&whole);
    if yaml::is_plain(value, true) {
        Some((part, new))
    } else {
        Some((link.range.clone(), yaml::quote(&whole)))
    }
}

fn with_fragment(target: String, fragment: Option<String>) -> String {
    match fragment {
        Some(fragment) => format!("{target}#{fragment}"),
        None => target,
    }
}

/// Where the `nth` heading stands in `Note#First#Second`.
fn fragment_part(written: &str, nth: usize) -> Option<Range<usize>> {
    let part = written
        .split('#')
        .skip(1)
        .filter(|part| !part.trim().is_empty())
        .nth(nth)?;
    Some(notegraph_vault::parse::range_in(written, part))
}

fn escape(text: &str, syntax: LinkSyntax, quoting: Quoting) -> String {
    match (syntax, quoting) {
        (LinkSyntax::Wiki | LinkSyntax::Path, _) => yaml::escape(text, quoting),
        (LinkSyntax::Html, _) => percent_encode(text, "%<> ()'\",?`").replace('&', "&amp;"),
        (LinkSyntax::Angled, Quoting::Verbatim) => percent_encode(text, "%<>"),
        (LinkSyntax::Markdown, Quoting::Verbatim) => percent_encode(text, "%<> ()"),
        (LinkSyntax::Angled | LinkSyntax::Markdown, _) => percent_encode(text, "%<> ()'\""),
    }
}

/// `text` with each of the `encoded` ASCII characters as a `%` escape.
fn percent_encode(text: &str, encoded: &str) -> String {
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
        match notegraph_vault::path::beneath(path, folder) {
            Some(rest) => return up + rest,
            None => (folder, up) = (parent(folder), up + "../"),
        }
    }
}

/// Whether a link in Markdown or HTML also leads to `path` outside Obsidian, where all are relative.
pub(super) fn is_portable(link: &Link, source: &str, path: &str) -> bool {
    !matches!(link.syntax, LinkSyntax::Wiki | LinkSyntax::Path)
        && fold(&anchor(join(".", &link.target), parent(source))) == fold(path)
}

/// A target that leads to `path`: in the wanted form if that does, else from the root.
fn spell(
    path: &str,
    wanted: String,
    extension: bool,
    leads_there: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let forms = [wanted, path.to_owned(), format!("/{path}")];
    let short = forms
        .iter()
        .filter(|_| !extension && has_extension(path, "md"))
        .map(|form| &form[..form.len() - 3]);
    let mut forms = short
        .chain(forms.iter().map(String::as_str))
        .filter(|form| !form.contains(['#', '|']) && !form.contains("]]"));
    forms.find(|form| leads_there(form)).map(str::to_owned)
}

/// The new target for `link`, which must now lead from `source` to `path`.
pub(super) fn retarget(
    link: &Link,
    was_portable: bool,
    source: &str,
    path: &str,
    leads_there: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let (old, relative) = (&link.target, relative(path, source));
    let is_dotted = old.starts_with("./") || old.starts_with("../");
    let shadowed = !leads_there(&relative);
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
    let extension = has_extension(old, "md") || link.syntax == LinkSyntax::Path;
    spell(path, wanted, extension, leads_there)
}

/// A new link from `source` to `path`, in the vault's style, shown as `label` if one is given.
pub(super) fn write(
    resolver: &Overlay,
    style: LinkStyle,
    source: &str,
    path: &str,
    label: Option<&str>,
) -> Option<String> {
    let wanted = match style.path {
        LinkPath::Shortest if resolver.named(file_name(path)).len() == 1 => {
            file_name(path).to_owned()
        }
        LinkPath::Relative => relative(path, source),
        _ => path.to_owned(),
    };
    let leads_there = |target: &str| resolver.resolve(target, source) == Some(path);
    let target = spell(path, wanted, style.markdown, &leads_there)?;
    Some(match label {
        _ if style.markdown => {
            let label = label.unwrap_or(notegraph_vault::path::stem(path));
            format!(
                "[{label}]({})",
                escape(&target, LinkSyntax::Markdown, Quoting::Double)
            )
        }
        Some(label) if label != target => format!("[[{target}|{label}]]"),
        _ => format!("[[{target}]]"),
    })
}
