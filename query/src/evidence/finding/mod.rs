//! The finding: the few units that answer a question, and whether they do.
//!
//! A reader model scores the most promising units. Fitted weights turn its scores and other features
//! into each unit's chance of being the answer, pass that on to newer units which have replaced it,
//! and then give a verdict on the best one.

mod asked;
mod candidates;
mod features;
mod reading;
mod succession;
mod wording;

use notegraph_indexer::keep_best;
use notegraph_text::is_cjk;
use serde::Serialize;

use self::candidates::{Candidate, promising};
use self::reading::Reading;
use self::succession::Pair;
use super::Source;
use super::pack::Candidate as ScoredPassage;
use super::quote::MAX_QUOTED_CHARS;
use super::units::Kind;
use crate::bm25::{Term, Terms};
use crate::error::Result;
use crate::view::View;
use crate::weights::UnitFeatures;

/// A question of up to so many words asks for one fact. From the second number on, it spans notes.
const SHORT_QUESTION_WORDS: f32 = 4.0;
const LONG_QUESTION_WORDS: f32 = 7.0;
/// A word in Chinese, Japanese or Korean gives about five terms.
const CJK_TERM_LENGTH: f32 = 0.2;
/// The least odds against the best unit that a further one needs: for each of those, and for one about a period.
const SHORT_LEAST_ODDS: f32 = 0.15;
const LONG_LEAST_ODDS: f32 = 0.01;
const DATED_LEAST_ODDS: f32 = 0.03;
/// An older unit has been replaced if it has passed on this share of the best unit's chance.
const REPLACED_SHARE: f32 = 0.2;
/// Comparing words is slow, so in an example only so many of the best units have an alignment.
const ALIGNED_EXAMPLES: usize = 3;
/// What a unit's caption and id take.
const CAPTION_CHARS: usize = 30;
/// With no model at all, a unit answers if it has this share of the question.
const MIN_WORDS_ALONE: f32 = 0.6;
/// How many lines are shown when none answers.
const CLOSEST: usize = 3;

/// The units that an answer is made of. Their lines are the first sources of the evidence.
#[derive(Debug, Clone, Default)]
pub(super) struct Finding {
    /// False if they are merely the closest.
    pub answers: bool,
    pub parts: Vec<Part>,
    /// Why no reader model judged them, if that is news to the person.
    pub reader_missing: Option<String>,
    pub example: Option<UnitsExample>,
}

#[derive(Debug, Clone)]
pub(super) struct Part {
    pub source: Source,
    /// Whose fact it is and when it was written.
    caption: String,
    text: String,
    kind: Kind,
    /// Whether the first part has taken its place.
    pub is_earlier: bool,
}

/// How units are looked for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Options {
    /// Whether a missing reader is downloaded.
    pub download: bool,
    /// Whether the question is about a period, in which a thing may have happened several times.
    pub is_dated: bool,
    pub wants_example: bool,
}

/// The units of one question with their features, from which `benches/answers/fit.py` finds weights.
#[derive(Debug, Clone, Serialize)]
pub struct UnitsExample {
    longness: f32,
    /// Each unit's path, and its text as an answer would give it.
    units: Vec<(String, String)>,
    features: Vec<UnitFeatures>,
    pairs: Vec<Pair>,
}

/// The finding among `passages`, which come best first.
pub(super) fn find(
    view: &View,
    question: &str,
    terms: &Terms,
    passages: &[ScoredPassage],
    options: Options,
) -> Result<Finding> {
    let candidates = promising(view, passages, terms)?;
    if candidates.is_empty() {
        return Ok(Finding::default());
    }
    let reading = Reading::of(view, question, terms, &candidates, options.download)?;
    let weights = match reading.by_reader {
        Some(_) => &view.engine.weights.with_reader,
        None => &view.engine.weights.without_reader,
    };
    let longness = longness(question, terms);
    let features = features::of_all(&reading);
    let pairs = succession::pairs(&reading);
    let odds: Vec<f32> = features
        .iter()
        .map(|it| weights.unit.score(it, longness).exp())
        .collect();
    let total: f32 = odds.iter().sum();
    let chances = odds.iter().map(|odds| odds / total).collect();
    let (chances, passed) = succession::pass_on(chances, &pairs, &weights.succession);

    let mut ranking: Vec<_> = chances.into_iter().enumerate().collect();
    keep_best(&mut ranking, usize::MAX);
    let (best, chance) = ranking[0];
    let judged = UnitFeatures {
        chance,
        alignment: reading.alignment(best),
        ..features[best]
    };
    let answers = match reading.has_model() {
        true => weights.verdict.score(&judged, longness) >= 0.0,
        false => judged.words >= MIN_WORDS_ALONE && judged.lacks_number == 0.0,
    };

    let example = options
        .wants_example
        .then(|| example(&reading, longness, &ranking, &features, &pairs));

    let parts = match answers {
        true => {
            let least = match options.is_dated {
                true => DATED_LEAST_ODDS,
                false => SHORT_LEAST_ODDS * (LONG_LEAST_ODDS / SHORT_LEAST_ODDS).powf(longness),
            };
            ranking.retain(|(_, its)| *its >= least * chance);
            let flows = pairs.iter().zip(passed).filter(|_| !options.is_dated);
            let flows = flows.filter(|(_, passed)| *passed >= REPLACED_SHARE * chance);
            answering(
                view,
                &candidates,
                &ranking,
                flows.map(|(pair, _)| pair).collect(),
            )
        }
        false => {
            let closest = apart(&candidates, ranking.iter().map(|(at, _)| *at), CLOSEST);
            closest
                .into_iter()
                .map(|at| Part::of(view, &candidates[at], false))
                .collect()
        }
    };
    Ok(Finding {
        answers,
        parts,
        example,
        reader_missing: reading.reader_missing,
    })
}

