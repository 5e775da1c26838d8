//! Notes like a given one, by meaning, words and shared neighbours.

mod duplicates;
mod weights;

pub use duplicates::{Duplicates, DuplicatesRequest};
use notegraph_graph::EdgeKind;
use notegraph_indexer::{
    MAX_SHARING, NoteId, NoteMeta, Probe, Vectors, VisibleNote, cosine, keep_best,
};
use notegraph_vault::link_key;
use notegraph_vault::path::parent;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::weights::{ALIKE, LINKABLE, LikenessFeatures};
use crate::bm25::{Terms, key_terms};
use crate::engine::Engine;
use crate::error::Result;
use crate::hit::Hit;
use crate::limits::{check_limit, default_limit};
use crate::view::View;

/// How many notes each signal puts forward at least.
const CANDIDATES: usize = 60;
/// How many of the note's passages and neighbours stand for it.
const KEY_PASSAGES: usize = 16;
const KEY_NEIGHBOURS: usize = 48;
/// A word that one note in this many has is no reason to give.
const COMMON_SHARE: usize = 6;

/// A note and its direction.
type Directed<'a> = (&'a NoteMeta, Vec<f32>);

/// A request for the notes like one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SimilarRequest {
    /// The note's path or name.
    pub note: String,
    /// The most notes to return.
    #[serde(default = "default_limit")]
    pub limit: usize,
    /// Suggest missing links: leave out notes that it links to or that link to it.
    #[serde(default)]
    pub unlinked: bool,
}

/// The notes like one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SimilarNotes {
    /// The path of the note that was asked about.
    pub note: String,
    /// How many passages have no vector yet.
    pub pending: usize,
    /// Why meaning played no part, if the store of vectors failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning_missing: Option<String>,
    /// Best first, each with its matching passage and a reason.
    pub hits: Vec<Hit>,
}

/// What two notes have in common.
#[derive(Default)]
struct Likeness {
    /// The cosine of their directions in the vault.
    whole: f32,
    /// The cosine of their closest passages, and which of the other's that is.
    pair: Option<(f32, usize)>,
    /// The other's BM25 on the note's key terms.
    words: f32,
    /// Adamic-Adar: shared neighbours, the rarely linked ones counting most.
    neighbours: f32,
    shared: usize,
    /// How rare a name it is by which one mentions the other, from 0 to 1, each way.
    mention: [f32; 2],
    /// How many notes link to the other.
    linkers: usize,
    /// How many passages the other has.
    passages: usize,
    is_in_same_folder: bool,
}

impl Likeness {
    fn score(&self, unlinked: bool) -> f32 {
        let features = LikenessFeatures {
            whole: self.whole,
            pair: self.pair.map_or(0.0, |(cosine, _)| cosine),
            words: self.words,
            neighbours: self.neighbours.ln_1p(),
            mentioned: self.mention[0],
            mentions: self.mention[1],
            linkers: (self.linkers as f32).ln_1p(),
            passages: (self.passages.max(1) as f32).ln(),
            same_folder: f32::from(self.is_in_same_folder),
        };
        features.dot(if unlinked { &LINKABLE } else { &ALIKE })
    }

    fn is_weak(&self) -> bool {
        self.whole < 0.1 && self.words < 0.08 && self.shared == 0 && self.mention == [0.0; 2]
    }

    fn reason(&self, shared_words: &[&str]) -> String {
        let reasons = [
            (self.whole >= 0.25).then(|| "close in meaning".to_owned()),
            (self.whole < 0.25 && self.pair.is_some_and(|(cosine, _)| cosine >= 0.3))
                .then(|| "one passage is close in meaning".into()),
            (!shared_words.is_empty()).then(|| format!("both say {}", shared_words.join(", "))),
            (self.shared > 0).then(|| {
                format!(
                    "{} shared neighbour{}",
                    self.shared,
                    if self.shared == 1 { "" } else { "s" }
                )
            }),
            (self.mention[0] > 0.0).then(|| "named in this note".into()),
            (self.mention[1] > 0.0).then(|| "names this note".into()),
        ];
        let reasons: Vec<String> = reasons.into_iter().flatten().collect();
        if reasons.is_empty() {
            "the nearest there is".into()
        } else {
            reasons.join("; ")
        }
    }
}

