//! The weights of the ranking, which `benches/fit.py` writes into `weights.json`.
//!
//! A sum of weighted features is a logarithm of odds. A score is that sum over [`SHARPNESS`].

mod features;
mod units;

use notegraph_graph::expand::StepFeatures;
use serde::{Deserialize, Serialize};

pub(crate) use self::features::{Addition, Need, NoteFeatures, SubjectFeatures};
pub(crate) use self::units::{Succession, UnitFeatures};

/// Brings the score of a good hit to about 1.
pub(crate) const SHARPNESS: f32 = 20.0;

/// The weight of each feature of the ranking.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    pub(crate) hybrid: NoteFeatures,
    /// Also for a search that finds no vectors.
    pub(crate) keyword: NoteFeatures,
    pub(crate) semantic: NoteFeatures,
    /// The odds that a note with a vector is on the query's subject at all.
    pub(crate) on_subject: SubjectFeatures,
    /// The odds of a note that completes the first hit, and of one that an edge leads to.
    pub(crate) completion: Route,
    pub(crate) step: Route,
    pub(crate) edge: StepFeatures,
    /// For answers with no chat model. `benches/answers/fit.py` writes these.
    pub(crate) with_reader: Answering,
    pub(crate) without_reader: Answering,
}

/// How units are chosen and judged.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Answering {
    /// The odds of a unit against the others.
    pub unit: ByLength,
    /// The odds that a newer unit has replaced an older one.
    pub succession: Succession,
    /// The odds that the best unit answers the question.
    pub verdict: ByLength,
}

/// A short question asks for one fact, and a long one often spans notes. They need other weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ByLength {
    short: UnitFeatures,
    /// What is added to those for a long question.
    long: UnitFeatures,
}

impl ByLength {
    /// `longness` is from 0 to 1.
    pub fn score(&self, features: &UnitFeatures, longness: f32) -> f32 {
        features.dot(&self.short) + longness * features.dot(&self.long)
    }
}

/// A way in which a note can be wanted besides on its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Route {
    pub need: Need,
    pub addition: Addition,
}

impl Default for Weights {
    fn default() -> Self {
        serde_json::from_str(include_str!("weights.json")).expect("the fitter writes valid weights")
    }
}
