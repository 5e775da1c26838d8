//! Quantises the input of a product, each time that it runs.

use bytemuck::Zeroable;

use super::{
    ACTIVATION_LENGTH, BLOCK, BYTE_LIMIT, Bits, Format, ROWS, Run, SEVEN_BIT_ACTIVATION_LIMIT,
    larger,
};
use crate::kernels::Simd;
use crate::kernels::inner_product::InnerProduct;
use crate::kernels::linear::Linear;

/// Keeps the scale of a run of zeros from being zero.
const SMALLEST_SQUARE: f32 = 1e-20;

/// One block of [`ROWS`] rows of activations. A run's scales and corrections stand in its first block.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct RowBlock {
    pub(crate) bytes: [[u8; BLOCK]; ROWS],
    pub(crate) scales: [f32; ROWS],
    /// Each row's own term in Winograd's inner product.
    #[cfg(target_arch = "x86_64")]
    pub(crate) corrections: [i32; ROWS],
}

impl RowBlock {
    /// The four bytes of one step.
    #[inline(always)]
    pub(crate) fn step(&self, row: usize, step: usize) -> i32 {
        i32::from_ne_bytes(self.bytes[row].as_chunks::<4>().0[step])
    }
}

/// The quantised input of a product.
#[derive(Default)]
pub(crate) struct Activations {
    blocks: Vec<RowBlock>,
    pub(crate) rows: usize,
    blocks_per_row: usize,
    format: Format,
    /// While a model is calibrated: the sum of squares of each column, for each input since then.
    pub(crate) observed: Option<Vec<Vec<f32>>>,
}

impl Activations {
    /// Makes room for `rows` rows of input to `product`.
    pub(crate) fn reshape(&mut self, rows: usize, product: &Linear) {
        let columns = product.balance.len();
        self.rows = rows;
        self.blocks_per_row = columns / BLOCK;
        self.format = product.format;
        let len = rows.div_ceil(ROWS) * self.blocks_per_row;
        if self.blocks.len() < len {
            self.blocks.resize(len, RowBlock::zeroed());
        }
        if let Some(observed) = &mut self.observed {
            observed.push(vec![0.0; columns]);
        }
    }

    /// The blocks of the [`ROWS`] rows that start at `row`.
    #[inline(always)]
    pub(crate) fn band(&self, row: usize) -> &[RowBlock] {
        &self.blocks[row / ROWS * self.blocks_per_row..][..self.blocks_per_row]
    }

    /// Stores a band of `values`, each times its column's `balance`, from `row` and `column` on.
    #[inline(always)]
    pub(crate) fn set<S: Simd>(
        &mut self,
        s: S,
        row: usize,
        column: usize,
        values: Band,
        balance: &[f32],
    ) {
        if let Some([.., squares]) = self.observed.as_deref_mut() {
            for row in values.rows() {
                for (sum, value) in squares[column..].iter_mut().zip(row) {
                    *sum += value * value;
                }
            }
        }
        let blocks = &mut self.blocks[row / ROWS * self.blocks_per_row + column / BLOCK..];
        let balance = &balance[column..][..values.columns];
        let Format { run, bits } = self.format;
        match run {
            Run::Short => quantise::<S, 1>(s, values, balance, bits, blocks),
            Run::Long => quantise::<S, 2>(s, values, balance, bits, blocks),
        }
    }
}

/// Up to [`ROWS`] rows of floats that start `stride` apart, with whole runs in their `columns`.
#[derive(Clone, Copy)]
pub(crate) struct Band<'a> {
    pub(crate) floats: &'a [f32],
    pub(crate) stride: usize,
    pub(crate) columns: usize,
}

impl<'a> Band<'a> {
    /// The band whose rows fill `floats`.
    #[inline(always)]
    pub(crate) fn dense(floats: &'a [f32], columns: usize) -> Self {
        Self {
            floats,
            stride: columns,
            columns,
        }
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = &'a [f32]> {
        let rows = self.floats.chunks_exact(self.stride);
        rows.map(move |row| &row[..self.columns])
    }
}

/// Finding a scale is a long chain of dependent instructions. All rows get theirs before any is
/// rounded, so that the CPU can overlap the chains.
#[inline(always)]
fn quantise<S: Simd, const RUN: usize>(
    s: S,
    band: Band,
    balance: &[f32],
    bits: Bits,
    out: &mut [RowBlock],
) {
    let len = RUN * BLOCK;
    let runs = out.as_chunks_mut::<RUN>().0.iter_mut();
    for (run, (blocks, balance)) in runs.zip(balance.chunks_exact(len)).enumerate() {
        let mut squared_scales = [1.0; ROWS];
        for (squared, row) in squared_scales.iter_mut().zip(band.rows()) {
            *squared = squared_scale(s, &row[run * len..][..len], balance, bits);
        }
        let scales = squared_scales.map(f32::sqrt);
        let inverses = scales.map(f32::recip);
        blocks[0].scales = scales;
        for (index, row) in (0..ROWS).zip(band.rows()) {
            let values = &row[run * len..][..len];
            let inverse = s.splat(inverses[index]);
            for start in (0..len).step_by(4 * S::LANES) {
                let mut scaled = [inverse; 4];
                for (vector, scaled) in scaled.iter_mut().enumerate() {
                    let at = start + vector * S::LANES;
                    *scaled = s.mul(balanced(s, values, balance, at), inverse);
                }
                let bytes = &mut blocks[start / BLOCK].bytes[index][start % BLOCK..];
                s.store_ints(bytes, s.round_to_bytes(scaled));
            }
            if bits == Bits::Seven {
                S::SevenBit::prepare_row(s, blocks, index);
            }
        }
    }
}

/// The square of the smallest scale that keeps a run of activations within the bounds.
#[inline(always)]
fn squared_scale<S: Simd>(s: S, values: &[f32], balance: &[f32], bits: Bits) -> f32 {
    // Two of each, side by side, hide the latency of an addition.
    let mut squares = [s.splat(0.0); 2];
    let mut peaks = [s.splat(SMALLEST_SQUARE); 2];
    for vector in 0..values.len() / S::LANES {
        let value = balanced(s, values, balance, vector * S::LANES);
        let square = s.mul(value, value);
        squares[vector % 2] = s.add(squares[vector % 2], square);
        peaks[vector % 2] = s.max(peaks[vector % 2], square);
    }
    let peak = s.largest(s.max(peaks[0], peaks[1]));
    if bits == Bits::Seven {
        return peak * SEVEN_BIT_ACTIVATION_LIMIT.powi(-2);
    }
    let [a, b, c, d] = s.quad_sums(s.add(squares[0], squares[1]));
    let by_length = larger(a + b, c + d) * ACTIVATION_LENGTH.powi(-2);
    larger(by_length, peak * BYTE_LIMIT.powi(-2))
}

#[inline(always)]
fn balanced<S: Simd>(s: S, values: &[f32], balance: &[f32], at: usize) -> S::Floats {
    s.mul(s.load(&values[at..]), s.load(&balance[at..]))
}
