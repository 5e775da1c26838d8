//! The last topics that were found, and how a few saves are taken into them.
//!
//! Grouping a large vault takes seconds, and one save hardly changes the groups. So each saved note
//! is placed among the topics that there are, until so many have been that all are found again.

use notegraph_graph::topics::Topics;
use notegraph_indexer::{NoteId, VisibleNote};
use notegraph_text::prose;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::reading::is_minor;
use crate::bm25::key_terms;
use crate::error::Result;
use crate::view::View;

/// Its key among what is derived from the index. It holds the notes' words.
const KEY: &str = "topics-3";
/// A smaller vault is grouped again after every change, since that is quick.
const MIN_NOTES: usize = 1000;
/// All topics are found again once one note in this many has been placed, or one passage in this
/// many has gained its vector.
const DRIFT_SHARE: usize = 50;
/// Placing more notes than this at once takes about as long as grouping them all.
const MAX_PLACED_AT_ONCE: usize = 50;
/// How many notes that are near in meaning, and as many near in words, have a say in a note's topic.
const VOTERS: usize = 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Cached {
    inputs: Inputs,
    /// How many passages had no vector when the notes were grouped.
    pending_when_grouped: usize,
    /// How many notes have been placed since.
    placed: usize,
    pub topics: Topics,
}

/// All that topics depend on.
#[derive(PartialEq, Serialize, Deserialize)]
struct Inputs {
    version: String,
    generation: i64,
    pending: usize,
    has_vectors: bool,
    /// Each visible note, and whether it is a minor one.
    notes: Vec<(NoteId, bool)>,
}

impl Inputs {
    fn of(view: &View, notes: &[VisibleNote]) -> Result<Self> {
        let notes = notes.iter().map(|note| (note.id, is_minor(view, note)));
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            generation: view.catalog.generation,
            pending: view.pending()?,
            has_vectors: view.vectors().is_some(),
            notes: notes.collect(),
        })
    }
}

impl Cached {
    pub fn new(view: &View, notes: &[VisibleNote], topics: Topics) -> Result<Self> {
        Ok(Self {
            inputs: Inputs::of(view, notes)?,
            pending_when_grouped: view.pending()?,
            placed: 0,
            topics,
        })
    }

    /// The topics of `notes`, if they are stored or follow from the stored ones.
    pub fn current(view: &View, notes: &[VisibleNote]) -> Result<Option<Topics>> {
        let stored = view.searcher.derived(KEY)?;
        let stored = stored.and_then(|bytes| postcard::from_bytes::<Self>(&bytes).ok());
        let Some(mut cached) = stored else {
            return Ok(None);
        };
        let inputs = Inputs::of(view, notes)?;
        if cached.inputs == inputs {
            return Ok(Some(cached.topics));
        }
        let Some(saved) = cached.saved_notes(view, &inputs)? else {
            return Ok(None);
        };
        for &note in &saved {
            cached.topics.place(&note.path, &voters(view, note)?);
            refresh_quotes(view, note, &mut cached.topics)?;
        }
        cached.placed += saved.len();
        cached.inputs = inputs;
        cached.store(view)?;
        Ok(Some(cached.topics))
    }

    /// Topics that were found without the store of vectors must not outlast its failure.
    pub fn store(&self, view: &View) -> Result<()> {
        if view.store_failure().is_some() {
            return Ok(());
        }
        let bytes =
            postcard::to_extend(self, Vec::new()).expect("plain data can be written to memory");
        let writer = view.engine.index().writer();
        Ok(writer.set_derived(KEY, &bytes, view.catalog.generation)?)
    }

    /// The notes that are new or changed, unless more than that has happened. The words of a note
    /// that is gone may stand in any label.
    fn saved_notes<'v>(
        &self,
        view: &'v View,
        now: &Inputs,
    ) -> Result<Option<Vec<VisibleNote<'v>>>> {
        let then = &self.inputs;
        let present: FxHashSet<_> = now.notes.iter().collect();
        let is_comparable = now.notes.len() >= MIN_NOTES
            && (&then.version, then.has_vectors) == (&now.version, now.has_vectors)
            && then.notes.iter().all(|note| present.contains(note))
            && now.pending.abs_diff(self.pending_when_grouped) * DRIFT_SHARE
                <= view.catalog.passage_count();
        if !is_comparable {
            return Ok(None);
        }
        let known: FxHashSet<NoteId> = then.notes.iter().map(|(id, _)| *id).collect();
        let mut saved = view.searcher.written_since(then.generation)?;
        saved.extend(
            now.notes
                .iter()
                .map(|it| it.0)
                .filter(|id| !known.contains(id)),
        );
        saved.sort_unstable();
        saved.dedup();
        let are_few = saved.len() <= MAX_PLACED_AT_ONCE
            && (self.placed + saved.len()) * DRIFT_SHARE <= now.notes.len();
        Ok(are_few.then(|| saved.iter().filter_map(|&id| view.visible(id)).collect()))
    }
}

/// The paths of the notes that `note` links with or is near to. One may be here for each of those reasons.
fn voters<'v>(view: &'v View, note: VisibleNote) -> Result<Vec<&'v str>> {
    let is_other = |id| id != note.id;
    let linked = view.searcher.link_neighbours(note)?.into_iter();
    let linked: FxHashSet<NoteId> = linked.map(|edge| edge.note).collect();
    let mut near = key_terms(view, note)?.0.best(view, is_other, VOTERS);
    if let Some(mean) = view.mean()?
        && let Some(vectors) = view.vectors_of([*note])?
        && let Some(direction) = vectors.direction(&note, &mean)
    {
        let nearest = vectors.nearest(&view.catalog, &vectors.probe(&direction), is_other, VOTERS);
        near.extend(view.reached(nearest)?.into_iter().flatten());
    }
    let ids = linked.into_iter().chain(near.into_iter().map(|(id, _)| id));
    let notes = ids.filter_map(|id| view.catalog.note(id));
    Ok(notes.map(|note| note.path.as_str()).collect())
}

/// Follows the sentences that are quoted from `note` to their new lines, and drops those that are gone.
fn refresh_quotes(view: &View, note: VisibleNote, topics: &mut Topics) -> Result<()> {
    let text = view.searcher.text(note)?;
    let mut unvisited: Vec<_> = topics.topics.iter_mut().collect();
    while let Some(topic) = unvisited.pop() {
        topic.overview.retain_mut(|quote| {
            if quote.path != note.path {
                return true;
            }
            let line = text
                .lines()
                .position(|line| prose(line).contains(&quote.text));
            line.inspect(|&line| quote.line = line as u32 + 1).is_some()
        });
        unvisited.extend(&mut topic.subtopics);
    }
    Ok(())
}
