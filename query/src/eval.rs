//! Scores search against labelled queries.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::engine::Engine;
use crate::error::Result;
use crate::search::{Ranker, SearchRequest};
use crate::view::View;

/// A query and the notes that answer it.
#[derive(Debug, Clone)]
pub struct LabelledQuery {
    /// What a person would type.
    pub query: String,
    /// The gain of each relevant note, by path.
    pub relevant: FxHashMap<String, f64>,
}

/// Means over the queries. nDCG takes the labels as linear gains.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Scores {
    /// How many queries were scored.
    pub queries: usize,
    /// Normalised discounted cumulative gain of the first five hits.
    pub ndcg_at_5: f64,
    /// The same for ten.
    pub ndcg_at_10: f64,
    /// The share of the relevant notes among the first five hits.
    pub recall_at_5: f64,
    /// The same for ten.
    pub recall_at_10: f64,
    /// The share of the queries with a relevant note among the first three hits.
    pub success_at_3: f64,
    /// The reciprocal rank of the first relevant note among ten.
    pub mrr_at_10: f64,
    /// The queries with no relevant note among ten hits.
    pub missed: Vec<String>,
}

impl Engine {
    /// Runs each query with the settings of `template`, on all cores.
    pub fn evaluate(&self, queries: &[LabelledQuery], template: &SearchRequest) -> Result<Scores> {
        let gains = |labelled: &LabelledQuery| -> Result<Vec<f64>> {
            let view = View::of(self)?;
            let request = SearchRequest {
                query: labelled.query.clone(),
                limit: 10,
                ..template.clone()
            };
            let ranking = Ranker::new(&view, &request)?.rank(&request)?;
            let notes = ranking
                .iter()
                .filter_map(|ranked| view.catalog.note(ranked.id));
            Ok(notes
                .map(|note| labelled.relevant.get(&note.path).copied().unwrap_or(0.0))
                .collect())
        };
        let all: Vec<Vec<f64>> = queries.par_iter().map(gains).collect::<Result<_>>()?;
        let mean = |measure: &dyn Fn(&[f64], &[f64]) -> f64| {
            let each = all.iter().zip(queries).map(|(gains, labelled)| {
                let mut ideal: Vec<f64> = labelled.relevant.values().copied().collect();
                ideal.sort_by(|a, b| b.total_cmp(a));
                measure(gains, &ideal)
            });
            each.sum::<f64>() / queries.len().max(1) as f64
        };
        let missed = all
            .iter()
            .zip(queries)
            .filter(|(gains, _)| found(gains, 10) == 0.0);
        Ok(Scores {
            queries: queries.len(),
            ndcg_at_5: mean(&|gains, ideal| discounted(gains, 5) / discounted(ideal, 5)),
            ndcg_at_10: mean(&|gains, ideal| discounted(gains, 10) / discounted(ideal, 10)),
            recall_at_5: mean(&|gains, ideal| found(gains, 5) / ideal.len() as f64),
            recall_at_10: mean(&|gains, ideal| found(gains, 10) / ideal.len() as f64),
            success_at_3: mean(&|gains, _| found(gains, 3).min(1.0)),
            mrr_at_10: mean(&|gains, _| {
                gains
                    .iter()
                    .position(|&gain| gain > 0.0)
                    .map_or(0.0, |at| 1.0 / (at + 1) as f64)
            }),
            missed: missed.map(|(_, labelled)| labelled.query.clone()).collect(),
        })
    }
}

fn discounted(gains: &[f64], depth: usize) -> f64 {
    gains
        .iter()
        .take(depth)
        .zip(2_u32..)
        .map(|(gain, rank)| gain / f64::from(rank).log2())
        .sum()
}

fn found(gains: &[f64], depth: usize) -> f64 {
    gains.iter().take(depth).filter(|&&gain| gain > 0.0).count() as f64
}
