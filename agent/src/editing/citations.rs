//! Turns ids such as `[S1]`, which mean nothing outside a conversation, into links.

use notegraph_query::evidence::Source;
use notegraph_vault::path::{is_note, stem};
use notegraph_vault::{Resolved, Vault, parse_note};
use regex::Captures;

use crate::check::{CITATION, cited_ids};

/// Characters that end or divide a wiki link.
const NOT_IN_A_LINK: [char; 5] = ['#', '|', '^', '[', ']'];

/// `text`, bound for the note `from`, with a link in place of each citation of `sources`. Code, and a
/// citation of anything else, stay as they are.
pub(crate) fn link_citations(vault: &Vault, from: &str, text: &str, sources: &[Source]) -> String {
    let fences = parse_note(text).fences;
    let linked = CITATION.replace_all(text, |found: &Captures| {
        let at = found.get(0).map_or(0, |whole| whole.start());
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        let is_code = line.matches('`').count() % 2 == 1
            || fences.iter().any(|fence| fence.range.contains(&at));
        let links: Option<Vec<String>> = cited_ids(&found[0])
            .iter()
            .map(|id| sources.iter().find(|source| source.id == *id))
            .map(|source| source.map(|source| link_to_source(vault, from, source)))
            .collect();
        match links.filter(|links| !links.is_empty() && !is_code) {
            Some(mut links) => {
                links.dedup();
                format!("({})", links.join(", "))
            }
            None => found[0].to_owned(),
        }
    });
    linked.into_owned()
}

fn link_to_source(vault: &Vault, from: &str, source: &Source) -> String {
    match &source.path {
        path if !source.is_outside() => link_to(vault, from, path, source.heading.as_deref()),
        path if path.starts_with("http") => {
            let title = if source.title.is_empty() {
                path
            } else {
                &source.title
            };
            format!(
                "[{}](<{path}>)",
                title.replace(['[', ']', '<', '`', '\\'], " ")
            )
        }
        _ => format!("notegraph's manual: {}", source.title),
    }
}

/// A link from the note `from` that leads to `path`, and to `heading` if a link can name that.
pub(crate) fn link_to(vault: &Vault, from: &str, path: &str, heading: Option<&str>) -> String {
    if path.contains(NOT_IN_A_LINK) {
        let escaped = path
            .replace('%', "%25")
            .replace('#', "%23")
            .replace(' ', "%20");
        let escaped = escaped
            .replace('|', "%7C")
            .replace('(', "%28")
            .replace(')', "%29");
        return format!("[{}](/{escaped})", stem(path).replace(NOT_IN_A_LINK, " "));
    }
    let bare = if is_note(path) {
        path.strip_suffix(".md").unwrap_or(path)
    } else {
        path
    };
    let leads_there = |name: &&str| matches!(vault.resolve(name, from), Resolved::Visible(found) if found == path);
    let name = Some(stem(path)).filter(leads_there).unwrap_or(bare);
    let page = heading.and_then(|heading| heading.strip_prefix("Page ")?.split(' ').next());
    if let Some(page) = page.filter(|_| notegraph_vault::path::has_extension(path, "pdf")) {
        return format!("[[{name}#page={page}]]");
    }
    let exists = |heading: &&str| {
        *heading != stem(path)
            && !heading.contains(NOT_IN_A_LINK)
            && vault
                .read(path)
                .is_ok_and(|file| parse_note(&file.text).find_heading(heading).is_some())
    };
    heading.filter(exists).map_or_else(
        || format!("[[{name}]]"),
        |heading| format!("[[{name}#{heading}]]"),
    )
}