/// The `likely` units, best first, but each after any that has replaced it. Of those that have been
/// replaced, only the newest is given.
fn answering(
    view: &View,
    candidates: &[Candidate],
    likely: &[(usize, f32)],
    replacements: Vec<&Pair>,
) -> Vec<Part> {
    let is_likely = |at: usize| likely.iter().any(|(it, _)| *it == at);
    let replacements = replacements
        .into_iter()
        .filter(|pair| is_likely(pair.newer));
    let replaced: Vec<usize> = replacements.map(|pair| pair.older).collect();
    let holding = likely
        .iter()
        .map(|(at, _)| *at)
        .filter(|at| !replaced.contains(at));
    let mut holding = apart(candidates, holding, usize::MAX);
    let earlier = replaced
        .iter()
        .copied()
        .max_by_key(|&at| (at == likely[0].0, candidates[at].note.stated_date));
    if let Some(earlier) = earlier {
        // Where a fact has changed, what is no newer than its earlier value is out of date too.
        let first = holding.first().copied();
        let date = |at: usize| candidates[at].note.stated_date;
        holding.retain(|&at| Some(at) == first || date(at) > date(earlier));
    }
    let mut parts: Vec<_> = holding
        .iter()
        .map(|&at| Part::of(view, &candidates[at], false))
        .collect();
    parts.extend(earlier.map(|at| Part::of(view, &candidates[at], true)));
    parts
}

/// 0 for a question that asks for one fact, up to 1 for one that spans notes.
fn longness(question: &str, terms: &Terms) -> f32 {
    let length = |term: &Term| match question[term.range.start..].starts_with(is_cjk) {
        true => CJK_TERM_LENGTH,
        false => 1.0,
    };
    let length: f32 = terms.terms.iter().map(length).sum();
    ((length - SHORT_QUESTION_WORDS) / (LONG_QUESTION_WORDS - SHORT_QUESTION_WORDS)).clamp(0.0, 1.0)
}

fn example(
    reading: &Reading,
    longness: f32,
    ranking: &[(usize, f32)],
    features: &[UnitFeatures],
    pairs: &[Pair],
) -> UnitsExample {
    let mut features = features.to_vec();
    for &(at, _) in ranking.iter().take(ALIGNED_EXAMPLES) {
        features[at].alignment = reading.alignment(at);
    }
    let worded = |it: &Candidate| {
        (
            it.note.path.clone(),
            Part::of(reading.view, it, false).worded(""),
        )
    };
    UnitsExample {
        longness,
        units: reading.candidates.iter().map(worded).collect(),
        features,
        pairs: pairs.to_vec(),
    }
}

/// Up to `most` of the units in `order` that do not overlap, as far as they fit. The first always does.
fn apart(candidates: &[Candidate], order: impl Iterator<Item = usize>, most: usize) -> Vec<usize> {
    let mut chosen: Vec<usize> = Vec::new();
    let mut chars = 0;
    for at in order {
        let candidate = &candidates[at];
        let length = candidate.unit.text.chars().count() + CAPTION_CHARS;
        let is_new = chosen
            .iter()
            .all(|&other| !candidates[other].overlaps(candidate));
        if chosen.is_empty() || is_new && chars + length <= MAX_QUOTED_CHARS && chosen.len() < most
        {
            chosen.push(at);
            chars += length;
        }
    }
    chosen
}
