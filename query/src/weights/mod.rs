//! The weights of the ranking, which `benches/fit.py` writes into `weights.json`.
//!
//! A sum of weighted features is a logarithm of odds. A score is that sum over [`SHARPNESS`].

mod features;

use notegraph_graph::expand::StepFeatures;
use serde::{Deserialize, Serialize};

pub(crate) use self::features::{Addition, Need, NoteFeatures, SubjectFeatures};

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
