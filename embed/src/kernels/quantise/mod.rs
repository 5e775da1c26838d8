//! Floats to bytes, in runs of 64 or 128 that each have a scale of their own.
//!
//! AVX2 multiplies bytes twice as fast if it may keep its sums in 16 bits, so the scales are chosen to make
//! that exact for any input. A run has two *halves*: the values whose index modulo four is 0 or 1, and
//! the rest. Each half feeds one 16-bit sum, which by Cauchy–Schwarz is at most the product of the lengths
//! of its activations and its weights. Both lengths are bounded here, and so is each pair of weights, whose
//! products the instruction adds with saturation.
//!
//! Those are the bounds of [`Bits::Eight`]. [`Bits::Seven`] is only for sums in 32 bits, and bounds each
//! value instead.

mod activations;
mod weights;

pub(crate) use activations::{Activations, Band, RowBlock};
pub(crate) use weights::{Packed, WeightBlock, pack};

/// Inputs that are stored together.
pub(crate) const BLOCK: usize = 64;
/// Each step of a product takes four inputs of a block.
pub(crate) const STEPS: usize = BLOCK / 4;
/// In [`Bits::Seven`], a block starts with this many triples of steps, whose first two are paired.
pub(crate) const TRIPLES: usize = STEPS / 3;
/// Rows that a product handles at once.
pub(crate) const ROWS: usize = 6;
/// Output columns whose weights lie together.
pub(crate) const PANEL: usize = 16;

const BYTE_LIMIT: f32 = 127.0;
/// In [`Bits::Seven`], the sum of an activation and a weight fits in a byte.
const SEVEN_BIT_ACTIVATION_LIMIT: f32 = 64.0;
const SEVEN_BIT_WEIGHT_LIMIT: f32 = BYTE_LIMIT - SEVEN_BIT_ACTIVATION_LIMIT;
const ACTIVATION_LENGTH: f32 = 169.0;
const WEIGHT_LENGTH: f32 = 185.0;
/// Rounding the 64 values of a half lengthens them by √64 / 2 at most.
const ROUNDING: f32 = 4.0;
const _: () =
    assert!((ACTIVATION_LENGTH + ROUNDING) * (WEIGHT_LENGTH + ROUNDING) < i16::MAX as f32);

/// How many blocks share a scale. Longer runs are a little faster, and their rounding error is larger.
#[derive(Clone, Copy, Default)]
pub(crate) enum Run {
    #[default]
    Short = 1,
    Long = 2,
}

/// How much of a byte the values of a product use.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Bits {
    #[default]
    Eight,
    /// Leaves room for the additions of Winograd's inner product.
    Seven,
}

/// How a product's activations and weights are quantised.
#[derive(Clone, Copy, Default)]
pub(crate) struct Format {
    pub(crate) run: Run,
    pub(crate) bits: Bits,
}

/// One instruction, where `f32::max` takes several to handle NaN.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
