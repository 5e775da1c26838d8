//! Which units have taken the place of which: a new dose, a moved date, a later haircut.
//!
//! The old line often reads more like an answer than the one that corrects it. So a unit's chance of
//! being the answer is first worked out without regard to time, and then passed on to its successors.

use notegraph_indexer::Field;
use notegraph_text::content_words;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::asked::{Asked, date_range};
use super::candidates::Candidate;
use super::reading::Reading;
use crate::evidence::keywords::find;
use crate::weights::Succession;

/// How many times a chance is passed on, for a fact that has changed more than once.
const STEPS: usize = 2;
/// A word after a number is its unit of measure up to this length.
const MAX_MEASURE_CHARS: usize = 3;
/// Words that tell of a change.
const CHANGE_WORDS: &str = "now|new|instead|changed|change|moved|moves|switched|no longer|from|up to|down to|\
    actually|correction|updated|revised|rescheduled|postponed|pushed|takes over|replaced|raised|reduced|reset|\
    jetzt|neu|neue|neuer|statt|verschoben|geandert|ahora|nuevo|nueva|cambiado|maintenant|desormais|nouveau|nouvelle|\
    теперь|новый|новая|перенесли|이제|변경|바뀌|바꿨|変更|新しい|になった|改|现在";

/// A candidate that may have replaced another.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Pair {
    pub older: usize,
    pub newer: usize,
    features: Succession,
}

/// Each pair of candidates of which one is of a later day than the other, or the other is of none.
pub(super) fn pairs(reading: &Reading) -> Vec<Pair> {
    let candidates = reading.candidates;
    if candidates.iter().all(|it| it.note.stated_date.is_none()) {
        return Vec::new();
    }
    let traits: Vec<_> = (0..candidates.len())
        .map(|at| Traits::of(reading, at))
        .collect();
    let mut pairs = Vec::new();
    for (newer, new) in candidates.iter().enumerate() {
        for (older, old) in candidates.iter().enumerate() {
            if new.note.stated_date > old.note.stated_date {
                let features = features(reading, (older, &traits[older]), (newer, &traits[newer]));
                pairs.push(Pair {
                    older,
                    newer,
                    features,
                });
            }
        }
    }
    pairs
}

/// The chances after each candidate has passed on what its successors take, and for each pair how much that was.
pub(super) fn pass_on(
    mut chances: Vec<f32>,
    pairs: &[Pair],
    weights: &Succession,
) -> (Vec<f32>, Vec<f32>) {
    let odds: Vec<f32> = pairs
        .iter()
        .map(|pair| pair.features.dot(weights).exp())
        .collect();
    // Against odds of 1 that a unit still holds.
    let mut totals = vec![1.0; chances.len()];
    for (pair, odds) in pairs.iter().zip(&odds) {
        totals[pair.older] += odds;
    }
    let mut passed = vec![0.0; pairs.len()];
    for _ in 0..STEPS {
        let kept: Vec<f32> = chances
            .iter()
            .zip(&totals)
            .map(|(chance, total)| chance / total)
            .collect();
        chances.clone_from(&kept);
        for ((pair, odds), passed) in pairs.iter().zip(&odds).zip(&mut passed) {
            chances[pair.newer] += kept[pair.older] * odds;
            *passed += kept[pair.older] * odds;
        }
    }
    (chances, passed)
}

/// What two candidates are compared by.
struct Traits {
    /// The content words that are not the question's, each with its rarity from 0 to 1.
    words: FxHashMap<String, f32>,
    forms: FxHashSet<String>,
    tells_change: bool,
    lacks_kind: bool,
}

impl Traits {
    fn of(reading: &Reading, at: usize) -> Self {
        let (view, candidate) = (reading.view, &reading.candidates[at]);
        let words = content_words(&candidate.unit.text)
            .into_iter()
            .map(|word| word.term);
        let rarity = |term: String| {
            let idf = view.idf(view.keywords.frequency(Field::Body, &term) as usize);
            (term, (idf / view.idf(2)).min(1.0).powi(2))
        };
        Self {
            words: words
                .filter(|term| reading.terms.position_of(term).is_none())
                .map(rarity)
                .collect(),
            forms: value_forms(&candidate.unit.text),
            tells_change: CHANGE_WORDS
                .split('|')
                .any(|it| find(&candidate.key, it).is_some()),
            lacks_kind: reading.has_kind(at) == Some(false),
        }
    }
}

fn features(
    reading: &Reading,
    (older, old_traits): (usize, &Traits),
    (newer, traits): (usize, &Traits),
) -> Succession {
    let (old, new): (&Candidate, &Candidate) =
        (&reading.candidates[older], &reading.candidates[newer]);
    let both = reading.share(|term| old.has_anywhere(term) && new.has_anywhere(term));
    let either = reading.share(|term| old.has_anywhere(term) || new.has_anywhere(term));
    let same_words = both / either.max(f32::EPSILON);
    let shared = traits
        .words
        .iter()
        .filter(|(word, _)| old_traits.words.contains_key(*word));
    let same_form = f32::from(!traits.forms.is_disjoint(&old_traits.forms));
    let latest = f32::from(reading.wants_latest);
    Succession {
        constant: 1.0,
        latest,
        same_words,
        latest_same_words: latest * same_words,
        words: reading.share(|term| new.has_anywhere(term)),
        shared_words: shared.map(|(_, rarity)| rarity).sum::<f32>().ln_1p(),
        likeness: reading.likeness(older, newer),
        same_form,
        asked_form: same_form * f32::from(reading.asked.is_some_and(|it| it != Asked::Name)),
        tells_change: f32::from(traits.tells_change) * (1.0 - latest),
        lacks_kind: f32::from(traits.lacks_kind),
        is_open: f32::from(new.unit.is_open()),
        score_gap: (reading.score(newer) - reading.score(older)).min(0.0),
        closeness_gap: (reading.closeness[newer] - reading.closeness[older]).min(0.0),
        fit_gap: (new.fit - old.fit).min(0.0),
        from_undated: f32::from(old.note.stated_date.is_none()),
        from_whole: f32::from(old.unit.kind.is_whole()),
    }
}

/// The forms of the values in `text`: `$9` for a price, `9 mg` for a dose, `9:9` for a time, `a9` for a code.
fn value_forms(text: &str) -> FxHashSet<String> {
    let trimmed = text
        .split_whitespace()
        .map(|word| word.trim_end_matches([',', '.', ';', ':', ')']));
    let words: Vec<_> = trimmed.collect();
    let mut forms = FxHashSet::default();
    for (at, word) in words
        .iter()
        .enumerate()
        .filter(|(_, it)| it.contains(char::is_numeric))
    {
        let class = |c: char| match c {
            '.' | ',' | '0'..='9' => '9',
            _ if c.is_alphabetic() => 'a',
            _ => c,
        };
        let mut form: Vec<char> = word.chars().map(class).collect();
        form.dedup();
        let form = String::from_iter(form);
        let measure = words
            .get(at + 1)
            .filter(|it| it.chars().count() <= MAX_MEASURE_CHARS && !content_words(it).is_empty());
        forms.insert(match (form == "9", measure) {
            (true, Some(measure)) => format!("9 {measure}"),
            (true, None) => "9".repeat(word.len()),
            (false, _) => form,
        });
    }
    forms.extend(date_range(text).map(|_| "date".to_owned()));
    forms
}
