//! A cross-encoder, which reads a query and a passage together.

use rayon::prelude::*;

use super::shape::Family;
use super::{Model, stacks};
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
    /// Loads a BERT or XLM-RoBERTa cross-encoder by Hugging Face id or from a folder.
    pub fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        let (model, prepared) = Model::load(spec, "rerank", options, |model, tensors, out, _| {
            let width = model.network.shape.width;
            // The two families compute the score alike, and name its layers differently.
            let (pooler, classifier) = match model.network.shape.family {
                Family::XlmRoberta { .. } => ("classifier.dense", "classifier.out_proj"),
                Family::Bert | Family::ModernBert { .. } => ("pooler.dense", "classifier"),
            };
            if !tensors.has(&format!("{pooler}.weight"))
                || !tensors
                    .matrix(&format!("{classifier}.weight"), width)
                    .is_ok_and(|matrix| matrix.rows == 1)
            {
                return Err(Error::unsupported(
                    "it is not a BERT or XLM-RoBERTa cross-encoder with one score",
                ));
            }
            out.add(
                "pooler",
                &tensors.layer(pooler, width, width, width)?.concat(),
            )?;
            out.add(
                "classifier",
                &tensors.layer(classifier, 1, width, 1)?.concat(),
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
        let scores = stacks(passages, query.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|stack| self.score_stack(query, stack))
            .collect::<Result<Vec<_>>>()?;
        Ok(scores.concat())
    }

    fn score_stack(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>> {
        let Model {
            tokenizer,
            network,
            isa,
            ..
        } = &self.model;
        let pairs = passages
            .iter()
            .map(|passage| tokenizer.encode(query, Some(passage)))
            .collect::<Result<Vec<_>>>()?;
        let vectors = network.run(*isa, &pairs, Pooling::First)?;
        Ok(vectors.iter().map(|first| self.logit(first)).collect())
    }

    /// The score of a pair, from the vector of its `first` token.
    fn logit(&self, first: &[f32]) -> f32 {
        let width = first.len();
        let (weights, biases) = self.pooler.split_at(width * width);
        let pooled: Vec<f32> = weights
            .chunks(width)
            .zip(biases)
            .map(|(row, bias)| (dot(row, first) + bias).tanh())
            .collect();
        dot(&pooled, &self.classifier[..width]) + self.classifier[width]
    }
}
