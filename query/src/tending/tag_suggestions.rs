//! Suggests tags for a note, from those of the notes around it.

use notegraph_indexer::{NoteMeta, VisibleNote};
use notegraph_text::term_hashes;
use notegraph_vault::path::{file_name, fold, parent};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tags::count_tags;
use crate::engine::Engine;
use crate::error::Result;
use crate::limits::check_limit;
use crate::similar::most_alike;
use crate::view::View;

/// How many of the most similar tagged notes vote.
const VOTERS: usize = 20;
/// How many of those that are nearest to it in date vote. Notes of one time are often of one project.
const CONTEMPORARIES: usize = 8;
/// The vote of the note at place `n`, from 0, is `1 / (n + RANK_OFFSET)`.
const RANK_OFFSET: f32 = 3.0;
/// A group of notes is taken to have this many more, without tags, so that a small one counts for less.
const SMOOTHING_NOTES: f32 = 2.0;

/// Two tags rule each other out if this many notes would have both by chance, and under this share of them do.
const MIN_EXPECTED_NOTES: f32 = 5.0;
const AVOIDED_SHARE: f32 = 0.1;

/// What each kind of evidence counts for. They add up to 1.
const SIMILAR_WEIGHT: f32 = 0.37;
const DATE_WEIGHT: f32 = 0.19;
const FOLDER_WEIGHT: f32 = 0.16;
const NAME_WEIGHT: f32 = 0.12;
const LINKED_WEIGHT: f32 = 0.08;
const TEXT_WEIGHT: f32 = 0.08;

/// A tag of the vault that would suit a note.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SuggestedTag {
    /// Without `#`.
    pub tag: String,
    /// From 0 to 1. Higher is better.
    pub score: f32,
    /// Why, in words.
    pub reason: String,
}

/// Some tagged notes, and how they vote for each folded tag.
#[derive(Default)]
struct Group {
    notes: usize,
    total_weight: f32,
    /// The weight of the notes that have the tag, and their number.
    votes: FxHashMap<String, (f32, usize)>,
}

impl Group {
    fn of<'a>(voters: impl Iterator<Item = (&'a NoteMeta, f32)>) -> Self {
        let mut group = Self::default();
        for (note, weight) in voters {
            group.notes += 1;
            group.total_weight += weight;
            for tag in &note.tags {
                let (votes, notes) = group.votes.entry(fold(tag)).or_default();
                *votes += weight;
                *notes += 1;
            }
        }
        group
    }

    fn of_equals<'a>(notes: impl Iterator<Item = &'a VisibleNote<'a>>) -> Self {
        let mut group = Self::of(notes.map(|note| (note.into_inner(), 1.0)));
        group.total_weight += SMOOTHING_NOTES;
        group
    }

    /// Whether its notes have `tag` far less often than by its `share` of all, as `draft` and `done` avoid each other.
    fn avoids(&self, tag: &str, share: f32) -> bool {
        let expected = share * self.notes as f32;
        let found = self.votes.get(tag).map_or(0, |(_, notes)| *notes);
        expected >= MIN_EXPECTED_NOTES && (found as f32) < AVOIDED_SHARE * expected
    }

    /// The share of the votes for `tag` times `weight`, and the reason, if it has any.
    fn evidence(&self, tag: &str, weight: f32, described: &str) -> Option<(f32, String)> {
        let (votes, notes) = self.votes.get(tag)?;
        let reason = format!("on {notes} of the {} tagged notes {described}", self.notes);
        Some((weight * votes / self.total_weight, reason))
    }
}

