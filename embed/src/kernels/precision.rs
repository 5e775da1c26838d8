//! The number formats in which attention multiplies.
//!
//! Both work on 32-bit *words*. A word holds one float, or a pair of 16-bit integers, which x86
//! multiplies twice as fast. Words are kept in `f32` slices and float vectors whatever they hold.

use std::ops::Range;

use super::{Buffer, Simd};

/// A matrix of words.
pub(crate) struct Operand<'a> {
    pub(super) words: &'a [f32],
    /// What a stored 1 stands for.
    pub(super) scale: f32,
}

pub(crate) trait Precision<S: Simd> {
    /// Numbers in a word.
    const PER_WORD: usize;

    /// Packs queries or keys. A word holds neighbours in a row.
    fn pack_rows<'a>(s: S, rows: &'a [f32], buffer: &'a mut Buffer) -> Operand<'a>;

    /// Packs values, whose rows are `size` long. A word holds neighbours in a column.
    fn pack_columns<'a>(s: S, rows: &'a [f32], size: usize, buffer: &'a mut Buffer) -> Operand<'a>;

    /// Packs in place the `covered` numerators of a softmax, which add up to `sum`. Returns the
    /// scale that makes them add up to 1.
    fn pack_weights(s: S, weights: &mut [f32], covered: Range<usize>, sum: f32) -> f32;

    /// Adds the products of the numbers in `a` and `b` to each lane's sum. Sums start as zero bits.
    fn accumulate(s: S, sums: S::Floats, a: S::Floats, b: S::Floats) -> S::Floats;

    fn sums_to_floats(s: S, sums: S::Floats) -> S::Floats;
}

/// One float in each word.
pub(crate) struct Float32;

impl<S: Simd> Precision<S> for Float32 {
    const PER_WORD: usize = 1;

    #[inline(always)]
    fn pack_rows<'a>(_: S, rows: &'a [f32], _: &'a mut Buffer) -> Operand<'a> {
        Operand {
            words: rows,
            scale: 1.0,
        }
    }

    #[inline(always)]
    fn pack_columns<'a>(s: S, rows: &'a [f32], _: usize, buffer: &'a mut Buffer) -> Operand<'a> {
        Self::pack_rows(s, rows, buffer)
    }

    #[inline(always)]
    fn pack_weights(_: S, _: &mut [f32], _: Range<usize>, sum: f32) -> f32 {
        sum.recip()
    }

    #[inline(always)]
    fn accumulate(s: S, sums: S::Floats, a: S::Floats, b: S::Floats) -> S::Floats {
        s.mul_add(a, b, sums)
    }

    #[inline(always)]
    fn sums_to_floats(_: S, sums: S::Floats) -> S::Floats {
        sums
    }
}
