//! The innermost loop of the int8 matrix product.

use super::Simd;
use super::quantise::{RowBlock, STEPS, WeightBlock};

/// The integer sums of `R` rows by two vectors of columns.
pub(crate) type Sums<S, const R: usize> = [[<S as Simd>::Ints; 2]; R];

/// A way to multiply a run of activations by a run of weights.
pub(crate) trait InnerProduct<S: Simd> {
    /// Completes one row of a run of activations that has just been rounded.
    #[inline(always)]
    fn prepare_row(_: S, _run: &mut [RowBlock], _row: usize) {}

    /// What the sums of a run start from, given its first blocks.
    fn start<const R: usize>(s: S, rows: &RowBlock, columns: Columns) -> Sums<S, R>;

    /// Adds the products of one block.
    fn add_block<const R: usize>(s: S, sums: &mut Sums<S, R>, rows: &RowBlock, columns: Columns);
}

/// Two vectors of columns in one block of weights.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub(super) blocks: [&'a WeightBlock; 2],
    /// Where each vector starts in the lines of its block, in bytes.
    pub(super) offsets: [usize; 2],
}

impl Columns<'_> {
    /// Both vectors from the line that `line` picks in a block.
    #[inline(always)]
    pub(super) fn load<S: Simd>(self, s: S, line: impl Fn(&WeightBlock) -> &[u8]) -> [S::Ints; 2] {
        [
            s.load_ints(&line(self.blocks[0])[self.offsets[0]..]),
            s.load_ints(&line(self.blocks[1])[self.offsets[1]..]),
        ]
    }
}

/// One multiplication for each weight.
pub(crate) struct Direct;

impl<S: Simd> InnerProduct<S> for Direct {
    #[inline(always)]
    fn start<const R: usize>(s: S, _: &RowBlock, columns: Columns) -> Sums<S, R> {
        let [left, right] = columns.load(s, |block| &block.sums);
        [[s.dot_start(left), s.dot_start(right)]; R]
    }

    #[inline(always)]
    fn add_block<const R: usize>(s: S, sums: &mut Sums<S, R>, rows: &RowBlock, columns: Columns) {
        for step in 0..STEPS {
            add_step(s, sums, rows, columns, step);
        }
    }
}

/// Adds the products of the four inputs of one step.
#[inline(always)]
pub(super) fn add_step<S: Simd, const R: usize>(
    s: S,
    sums: &mut Sums<S, R>,
    rows: &RowBlock,
    columns: Columns,
    step: usize,
) {
    let [left, right] = columns.load(s, |block| &block.steps[step]);
    for (row, sums) in sums.iter_mut().enumerate() {
        let activations = s.splat_ints(rows.step(row, step));
        sums[0] = s.dot(sums[0], activations, left);
        sums[1] = s.dot(sums[1], activations, right);
    }
}