impl Engine {
    /// The tags of other visible notes that best suit `note`, which it lacks.
    pub fn suggest_tags(&self, note: &str, limit: usize) -> Result<Vec<SuggestedTag>> {
        check_limit(limit)?;
        let view = View::of(self)?;
        let note = view.resolve_note(note)?;
        let mut tagged = view.searcher.visible_notes();
        tagged.retain(|it| {
            !it.tags.is_empty() && it.id != note.id && !view.config.is_template(&it.path)
        });

        let ids: FxHashSet<_> = tagged.iter().map(|it| it.id).collect();
        let alike = most_alike(&view, note, &|id| ids.contains(&id), VOTERS)?.into_iter();
        let similar = Group::of(
            alike
                .zip(0_u16..)
                .map(|(it, rank)| (it, 1.0 / (f32::from(rank) + RANK_OFFSET))),
        );
        let in_folder = Group::of_equals(
            tagged
                .iter()
                .filter(|it| parent(&it.path) == parent(&note.path)),
        );
        let of_its_time = Group::of_equals(contemporaries(&note, &tagged));
        let linked_ids = view.searcher.linked_notes(note)?;
        let linked = Group::of_equals(tagged.iter().filter(|it| linked_ids.contains(&it.id)));
        let in_names = term_hashes(&note.names.join("\n"));
        let in_text = term_hashes(&view.searcher.text(note)?);

        let companions: Vec<Group> = note
            .tags
            .iter()
            .map(|own| fold(own))
            .map(|own| {
                Group::of_equals(
                    tagged
                        .iter()
                        .filter(|it| it.tags.iter().any(|tag| fold(tag) == own)),
                )
            })
            .collect();

        let mut suggestions = Vec::new();
        for used in count_tags(&tagged) {
            let tag = fold(&used.tag);
            let share = used.count as f32 / tagged.len() as f32;
            let is_ruled_out = companions.iter().any(|group| group.avoids(&tag, share));
            if is_ruled_out || note.tags.iter().any(|own| fold(own) == tag) {
                continue;
            }
            let words = file_name(&used.tag).replace(['-', '_'], " ");
            let terms = term_hashes(&words);
            let is_in =
                |text: &[u64]| !terms.is_empty() && text.windows(terms.len()).any(|it| it == terms);
            let in_text = match is_in(&in_text) {
                true => {
                    // A word that many notes have without the tag says little.
                    let with_word = view.keywords.phrase(&words, usize::MAX)?.len();
                    let share = (used.count as f32 / with_word.max(1) as f32).min(1.0);
                    Some((TEXT_WEIGHT * share, format!("the note says “{words}”")))
                }
                false => None,
            };
            let evidence = [
                similar.evidence(&tag, SIMILAR_WEIGHT, "most like it"),
                of_its_time.evidence(&tag, DATE_WEIGHT, "nearest to it in date"),
                in_folder.evidence(&tag, FOLDER_WEIGHT, "in its folder"),
                linked.evidence(&tag, LINKED_WEIGHT, "linked with it"),
                is_in(&in_names).then(|| (NAME_WEIGHT, format!("its name has “{words}”"))),
                in_text,
            ];
            suggestions.extend(suggestion(
                used.tag,
                evidence.into_iter().flatten().collect(),
            ));
        }
        suggestions.sort_by(|a, b| b.score.total_cmp(&a.score));
        suggestions.truncate(limit);
        Ok(suggestions)
    }
}

/// The `notes` that state the dates nearest to that of `note`, if it states one.
fn contemporaries<'a>(
    note: &NoteMeta,
    notes: &'a [VisibleNote<'a>],
) -> impl Iterator<Item = &'a VisibleNote<'a>> {
    let distance =
        |other: &NoteMeta| Some(other.stated_date?.duration_since(note.stated_date?).abs());
    let mut dated: Vec<_> = notes
        .iter()
        .filter_map(|it| Some((distance(it)?, it)))
        .collect();
    dated.sort_by_key(|(distance, _)| *distance);
    dated.into_iter().take(CONTEMPORARIES).map(|(_, it)| it)
}

/// The two strongest pieces of `evidence` are its reason. Without any there is no suggestion.
fn suggestion(tag: String, mut evidence: Vec<(f32, String)>) -> Option<SuggestedTag> {
    evidence.sort_by(|a, b| b.0.total_cmp(&a.0));
    let reasons: Vec<&str> = evidence
        .iter()
        .take(2)
        .map(|(_, reason)| reason.as_str())
        .collect();
    (!reasons.is_empty()).then(|| SuggestedTag {
        tag,
        score: evidence.iter().map(|(score, _)| score).sum(),
        reason: reasons.join("; "),
    })
}
