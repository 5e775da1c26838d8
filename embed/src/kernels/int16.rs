//! Attention's products in 16-bit integers, with one scale for each matrix of a head.

use std::ops::Range;

use super::precision::{Operand, Precision};
use super::{Buffer, Simd};

/// The largest component of a query or key. With 128 in a head, their products add up below 2³¹.
const ROW_LIMIT: f32 = 4095.0;
/// The largest value, and the sum of a query's weights. So the weighted sum stays near 2³⁰ at most.
const WORD_LIMIT: f32 = i16::MAX as f32;
/// Keeps the scale of a matrix of zeros, and the product of two such scales, a normal float.
const SMALLEST_PEAK: f32 = 1e-12;

/// Vector operations on words that hold two `i16`.
pub(crate) trait Pairs: Simd {
    /// Rounds two vectors to `i16`, all of `first` and then all of `second`.
    fn round_in_order(self, first: Self::Floats, second: Self::Floats) -> Self::Floats;
    /// Rounds two vectors to `i16`, with a lane of each in every word.
    fn round_interleaved(self, low: Self::Floats, high: Self::Floats) -> Self::Floats;
    /// Adds both products of each word of `a` and `b` to the `i32` in that lane of `sums`.
    fn dot_pairs(self, sums: Self::Floats, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn ints_to_floats(self, ints: Self::Floats) -> Self::Floats;
}

/// Two `i16` in each word.
pub(crate) struct Int16;

impl<S: Pairs> Precision<S> for Int16 {
    const PER_WORD: usize = 2;

    #[inline(always)]
    fn pack_rows<'a>(s: S, rows: &'a [f32], buffer: &'a mut Buffer) -> Operand<'a> {
        let scale = peak(s, rows) / ROW_LIMIT;
        let inverse = s.splat(scale.recip());
        let words = buffer.take(rows.len() / 2);
        let inputs = rows.chunks_exact(2 * S::LANES);
        for (out, two) in words.chunks_exact_mut(S::LANES).zip(inputs) {
            s.store(out, pack_two(s, two, inverse));
        }
        Operand { words, scale }
    }

    #[inline(always)]
    fn pack_columns<'a>(s: S, rows: &'a [f32], size: usize, buffer: &'a mut Buffer) -> Operand<'a> {
        let scale = peak(s, rows) / WORD_LIMIT;
        let inverse = s.splat(scale.recip());
        let words = buffer.take((rows.len() / size).div_ceil(2) * size);
        for (line, two_rows) in words.chunks_exact_mut(size).zip(rows.chunks(2 * size)) {
            // A last row without a partner is paired with itself, and the copy has no weight.
            let lows = two_rows[..size].chunks_exact(S::LANES);
            let highs = two_rows[two_rows.len() - size..].chunks_exact(S::LANES);
            for (out, (low, high)) in line.chunks_exact_mut(S::LANES).zip(lows.zip(highs)) {
                let low = s.mul(s.load(low), inverse);
                let high = s.mul(s.load(high), inverse);
                s.store(out, s.round_interleaved(low, high));
            }
        }
        Operand { words, scale }
    }

    #[inline(always)]
    fn pack_weights(s: S, weights: &mut [f32], covered: Range<usize>, sum: f32) -> f32 {
        let factor = s.splat(WORD_LIMIT / sum);
        for start in covered.step_by(2 * S::LANES) {
            let words = pack_two(s, &weights[start..][..2 * S::LANES], factor);
            s.store(&mut weights[start / 2..], words);
        }
        WORD_LIMIT.recip()
    }

    #[inline(always)]
    fn accumulate(s: S, sums: S::Floats, a: S::Floats, b: S::Floats) -> S::Floats {
        s.dot_pairs(sums, a, b)
    }

    #[inline(always)]
    fn sums_to_floats(s: S, sums: S::Floats) -> S::Floats {
        s.ints_to_floats(sums)
    }
}

/// Two vectors of floats, times `factor`, as one vector of words.
#[inline(always)]
fn pack_two<S: Pairs>(s: S, two: &[f32], factor: S::Floats) -> S::Floats {
    let first = s.mul(s.load(two), factor);
    let second = s.mul(s.load(&two[S::LANES..]), factor);
    s.round_in_order(first, second)
}

/// The largest magnitude among `values`.
#[inline(always)]
fn peak<S: Simd>(s: S, values: &[f32]) -> f32 {
    let mut highest = s.splat(SMALLEST_PEAK);
    let mut lowest = s.splat(0.0);
    for two in values.chunks_exact(2 * S::LANES) {
        let first = s.load(two);
        let second = s.load(&two[S::LANES..]);
        highest = s.max(highest, s.max(first, second));
        lowest = s.min(lowest, s.min(first, second));
    }
    s.largest(s.max(highest, s.sub(s.splat(0.0), lowest)))
}
