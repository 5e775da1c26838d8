//! A cross-encoder, which reads a query and a passage together.

use rayon::prelude::*;

use super::Model;
use crate::prepared::Section;
use crate::usage::Pooling;
use crate::{Error, LoadOptions, Result, dot};

/// Scores how well passages answer a query. It is slower than comparing vectors, and more exact.
pub struct Reranker {
    model: Model,
    /// Weights, then biases.
    pooler: Section<f32>,
    classifier: Section<f32>,
}

impl Reranker {
    /// Loads a BERT cross-encoder by Hugging Face id or from a folder.
    pub fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        let (model, prepared) = Model::load(spec, "rerank", options, |model, tensors, out, _| {
            let width = model.network.shape.width;
            if !tensors.has("pooler.dense.weight")
                || !tensors
                    .matrix("classifier.weight", width)
                    .is_ok_and(|matrix| matrix.rows == 1)
            {
                return Err(Error::unsupported(
                    "it is not a BERT cross-encoder with one score",
                ));
            }
            out.add(
                "pooler",
                &tensors.layer("pooler.dense", width, width, width)?.concat(),
            )?;
            out.add(
                "classifier",
                &tensors.layer("classifier", 1, width, 1)?.concat(),
            )
        })?;
        Ok(Self {
            model,
            pooler: prepared.section("pooler")?,
            classifier: prepared.section("classifier")?,
        })
    }

    /// One logit for each passage, computed on the caller's current rayon pool. Higher is better.
    pub fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>> {
        passages
            .par_iter()
            .with_max_len(1)
            .map(|passage| self.score_one(query, passage))
            .collect()
    }

    fn score_one(&self, query: &str, passage: &str) -> Result<f32> {
        let Model {
            tokenizer,
            network,
            isa,
            ..
        } = &self.model;
        let first = network
            .run(
                *isa,
                &[tokenizer.encode(query, Some(passage))?],
                Pooling::First,
            )?
            .swap_remove(0);
        let width = first.len();
        let (weights, biases) = self.pooler.split_at(width * width);
        let pooled: Vec<f32> = weights
            .chunks(width)
            .zip(biases)
            .map(|(row, bias)| (dot(row, &first) + bias).tanh())
            .collect();
        Ok(dot(&pooled, &self.classifier[..width]) + self.classifier[width])
    }
}