impl Engine {
    /// The notes most like one, never itself.
    pub fn similar(&self, request: &SimilarRequest) -> Result<SimilarNotes> {
        check_limit(request.limit)?;
        let view = View::of(self)?;
        let note = view.resolve_note(&request.note)?;
        let (terms, spellings) = key_terms(&view, note)?;
        let likenesses = likenesses(&view, note, &terms, request, &|_| true)?;
        let score = |(&id, likeness): (&NoteId, &Likeness)| {
            let other = view.catalog.note(id)?;
            let score = likeness.score(request.unlinked);
            Some((
                (&other.path, id),
                if view.is_demoted(other) {
                    score.min(score * 0.5)
                } else {
                    score
                },
            ))
        };
        let mut scored: Vec<_> = likenesses.iter().filter_map(score).collect();
        keep_best(&mut scored, usize::MAX);
        let mut hits = Vec::new();
        for (other, score) in scored
            .into_iter()
            .filter_map(|((_, id), score)| Some((view.visible(id)?, score)))
            .take(request.limit)
        {
            let likeness = &likenesses[&other.id];
            let body = view.searcher.body(other)?;
            let at = match likeness.pair {
                Some((_, at)) => at,
                None => position_of_max(
                    terms.placements(&view, &[other.id])?[&other.id]
                        .passages
                        .iter()
                        .copied(),
                )
                .map_or(0, |(_, at)| at),
            };
            let shared = terms
                .terms
                .iter()
                .zip(&spellings)
                .filter(|(term, _)| term.count(other.id) > 0.0);
            let shared = shared
                .filter(|(term, _)| term.notes() <= (view.catalog.len() / COMMON_SHARE).max(2));
            let shared: Vec<&str> = shared
                .map(|(_, word)| word.as_str())
                .filter(|word| word.len() > 3)
                .take(3)
                .collect();
            let hit = Hit::at(
                &other,
                &body.text,
                body.passages.get(at).cloned().unwrap_or_default(),
                &terms,
            );
            hits.push(Hit {
                score,
                weak: likeness.is_weak(),
                reason: Some(likeness.reason(&shared)),
                marks: Vec::new(),
                ..hit
            });
        }
        Ok(SimilarNotes {
            note: note.path.clone(),
            pending: view.pending()?,
            meaning_missing: view.store_failure(),
            hits,
        })
    }
}

/// The `limit` notes most like `note` among those that are `wanted`, best first.
pub(crate) fn most_alike<'a>(
    view: &'a View,
    note: VisibleNote,
    wanted: &(dyn Fn(NoteId) -> bool + Sync),
    limit: usize,
) -> Result<Vec<&'a NoteMeta>> {
    let request = SimilarRequest {
        note: note.path.clone(),
        limit,
        unlinked: false,
    };
    let likenesses = likenesses(view, note, &key_terms(view, note)?.0, &request, wanted)?;
    let score = |(id, likeness): (NoteId, Likeness)| {
        Some((&view.catalog.note(id)?.path, likeness.score(false)))
    };
    let mut scored: Vec<_> = likenesses.into_iter().filter_map(score).collect();
    keep_best(&mut scored, limit);
    Ok(scored
        .into_iter()
        .filter_map(|(path, _)| view.catalog.note_at(path))
        .collect())
}

/// Those of `notes` that have a vector, each with what sets it apart in the vault. `None` without vectors.
pub(crate) fn directions<'n>(
    view: &View,
    notes: &[&'n NoteMeta],
) -> Result<Option<Vec<Directed<'n>>>> {
    let Some((mean, vectors)) = view.mean()?.zip(view.vectors()) else {
        return Ok(None);
    };
    let directions = vectors.pass(notes, |vectors, note| vectors.direction(note, &mean))?;
    let directed = notes.iter().zip(directions);
    Ok(Some(
        directed
            .filter_map(|(&note, direction)| Some((note, direction?)))
            .collect(),
    ))
}

fn likenesses(
    view: &View,
    note: VisibleNote,
    terms: &Terms,
    request: &SimilarRequest,
    wanted: &(dyn Fn(NoteId) -> bool + Sync),
) -> Result<FxHashMap<NoteId, Likeness>> {
    let catalog = &view.catalog;
    let most = request.limit.max(CANDIDATES);
    let linked = view.searcher.linked_notes(note)?;
    let allowed = |id| id != note.id && wanted(id) && !(request.unlinked && linked.contains(&id));
    let mut found = through_the_graph(view, note, &linked, most)?;
    found.retain(|&id, _| allowed(id));
    let mean = view.mean()?.unwrap_or_default();
    let direction = view
        .vectors_of([*note])?
        .and_then(|vectors| Some((vectors, vectors.direction(&note, &mean)?)));
    let near = direction
        .as_ref()
        .map_or(Ok(None), |(vectors, direction)| {
            view.reached(vectors.nearest(catalog, &vectors.probe(direction), allowed, 2 * most))
        })?;
    for (id, _) in near
        .into_iter()
        .flatten()
        .chain(terms.best(view, allowed, most))
    {
        found.entry(id).or_default();
    }
    let others: Vec<&NoteMeta> = found.keys().filter_map(|&id| catalog.note(id)).collect();
    let direction = view.vectors_of(others.iter().copied())?.and(direction);

    let probes = direction
        .as_ref()
        .map(|(vectors, _)| passage_probes(vectors, &note, &mean))
        .unwrap_or_default();
    for other in others {
        let likeness = found.entry(other.id).or_default();
        likeness.linkers = catalog.linker_count(&link_key(&other.path), MAX_SHARING);
        likeness.passages = other.passages.len();
        likeness.is_in_same_folder = parent(&other.path) == parent(&note.path);
        likeness.words = terms.share(terms.term_scores(view, other.id));
        if let Some((vectors, direction)) = &direction {
            likeness.whole = vectors
                .direction(other, &mean)
                .map_or(0.0, |theirs| cosine(direction, &theirs));
            likeness.pair = closest_pair(vectors, &probes, other, &mean);
        }
    }
    Ok(found)
}

