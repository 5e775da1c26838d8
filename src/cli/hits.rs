//! Shows hits, for `search` and `similar` alike.

use std::io::Write;
use std::path::Path;

use notegraph_query::{EdgeKind, Hit, Via};

use super::Outcome;
use super::output::{BOLD, DIM, MARK, Out, count, link, notice, plain};

pub(super) fn show(out: &mut Out, root: &Path, hits: &[Hit]) -> std::io::Result<()> {
    for (position, hit) in hits.iter().enumerate() {
        let heading = hit
            .heading
            .as_ref()
            .filter(|heading| **heading != hit.title);
        let heading = heading
            .map(|heading| format!(" > {}", plain(heading)))
            .unwrap_or_default();
        let gap = if position > 0 { "\n" } else { "" };
        let weak = if hit.weak { ", weak" } else { "" };
        let place = link(root, &hit.path);
        let title = plain(&hit.title);
        writeln!(
            out,
            "{gap}{place}:{}  {BOLD}{title}{BOLD:#}{heading}  {DIM}({:.2}{weak}){DIM:#}",
            hit.line, hit.score
        )?;
        if !hit.snippet.is_empty() {
            writeln!(out, "  {}", marked(hit))?;
        }
        for why in hit.via.as_ref().map(step).iter().chain(&hit.reason) {
            writeln!(out, "  {DIM}{}{DIM:#}", plain(why))?;
        }
    }
    Ok(())
}

/// Says what the hits cannot, and how the command ends.
pub(super) fn conclude(hits: &[Hit], pending: usize) -> Outcome {
    if pending > 0 {
        notice(format!(
            "{} not embedded yet; `notegraph index` finishes them.",
            count(pending, "passage")
        ));
    }
    let found = hits.iter().any(|hit| !hit.weak);
    if !found {
        notice(if hits.is_empty() {
            "Nothing found."
        } else {
            "Only weak hits: the vault may have nothing on this."
        });
    }
    Outcome::found(found)
}

fn marked(hit: &Hit) -> String {
    let mut text = String::new();
    for (at, c) in plain(&hit.snippet).chars().enumerate() {
        let opens = hit
            .marks
            .iter()
            .any(|[start, _]| *start == at)
            .then(|| MARK.to_string());
        let closes = hit
            .marks
            .iter()
            .any(|[_, end]| *end == at + 1)
            .then(|| format!("{MARK:#}"));
        text.extend([
            opens.unwrap_or_default(),
            c.to_string(),
            closes.unwrap_or_default(),
        ]);
    }
    text
}

/// How the graph led to a hit, in words.
pub(super) fn step(via: &Via) -> String {
    let how = match (via.edge, via.inward) {
        (EdgeKind::Link, false) => "which links here".to_owned(),
        (EdgeKind::Link, true) => "linked from here".to_owned(),
        (EdgeKind::Embed, false) => "which embeds this".to_owned(),
        (EdgeKind::Embed, true) => "embedded here".to_owned(),
        (EdgeKind::Relation, false) => format!("whose `{}` this is", via.label),
        (EdgeKind::Relation, true) => format!("this note's `{}`", via.label),
        (EdgeKind::Mention, false) => format!("which mentions “{}”", via.label),
        (EdgeKind::Mention, true) => "mentioned here".to_owned(),
        (EdgeKind::Phrase | EdgeKind::Tag, _) => format!("which also names “{}”", via.label),
    };
    format!("via {}, {how}", via.seed)
}
