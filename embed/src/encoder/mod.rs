//! The built-in encoder: BERT, XLM-RoBERTa and ModernBERT in int8, straight from a publisher's files.

mod checkpoint;
mod convert;
mod forward;
mod network;
mod reranker;
mod shape;

use std::path::Path;

use checkpoint::{Checkpoint, Tensors};
use network::Network;
use rayon::prelude::*;
pub use reranker::Reranker;
use shape::Shape;

use crate::hub::{self, Wanted};
use crate::kernels::Isa;
use crate::kernels::quantise::Bits;
use crate::prepared::{Prepared, Writer};
use crate::tokenizer::{self, Tokenizer};
use crate::usage::{self, Pooling, Usage};
use crate::{Embedded, Embedder, LoadOptions, ModelInfo, Result, sample, unit};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const FILES: Wanted = Wanted {
    required: &[CONFIG, TOKENIZER, WEIGHTS],
    optional: &usage::FILES,
};

/// Short texts are stacked up to about this many bytes, so that they share one pass over the weights.
const STACK_BYTES: usize = 800;

/// What an embedding model and a cross-encoder have in common.
struct Model {
    tokenizer: Tokenizer,
    network: Network,
    usage: Usage,
    isa: Isa,
}

impl Model {
    /// Maps the model's prepared file for this `purpose`, which `finish` completes when it is first made.
    fn load(
        spec: &str,
        purpose: &str,
        options: &LoadOptions,
        finish: impl Fn(Self, &Tensors, &mut Writer, blake3::Hash) -> Result<()> + Sync,
    ) -> Result<(Self, Prepared)> {
        hub::open(spec, &FILES, options, |folder| {
            let sources = FILES.paths(folder);
            let key = format!("{purpose} {:?} {}", fastest_bits(), folder.display());
            let prepared = Prepared::open_or_build(&options.cache_dir, &key, &sources, |out| {
                let checkpoint = Checkpoint::open(&folder.join(WEIGHTS))?;
                let tensors = checkpoint.tensors()?;
                let (weights_hash, rest_hash) = rayon::join(
                    || checkpoint.hash(),
                    || Self::prepare(spec, folder, &tensors, out),
                );
                let hash =
                    blake3::hash(&[*weights_hash?.as_bytes(), *rest_hash?.as_bytes()].concat());
                finish(Self::open(&out.preview()?, folder)?, &tensors, out, hash)
            })?;
            Ok((Self::open(&prepared, folder)?, prepared))
        })
    }

    /// Returns a hash of everything but the weights that decides the vectors.
    fn prepare(
        spec: &str,
        folder: &Path,
        tensors: &Tensors,
        out: &mut Writer,
    ) -> Result<blake3::Hash> {
        let shape = Shape::read(&folder.join(CONFIG))?;
        let pooling = if shape.is_modern() {
            Pooling::First
        } else {
            Pooling::Mean
        };
        let usage = Usage::read(folder, spec, pooling, shape.positions)?;
        out.add_json("usage", &usage)?;
        convert::write_tables(tensors, &shape, usage.max_tokens, out)?;
        let tokenizer = tokenizer::Source::read(&folder.join(TOKENIZER))?;
        tokenizer.write(out)?;
        // A first, rougher quantisation reads the sample, which shows how to balance the second.
        let observed = out.draft(|out| {
            convert::write_products(tensors, &shape, fastest_bits(), &[], out)?;
            Self::open(&out.preview()?, folder)?.observe()
        })?;
        convert::write_products(tensors, &shape, fastest_bits(), &observed, out)?;
        Ok(blake3::hash(
            serde_json::json!([shape, usage, tokenizer.hash.to_string()])
                .to_string()
                .as_bytes(),
        ))
    }

