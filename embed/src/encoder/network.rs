//! A transformer's mapped weights, and its first and last steps.

use std::cell::RefCell;

use tokenizers::Encoding;

use super::checkpoint::{Checkpoint, Matrix};
use super::convert::PRODUCTS;
use super::forward::{Pass, Workspace, rows, stack};
use super::shape::Shape;
use crate::kernels::linear::Linear;
use crate::kernels::quantise::{Bits, Format, WeightBlock};
use crate::kernels::{Isa, Plain, dispatch, math};
use crate::prepared::{Prepared, Section};
use crate::usage::Pooling;
use crate::{Error, Result};

pub(super) struct Product {
    blocks: Section<WeightBlock>,
    terms: Section<f32>,
    inputs: usize,
    format: Format,
}

impl Product {
    pub(super) fn linear(&self) -> Linear<'_> {
        Linear::new(&self.blocks, &self.terms, self.inputs, self.format)
    }
}

pub(super) struct Layer {
    /// To queries, keys and values.
    pub(super) project: Product,
    /// From the heads' results back to the stream.
    pub(super) mix: Product,
    pub(super) expand: Product,
    pub(super) contract: Product,
    /// The norms that follow the attention part and the feed-forward part.
    pub(super) norms: [Section<f32>; 2],
    /// The rotary table, if the model has one.
    pub(super) turns: Option<Section<f32>>,
    pub(super) reach: Option<usize>,
}

pub(super) struct Network {
    pub(super) shape: Shape,
    pub(super) first_norm: Section<f32>,
    pub(super) layers: Vec<Layer>,
    checkpoint: Checkpoint,
    tokens: Matrix,
    /// BERT's vectors for positions and for the two texts of a pair.
    learned: Option<[Section<f32>; 2]>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Network {
    pub(super) fn open(prepared: &Prepared, checkpoint: Checkpoint, bits: Bits) -> Result<Self> {
        let shape: Shape = prepared.json("shape")?;
        let layer = |layer: usize| {
            let product = |index: usize| {
                let (inputs, format) = shape.products(bits)[index];
                let name = format!("{layer}.{}", PRODUCTS[index]);
                Ok(Product {
                    blocks: prepared.section(&name)?.populate(),
                    terms: prepared.section(&format!("{name}.terms"))?,
                    inputs,
                    format,
                })
            };
            let reach = shape.reach(layer);
            let turns = if reach.is_some() {
                "local_turns"
            } else {
                "global_turns"
            };
            Ok(Layer {
                project: product(0)?,
                mix: product(1)?,
                expand: product(2)?,
                contract: product(3)?,
                norms: [
                    prepared.section(&format!("{layer}.norm0"))?,
                    prepared.section(&format!("{layer}.norm1"))?,
                ],
                turns: shape
                    .is_modern()
                    .then(|| prepared.section(turns))
                    .transpose()?,
                reach,
            })
        };
        let learned = || Ok([prepared.section("positions")?, prepared.section("types")?]);
        Ok(Self {
            shape,
            first_norm: prepared.section("first_norm")?,
            layers: (0..shape.layers).map(layer).collect::<Result<_>>()?,
            checkpoint,
            tokens: prepared.json("tokens")?,
            learned: (!shape.is_modern()).then(learned).transpose()?,
        })
    }

    /// One pooled vector for each text, computed on this thread. The texts share each pass over the weights.
    pub(super) fn run(
        &self,
        isa: Isa,
        texts: &[Encoding],
        pooling: Pooling,
    ) -> Result<Vec<Vec<f32>>> {
        WORKSPACE.with_borrow_mut(|workspace| self.run_in(workspace, isa, texts, pooling))
    }

    /// For each product in order, the sum of squares of each of its inputs over `texts`.
    pub(super) fn observe(&self, isa: Isa, texts: &[Encoding]) -> Result<Vec<Vec<f32>>> {
        let mut workspace = Workspace::observing();
        self.run_in(&mut workspace, isa, texts, Pooling::Mean)?;
        Ok(workspace.observed())
    }

    fn run_in(
        &self,
        workspace: &mut Workspace,
        isa: Isa,
        texts: &[Encoding],
        pooling: Pooling,
    ) -> Result<Vec<Vec<f32>>> {
        if texts.iter().any(Encoding::is_empty) {
            return Err(Error::inference("its tokenizer gave no tokens"));
        }
        let width = self.shape.width;
        let spans = stack(texts.iter().map(Encoding::len));
        let stream = workspace.stream.take(rows(&spans) * width);
        for (text, span) in texts.iter().zip(&spans) {
            self.look_up(text, &mut stream[span.start * width..span.end * width])?;
        }
        let pass = Pass {
            network: self,
            spans: &spans,
            first_only: pooling == Pooling::First,
        };
        let rows = dispatch!(isa, s => pass.run(s, workspace));
        Ok(match pooling {
            Pooling::First => rows.chunks(width).map(<[f32]>::to_vec).collect(),
            Pooling::Mean => spans
                .iter()
                .map(|span| mean(&rows[span.start * width..span.end * width], width))
                .collect(),
        })
    }

    fn look_up(&self, text: &Encoding, rows: &mut [f32]) -> Result<()> {
        let width = self.shape.width;
        for (position, row) in rows.chunks_exact_mut(width).enumerate() {
            self.checkpoint
                .read_rows(&self.tokens, text.get_ids()[position] as usize, row)?;
            if let Some([positions, types]) = &self.learned {
                let kind = (text.get_type_ids()[position] as usize * width)
                    .min(types.len().saturating_sub(width));
                math::add(Plain, row, &positions[position * width..]);
                math::add(Plain, row, &types[kind..]);
            }
        }
        Ok(())
    }
}

fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; width];
    rows.chunks_exact(width)
        .for_each(|row| math::add(Plain, &mut sum, row));
    sum.iter()
        .map(|value| value / (rows.len() / width) as f32)
        .collect()
}
