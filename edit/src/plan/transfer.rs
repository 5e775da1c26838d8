//! What merging and extracting share: text passes from one note to another, and links follow it.

use std::ops::Range;

use notegraph_vault::editing::{key_print, off_limits};
use notegraph_vault::parse::fragments::Fragments;
use notegraph_vault::parse::{OPTIONS, without_lone_cr};
use notegraph_vault::path::fold;
use notegraph_vault::{Error, Link, Note, Result};
use pulldown_cmark::{Event, Parser, Tag};

use super::moving::heading_in_link;
use super::relink::{Change, is_portable, relink, retarget};
use super::repair::{Verdict, unlinkable};
use super::text::Text;
use super::{Draft, Edit, Op, Rewrite};

/// Where a link is to lead.
pub(super) struct Destination<'a> {
    pub path: &'a str,
    pub fragment: Option<String>,
    /// False if no link can name the heading that it led to, and this is only the nearest above.
    pub is_exact: bool,
}

/// Gives the new destination of a link to the note that loses text, given the note that the link will
/// stand in. `None` keeps it.
pub(super) type Follow<'a> = &'a (dyn Fn(&Link, &str) -> Option<Destination<'a>> + Sync);

/// Text on its way out of the note at `from`.
pub(super) struct Transfer<'a> {
    pub from: &'a str,
    pub follow: Follow<'a>,
}

impl Draft<'_> {
    /// `text`, which stands in the note at `source`, with the links that it needs in the note at `host`.
    pub(super) fn relinked(
        &mut self,
        text: &str,
        source: &str,
        host: &str,
        transfer: &Transfer,
    ) -> Result<String> {
        let mut refusal = None;
        let relinked = relink(source, text, &mut |link| {
            let change = self.redirect(link, source, host, transfer);
            change.unwrap_or_else(|error| {
                refusal = Some(error);
                None
            })
        });
        self.warn(relinked.warning(host, false));
        refusal.map_or(Ok(relinked.text), Err)
    }

    /// Writes `file`, which was read as `before`, and repairs the links in all notes but it and the
    /// two that the text passes between. They are one edit, so that neither is approved without the other.
    pub(super) fn write_and_redirect(
        &mut self,
        file: &Text,
        before: Vec<u8>,
        other: &str,
        transfer: &Transfer,
    ) -> Result<()> {
        let mut sources = self.with_keys(&[key_print(transfer.from)].into());
        sources.remove(&file.path);
        sources.remove(other);
        let repairs = self.repair(&sources, &|draft, source, link| {
            let change = draft.redirect(link, source, source, transfer)?;
            Ok(change.map_or(Verdict::Keep, Verdict::Change))
        })?;
        self.push(Edit {
            op: Op::Write(Rewrite::new(&file.path, Some(before), Some(file.bytes()))?),
            repairs: repairs.rewrites,
        })
    }

    /// The change that a link in `source` needs, when it will stand in `host`.
    fn redirect(
        &self,
        link: &Link,
        source: &str,
        host: &str,
        transfer: &Transfer,
    ) -> Result<Option<Change>> {
        let Some(old_file) = self.resolver.resolve(&link.target, source) else {
            return Ok(None);
        };
        let followed = (old_file == transfer.from).then(|| (transfer.follow)(link, host));
        let Destination {
            path,
            fragment,
            is_exact,
        } = followed.flatten().unwrap_or_else(|| Destination {
            path: old_file,
            fragment: link.fragment.clone(),
            is_exact: true,
        });
        // A refusal would tell of a hidden note's link.
        if !is_exact && !self.nodes[source].hidden {
            let heading = link.fragment.as_deref().unwrap_or_default();
            return Err(Error::BadEdit {
                path: old_file.to_owned(),
                cause: format!(
                    "`{source}` links to its top heading `{heading}`, which both notes have; rename that first"
                ),
            });
        }
        let leads_there = |target: &str| self.resolver.resolve(target, host) == Some(path);
        let was_portable = !link.target.is_empty() && is_portable(link, source, old_file);
        let target =
            if leads_there(&link.target) && (!was_portable || is_portable(link, host, path)) {
                link.target.clone()
            } else if self.is_for_run() && self.nodes[path].hidden {
                // The new link would write a hidden file's path where the tool can read it.
                return Err(off_limits(host));
            } else {
                retarget(link, was_portable, host, path, &leads_there)
                    .ok_or_else(|| unlinkable(path))?
            };
        Ok(if fragment != link.fragment {
            Some(Change::Destination { target, fragment })
        } else {
            (target != link.target).then_some(Change::Target(target))
        })
    }
}

/// A fragment that names the heading at `index` of `note`, and is `written` if that does.
pub(super) fn heading_fragment(
    note: &Note,
    fragments: &Fragments,
    index: usize,
    written: &str,
) -> Option<String> {
    let name = |index: usize| heading_in_link(&note.headings[index].text);
    let mut candidates = vec![written.to_owned(), name(index)];
    let mut level = note.headings[index].level;
    let mut trail = name(index);
    for outer in (0..index).rev() {
        if note.headings[outer].level < level {
            level = note.headings[outer].level;
            trail = format!("{}#{trail}", name(outer));
            candidates.extend([format!("{}#{}", name(outer), name(index)), trail.clone()]);
        }
    }
    let names_it = |fragment: &String| fragments.heading(fragment) == Some(index);
    candidates.into_iter().find(names_it)
}

/// A footnote, or the address of a link that is written `[text][label]`.
pub(super) struct Definition {
    /// `[^1]` or `[label]`, as it is defined.
    pub marker: String,
    pub range: Range<usize>,
}

impl Definition {
    /// Those in `text`, in order.
    pub fn all_in(text: &str) -> Vec<Self> {
        let text = without_lone_cr(text);
        let events = Parser::new_ext(&text, OPTIONS).into_offset_iter();
        let addresses = events.reference_definitions().iter();
        let mut found: Vec<_> = addresses
            .map(|(label, address)| (format!("[{label}]"), address.span.clone()))
            .collect();
        found.extend(events.filter_map(|(event, range)| match event {
            Event::Start(Tag::FootnoteDefinition(label)) => Some((format!("[^{label}]"), range)),
            _ => None,
        }));
        found.sort_by_key(|(_, range)| range.start);
        let definition = |(marker, range): (String, Range<usize>)| Self {
            marker,
            range: range.start..range.start + text[range].trim_end().len(),
        };
        found.into_iter().map(definition).collect()
    }

    pub fn is_footnote(&self) -> bool {
        self.marker.starts_with("[^")
    }

    /// Whether a text, given folded, has its marker.
    pub fn is_used_in(&self, folded: &str) -> bool {
        folded.contains(&fold(&self.marker))
    }
}
