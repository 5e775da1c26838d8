//! Evidence for "what are my notes about": an outline of the topics, and the central notes of each.

use std::fmt::Write;

use super::pack::{Candidate, Pack};
use super::{Basis, Evidence};
use crate::Result;
use crate::view::View;

/// How many topics are outlined, the largest first.
const TOPICS: usize = 12;
/// How many central notes of each are read, room allowing.
const CENTRAL: usize = 2;

/// Fills `evidence` and `pack` from the topics. Returns false if the vault has none.
pub(super) fn survey(view: &View, evidence: &mut Evidence, pack: &mut Pack) -> Result<bool> {
    let topics = crate::topics::topics(view, false)?.topics;
    if topics.is_empty() {
        return Ok(false);
    }
    let largest = &topics[..topics.len().min(TOPICS)];
    evidence.context = format!(
        "The notes fall into {} topics. The largest are:",
        topics.len()
    );
    for topic in largest {
        let _ = write!(
            evidence.context,
            "\n- {} ({} notes): {}",
            topic.label,
            topic.size,
            topic.terms.join(", ")
        );
        evidence.context_notes.extend(topic.notes.iter().cloned());
        evidence.labels.extend(topic.notes.first().map(|path| {
            (
                path.clone(),
                format!("{} ({} notes)", topic.label, topic.size),
            )
        }));
    }
    let central = (0..CENTRAL).flat_map(|rank| {
        largest
            .iter()
            .filter_map(move |topic| topic.notes.get(rank))
    });
    let notes = central.filter_map(|path| view.searcher.visible_at(path));
    let budget = pack
        .room()
        .saturating_sub(notegraph_text::estimate_tokens(&evidence.context));
    pack.share(
        notes
            .map(|note| Candidate::in_order(view, note))
            .collect::<Result<_>>()?,
        budget,
    );
    (evidence.basis, evidence.found) = (Basis::Topics, !pack.is_empty());
    Ok(true)
}
