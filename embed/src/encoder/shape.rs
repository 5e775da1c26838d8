//! A model's architecture, from its `config.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::kernels::linear::GROUP;
use crate::kernels::math::Activation;
use crate::kernels::quantise::{Bits, Format, Run};
use crate::usage::read_json;
use crate::{Error, Result};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Family {
    /// Learned positions, and a norm after each part of a layer.
    Bert,
    /// BERT, but the table of positions starts with rows that no text uses.
    XlmRoberta { unused_positions: usize },
    /// Rotary positions, a norm before each part, a gated feed-forward part, and layers that see a window.
    ModernBert {
        global_every: usize,
        reach: usize,
        global_theta: f64,
        local_theta: f64,
    },
}

impl Family {
    /// The row of a text's first token in the table of positions.
    pub(super) fn first_position(self) -> usize {
        match self {
            Self::XlmRoberta { unused_positions } => unused_positions,
            Self::Bert | Self::ModernBert { .. } => 0,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Shape {
    pub(super) family: Family,
    pub(super) layers: usize,
    pub(super) width: usize,
    pub(super) head_size: usize,
    /// The width inside the feed-forward part.
    pub(super) inner: usize,
    /// The most tokens that a text can have.
    pub(super) positions: usize,
    pub(super) activation: Activation,
    pub(super) epsilon: f32,
}

impl Shape {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let config = read_json(path)?;
        let missing = |key: &str| Error::unsupported(format!("its config.json gives no {key}"));
        let size = |key: &str| {
            let size = config[key]
                .as_u64()
                .filter(|size| (1..1 << 24).contains(size));
            size.map(|size| size as usize).ok_or_else(|| missing(key))
        };
        let theta = |key: &str, layers: &str| {
            config[key]
                .as_f64()
                .or(config["rope_parameters"][layers]["rope_theta"].as_f64())
                .ok_or_else(|| missing(key))
        };
        let is_absolute = config["position_embedding_type"]
            .as_str()
            .is_none_or(|kind| kind == "absolute");
        let like_bert = |family| {
            let epsilon = config["layer_norm_eps"].as_f64().unwrap_or(1e-12);
            (family, &config["hidden_act"], epsilon)
        };
        let (family, activation, epsilon) = match config["model_type"].as_str().unwrap_or("unknown")
        {
            "bert" | "xlm-roberta" if !is_absolute => {
                return Err(Error::unsupported("its positions are not absolute"));
            }
            "bert" => like_bert(Family::Bert),
            // Positions count on from the id of the padding token.
            "xlm-roberta" => like_bert(Family::XlmRoberta {
                unused_positions: size("pad_token_id")? + 1,
            }),
            "modernbert" => {
                let global_theta = theta("global_rope_theta", "full_attention")?;
                let family = Family::ModernBert {
                    global_every: size("global_attn_every_n_layers")?,
                    reach: size("local_attention")? / 2,
                    global_theta,
                    local_theta: theta("local_rope_theta", "sliding_attention")
                        .unwrap_or(global_theta),
                };
                (
                    family,
                    &config["hidden_activation"],
                    config["norm_eps"].as_f64().unwrap_or(1e-5),
                )
            }
            other => {
                return Err(Error::unsupported(format!(
                    "it is of the type {other}, not BERT, XLM-RoBERTa or ModernBERT"
                )));
            }
        };
        let activation = match activation.as_str().unwrap_or("gelu") {
            "gelu" | "gelu_new" | "gelu_pytorch_tanh" => Activation::Gelu,
            "silu" | "swish" => Activation::Silu,
            other => return Err(Error::unsupported(format!("its activation is {other}"))),
        };
        let (width, inner) = (size("hidden_size")?, size("intermediate_size")?);
        let shape = Self {
            family,
            layers: size("num_hidden_layers")?,
            width,
            head_size: width / size("num_attention_heads")?,
            inner,
            positions: size("max_position_embeddings")?.saturating_sub(family.first_position()),
            activation,
            epsilon: epsilon as f32,
        };
        if width % GROUP != 0
            || !shape.expanded().is_multiple_of(GROUP)
            || ![32, 64, 128].contains(&shape.head_size)
        {
            let head = shape.head_size;
            return Err(Error::unsupported(format!(
                "it has unusual sizes: {width} wide, {inner} inside, heads of {head}"
            )));
        }
        Ok(shape)
    }

    pub(super) fn is_modern(&self) -> bool {
        matches!(self.family, Family::ModernBert { .. })
    }

    /// The outputs of the first feed-forward product, gates included.
    pub(super) fn expanded(&self) -> usize {
        if self.is_modern() {
            2 * self.inner
        } else {
            self.inner
        }
    }

    /// The inputs of each of a layer's four products, and how they are quantised.
    ///
    /// Runs are short where huge activations stand beside small ones: inside the feed-forward part,
    /// and anywhere in BERT's stream. BERT's first and last products lose too much in seven bits.
    pub(super) fn products(&self, fastest: Bits) -> [(usize, Format); 4] {
        let format = |run, bits| Format { run, bits };
        let long = format(Run::Long, fastest);
        let short = format(Run::Short, fastest);
        let finest = format(Run::Short, Bits::Eight);
        let [project, mix, expand, contract] = match self.family {
            Family::ModernBert { .. } => [long, long, long, short],
            Family::Bert | Family::XlmRoberta { .. } => [finest, short, short, finest],
        };
        [
            (self.width, project),
            (self.width, mix),
            (self.width, expand),
            (self.inner, contract),
        ]
    }

    /// How many of a text's leading tokens must come out of `layer` for the first token's final vector.
    pub(super) fn needed_for_first(&self, layer: usize) -> usize {
        (layer + 1..self.layers).fold(1, |needed, later| {
            needed.saturating_add(self.reach(later).unwrap_or(usize::MAX))
        })
    }

    /// How far a token sees to either side in `layer`, if not all the way.
    pub(super) fn reach(&self, layer: usize) -> Option<usize> {
        match self.family {
            Family::ModernBert {
                global_every,
                reach,
                ..
            } if !layer.is_multiple_of(global_every) => Some(reach),
            _ => None,
        }
    }
}