/// The notes that share neighbours with `note`, or that it mentions or is mentioned by.
fn through_the_graph(
    view: &View,
    note: VisibleNote,
    linked: &FxHashSet<NoteId>,
    most: usize,
) -> Result<FxHashMap<NoteId, Likeness>> {
    let mut found: FxHashMap<NoteId, Likeness> = FxHashMap::default();
    let mut neighbours: Vec<&NoteMeta> = linked
        .iter()
        .filter_map(|&id| view.catalog.note(id))
        .collect();
    neighbours.sort_by_key(|neighbour| &neighbour.path);
    for neighbour in neighbours
        .into_iter()
        .filter_map(|neighbour| view.visible(neighbour.id))
        .take(KEY_NEIGHBOURS)
    {
        let theirs: FxHashSet<NoteId> = view
            .searcher
            .link_neighbours(neighbour)?
            .iter()
            .map(|edge| edge.note)
            .collect();
        for &other in theirs.iter().filter(|&&other| other != neighbour.id) {
            let likeness = found.entry(other).or_default();
            likeness.neighbours += 1.0 / (1.0 + theirs.len().max(2) as f32).ln();
            likeness.shared += 1;
        }
    }
    let mut best: Vec<_> = found
        .iter()
        .map(|(&id, likeness)| (id, likeness.neighbours))
        .collect();
    keep_best(&mut best, 2 * most);
    let bar = best.last().map_or(0.0, |(_, score)| *score);
    found.retain(|_, likeness| best.len() < 2 * most || likeness.neighbours > bar);
    for edge in view
        .neighbours(note)?
        .iter()
        .filter(|edge| edge.kind == EdgeKind::Mention && edge.sharing <= MAX_SHARING)
    {
        let rarity = view.idf(edge.sharing) / view.idf(1).max(1e-6);
        found.entry(edge.note).or_default().mention[usize::from(edge.inward)] =
            rarity / edge.meanings.max(1) as f32;
    }
    Ok(found)
}

/// The directions of the note's passages, each with its dot product with the mean.
fn passage_probes(vectors: &Vectors, note: &NoteMeta, mean: &[f32]) -> Vec<(Probe, f32)> {
    let sample = note
        .passages
        .iter()
        .step_by(note.passages.len().div_ceil(KEY_PASSAGES).max(1));
    let probe = |mut vector: Vec<f32>| {
        vector
            .iter_mut()
            .zip(mean)
            .for_each(|(value, mean)| *value -= mean);
        notegraph_indexer::normalise(&mut vector);
        (vectors.probe(&vector), cosine(&vector, mean))
    };
    sample
        .filter_map(|passage| vectors.vector(passage.vector_slot()?))
        .map(probe)
        .collect()
}

fn closest_pair(
    vectors: &Vectors,
    probes: &[(Probe, f32)],
    other: &NoteMeta,
    mean: &[f32],
) -> Option<(f32, usize)> {
    let (mean_probe, mean_square) = (vectors.probe(mean), cosine(mean, mean));
    let closest = |slot: u32| {
        // The passage has unit length, which gives its distance from the mean without decoding it.
        let distance = (1.0 - 2.0 * vectors.score(&mean_probe, slot)? + mean_square)
            .max(1e-4)
            .sqrt();
        probes
            .iter()
            .filter_map(|(probe, at_mean)| Some((vectors.score(probe, slot)? - at_mean) / distance))
            .reduce(f32::max)
    };
    let cosines = other
        .passages
        .iter()
        .map(|passage| passage.vector_slot().and_then(closest).unwrap_or(f32::MIN));
    position_of_max(cosines).filter(|(cosine, _)| *cosine > f32::MIN)
}

fn position_of_max(values: impl Iterator<Item = f32>) -> Option<(f32, usize)> {
    values
        .zip(0..)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
}