    /// For each product in order, the sum of squares of each of its inputs over the sample.
    fn observe(&self) -> Result<Vec<Vec<f32>>> {
        let observe = |texts: &[&str]| {
            let texts = texts
                .iter()
                .map(|text| self.tokenizer.encode(text, None))
                .collect::<Result<Vec<_>>>()?;
            self.network.observe(self.isa, &texts)
        };
        let mut parts = sample::PASSAGES
            .par_chunks(4)
            .map(observe)
            .collect::<Result<Vec<_>>>()?;
        let mut sums = parts.pop().unwrap_or_default();
        for part in &parts {
            sums.iter_mut()
                .flatten()
                .zip(part.iter().flatten())
                .for_each(|(sum, value)| *sum += value);
        }
        Ok(sums)
    }

    fn open(prepared: &Prepared, folder: &Path) -> Result<Self> {
        let usage: Usage = prepared.json("usage")?;
        Ok(Self {
            tokenizer: Tokenizer::open(prepared, usage.max_tokens)?,
            network: Network::open(
                prepared,
                Checkpoint::open(&folder.join(WEIGHTS))?,
                fastest_bits(),
            )?,
            usage,
            isa: Isa::chosen().1,
        })
    }
}

/// Weights are packed for the instruction set of this process.
fn fastest_bits() -> Bits {
    Isa::chosen().1.fastest_bits()
}

pub(crate) struct Encoder {
    model: Model,
    info: ModelInfo,
}

impl Encoder {
    pub(crate) fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        let (model, prepared) = Model::load(spec, "embed", options, |model, _, out, hash| {
            let id = crate::model_id(usage::short_name(spec), hash);
            let info = ModelInfo {
                id,
                max_tokens: model.usage.max_tokens,
                ..ModelInfo::default()
            };
            out.add_json("info", &sample::measure(&Self { model, info })?)
        })?;
        Ok(Self {
            model,
            info: prepared.json("info")?,
        })
    }

    fn embed(&self, prefix: &str, texts: &[&str]) -> Result<Embedded> {
        let Model {
            tokenizer,
            network,
            usage,
            isa,
        } = &self.model;
        let texts = texts
            .iter()
            .map(|text| tokenizer.encode(&format!("{prefix}{text}"), None))
            .collect::<Result<Vec<_>>>()?;
        let vectors = network
            .run(*isa, &texts, usage.pooling)?
            .into_iter()
            .map(unit)
            .collect::<Result<_>>()?;
        Ok(Embedded {
            vectors,
            tokens: texts.iter().map(|text| text.len()).sum(),
        })
    }
}

impl Embedder for Encoder {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Embedded> {
        // Threads take stacks in turn, so they all end on short ones at about the same time.
        crate::longest_first(texts, |texts| {
            let embed = |(index, stack)| {
                Ok((
                    index,
                    self.embed(&self.model.usage.prefixes.passage, stack)?,
                ))
            };
            let mut parts = stacks(texts, 0)
                .into_iter()
                .enumerate()
                .par_bridge()
                .map(embed)
                .collect::<Result<Vec<_>>>()?;
            parts.sort_by_key(|(index, _)| *index);
            Ok(parts.into_iter().map(|(_, part)| part).collect())
        })
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self
            .embed(&self.model.usage.prefixes.query, &[text])?
            .vectors
            .swap_remove(0))
    }
}

/// Cuts `texts` into runs of about [`STACK_BYTES`], or fewer if a thread would otherwise stay idle. Each text
/// is read together with `added_bytes` of other text.
fn stacks<'a>(texts: &'a [&'a str], added_bytes: usize) -> Vec<&'a [&'a str]> {
    // Even an empty text has its special tokens.
    let size = |text: &str| text.len() + added_bytes + 8;
    let limit = STACK_BYTES
        .min(texts.iter().map(|text| size(text)).sum::<usize>() / rayon::current_num_threads());
    let (mut stacks, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, text) in texts.iter().enumerate() {
        if index > start && bytes + size(text) > limit {
            stacks.push(&texts[start..index]);
            (start, bytes) = (index, 0);
        }
        bytes += size(text);
    }
    stacks.extend(Some(&texts[start..]).filter(|rest| !rest.is_empty()));
    stacks
}
