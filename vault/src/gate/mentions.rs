//! The attachments that a hidden note names, in any way: in HTML, code, a property or a sentence.
//!
//! A visible note makes an attachment visible only by a real link, but for hiding any mention counts.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::attachments::{LinkPrint, link_prints};
use super::record::{Kind, Record};
use super::walk;
use crate::file::{decode, read_regular};
use crate::path::{file_name, fold, has_extension};
use crate::{ContentHash, Resolver, limits};

/// How far before its extension a file's name and folders may start.
const MAX_PATH_BYTES: usize = 512;
/// What no mention of a file reaches across.
const STOPS: [char; 7] = ['\n', '\r', '"', '<', '>', '|', '`'];
/// What HTML writes in place of the characters that a file's name may have.
const ENTITIES: [(&str, &str); 4] = [
    ("&amp;", "&"),
    ("&#39;", "'"),
    ("&apos;", "'"),
    ("&nbsp;", " "),
];

/// What one version of a hidden note mentions.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mentions {
    /// A hash of the paths of all attachments at the time. When they change, the note is read again.
    among: u64,
    pub links: Vec<LinkPrint>,
}

/// Whether a file is hidden and has text that could name an attachment.
pub(crate) fn may_mention(path: &str, record: &Record) -> bool {
    record.is_hidden() && (record.found.kind == Kind::Note || has_extension(path, "canvas"))
}

/// Reads the hidden notes whose mentions are unknown or out of date.
pub(crate) fn refresh(root: &Path, records: &mut BTreeMap<String, Record>) {
    if !records
        .iter()
        .any(|(path, record)| may_mention(path, record))
    {
        return;
    }
    let attachments: Vec<&str> = records
        .iter()
        .filter(|(_, record)| record.found.kind == Kind::Attachment)
        .map(|(path, _)| path.as_str())
        .collect();
    let among = ContentHash::of(attachments.join("\0").as_bytes()).short();
    let is_stale = |record: &Record| {
        let known = record.content.mentions.as_ref();
        !record.found.offloaded && known.is_none_or(|mentions| mentions.among != among)
    };
    let stale: Vec<(&String, &Record)> = records
        .iter()
        .filter(|(path, record)| may_mention(path, record) && is_stale(record))
        .collect();
    if stale.is_empty() || attachments.is_empty() {
        return;
    }
    let finder = Finder::new(&attachments);
    // A note that cannot be read now keeps the mentions that it had.
    let read = |&(path, record): &(&String, &Record)| {
        let file = record.found.on_disk(root, path);
        let (bytes, _) = read_regular(&file, limits::NOTE_BYTES).ok()?;
        let links = link_prints(path, &finder.mentioned(&decode(&bytes).0, path));
        Some((path.clone(), Mentions { among, links }))
    };
    let found: Vec<_> = walk::parallel(|| stale.par_iter().filter_map(read).collect());
    for (path, mentions) in found {
        if let Some(record) = records.get_mut(&path) {
            record.content.mentions = Some(mentions);
        }
    }
}

/// Finds the names of a vault's attachments in text.
struct Finder {
    resolver: Resolver,
    extensions: HashSet<String>,
}

impl Finder {
    fn new(attachments: &[&str]) -> Self {
        let extension = |path: &&str| Some(fold(file_name(path).rsplit_once('.')?.1));
        Self {
            resolver: Resolver::new(attachments),
            extensions: attachments.iter().filter_map(extension).collect(),
        }
    }

    /// The attachments named in `text`, which is that of the note `source`, each as a link's target.
    fn mentioned(&self, text: &str, source: &str) -> Vec<String> {
        let written = fold(text);
        let unescaped = fold(&unescape(text));
        let mut targets = self.mentioned_as_spelt(&written, source);
        if unescaped != written {
            targets.extend(self.mentioned_as_spelt(&unescaped, source));
        }
        targets
    }

    fn mentioned_as_spelt(&self, folded: &str, source: &str) -> Vec<String> {
        let ends = folded.match_indices('.').filter_map(|(dot, _)| {
            let rest = &folded[dot + 1..];
            let extension = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
            let end = dot + 1 + extension.len();
            let names_a_note = folded[end..].starts_with(".md");
            (self.extensions.contains(extension) && !names_a_note).then_some(end)
        });
        ends.filter_map(|end| self.named_at_end(&folded[..end], source))
            .collect()
    }

    /// The name of an attachment that `text` ends with. Nothing shows where a name with spaces
    /// starts, so the longest that leads to a file is taken.
    fn named_at_end(&self, text: &str, source: &str) -> Option<String> {
        let near = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_PATH_BYTES))..];
        let near = near.rsplit(STOPS).next()?.replace('\\', "/");
        let last_word = near.rsplit([' ', '(']).next()?;
        if last_word.starts_with("http://") || last_word.starts_with("https://") {
            return None;
        }
        let continues_word = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let starts = near.char_indices().map(|(at, _)| at);
        starts
            .filter(|&at| !near[..at].ends_with(continues_word))
            .map(|at| &near[at..])
            .find(|target| self.resolver.resolve(target, source).is_some())
            .map(str::to_owned)
    }
}

/// `text` without the escapes of addresses and of HTML.
fn unescape(text: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
    let replace = |text: String, (entity, plain): &(&str, &str)| text.replace(entity, plain);
    ENTITIES.iter().fold(decoded.into_owned(), replace)
}
