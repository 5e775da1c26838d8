//! Floats to bytes, in runs of 64 or 128 that each have a scale of their own.
//!
//! AVX2 multiplies bytes twice as fast if it may keep its sums in 16 bits, so the scales are chosen to make
//! that exact for any input. A run has two *halves*: the values whose index modulo four is 0 or 1, and
//! the rest. Each half feeds one 16-bit sum, which by Cauchy–Schwarz is at most the product of the lengths
//! of its activations and its weights. Both lengths are bounded here, and so is each pair of weights, whose
//! products the instruction adds with saturation.

use bytemuck::{Pod, Zeroable};

use super::Simd;
use super::linear::Linear;
use super::math::round_to_byte;

/// Inputs that are stored together.
pub(crate) const BLOCK: usize = 64;
/// Rows that a product handles at once.
pub(crate) const ROWS: usize = 6;
/// Output columns whose weights lie together.
pub(crate) const PANEL: usize = 16;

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

/// One block of [`ROWS`] rows of activations. A run's scales stand in its first block.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct RowBlock {
    pub(super) bytes: [[u8; BLOCK]; ROWS],
    pub(super) scales: [f32; ROWS],
}

/// The quantised input of a product.
#[derive(Default)]
pub(crate) struct Activations {
    blocks: Vec<RowBlock>,
    pub(super) rows: usize,
    blocks_per_row: usize,
    run: Run,
    /// While a model is calibrated: the sum of squares of each column, for each input since then.
    pub(crate) observed: Option<Vec<Vec<f32>>>,
}

impl Activations {
    /// Makes room for `rows` rows of input to `product`.
    pub(crate) fn reshape(&mut self, rows: usize, product: &Linear) {
        let columns = product.balance.len();
        (self.rows, self.blocks_per_row, self.run) = (rows, columns / BLOCK, product.run);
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
    pub(super) fn band(&self, row: usize) -> &[RowBlock] {
        &self.blocks[row / ROWS * self.blocks_per_row..][..self.blocks_per_row]
    }

    /// Stores whole runs of `values`, each times its column's `balance`, in `row` from `column` on.
    #[inline(always)]
    pub(crate) fn set<S: Simd>(
        &mut self,
        s: S,
        row: usize,
        column: usize,
        values: &[f32],
        balance: &[f32],
    ) {
        if let Some([.., squares]) = self.observed.as_deref_mut() {
            squares[column..]
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += value * value);
        }
        let blocks = &mut self.blocks[row / ROWS * self.blocks_per_row + column / BLOCK..];
        match self.run {
            Run::Short => quantise::<S, 1>(s, values, &balance[column..], blocks, row % ROWS),
            Run::Long => quantise::<S, 2>(s, values, &balance[column..], blocks, row % ROWS),
        }
    }
}

#[inline(always)]
fn quantise<S: Simd, const RUN: usize>(
    s: S,
    values: &[f32],
    balance: &[f32],
    out: &mut [RowBlock],
    row: usize,
) {
    let inputs = values
        .chunks_exact(RUN * BLOCK)
        .zip(balance.chunks_exact(RUN * BLOCK));
    for (blocks, (values, balance)) in out.as_chunks_mut::<RUN>().0.iter_mut().zip(inputs) {
        let mut balanced = [[s.splat(0.0); BLOCK / 4]; RUN];
        // The floor keeps the scale of a run of zeros from being zero.
        let (mut squares, mut peaks) = ([s.splat(0.0); 2], [s.splat(1e-20); 2]);
        for (block, balanced) in balanced.iter_mut().enumerate() {
            for (i, value) in balanced[..BLOCK / S::LANES].iter_mut().enumerate() {
                let at = block * BLOCK + i * S::LANES;
                *value = s.mul(s.load(&values[at..]), s.load(&balance[at..]));
                let square = s.mul(*value, *value);
                (squares[i % 2], peaks[i % 2]) =
                    (s.add(squares[i % 2], square), s.max(peaks[i % 2], square));
            }
        }
        let [a, b, c, d] = s.quad_sums(s.add(squares[0], squares[1]));
        let by_length = larger(a + b, c + d) * ACTIVATION_LENGTH.powi(-2);
        let scale = larger(
            by_length,
            s.largest(s.max(peaks[0], peaks[1])) * 127f32.powi(-2),
        )
        .sqrt();
        blocks[0].scales[row] = scale;
        let inverse = s.splat(scale.recip());
        for (block, balanced) in blocks.iter_mut().zip(&balanced) {
            for (bytes, [a, b, c, d]) in block.bytes[row]
                .chunks_exact_mut(4 * S::LANES)
                .zip(balanced.as_chunks::<4>().0)
            {
                let scaled = [
                    s.mul(*a, inverse),
                    s.mul(*b, inverse),
                    s.mul(*c, inverse),
                    s.mul(*d, inverse),
                ];
                s.store_ints(bytes, s.round_to_bytes(scaled));
            }
        }
    }
}

/// One instruction, where `f32::max` takes several to handle NaN.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// One block of the weights of [`PANEL`] columns. Each line has four bytes for each column. Only a run's
/// first block has sums and multipliers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct WeightBlock {
    /// The sum of each half, as two `i16`.
    pub(super) sums: [u8; 4 * PANEL],
    /// The run's scale in units of its column's, as an `i16` twice over.
    pub(super) multipliers: [u8; 4 * PANEL],
    pub(super) steps: [[u8; 4 * PANEL]; BLOCK / 4],
}

/// A weight matrix as [`super::linear::Linear`] reads it.
pub(crate) struct Packed {
    /// Panel by panel.
    pub(crate) blocks: Vec<WeightBlock>,
    /// For each input its balance, then for each output its scale, then for each output its bias.
    pub(crate) terms: Vec<f32>,
}

/// Quantises `weights`, which has a row of inputs for each entry of `biases`. `squares` has the sum of
/// squares of each input over some text, if that is known.
pub(crate) fn pack(weights: &[f32], biases: &[f32], squares: Option<&[f32]>, run: Run) -> Packed {
    let (inputs, run) = (weights.len() / biases.len(), run as usize);
    let balance = balance(weights, inputs, squares);
    let depth = inputs / BLOCK;
    let mut blocks = vec![WeightBlock::zeroed(); biases.len() / PANEL * depth];
    let mut terms = balance.clone();
    let (mut balanced, mut scales) = (vec![0.0; inputs], vec![0.0; depth / run]);
    for (column, row) in weights.chunks_exact(inputs).enumerate() {
        balanced
            .iter_mut()
            .zip(row)
            .zip(&balance)
            .for_each(|((out, weight), size)| *out = weight / size);
        let runs = balanced.chunks_exact(run * BLOCK);
        scales
            .iter_mut()
            .zip(runs.clone())
            .for_each(|(scale, values)| *scale = weight_scale(values));
        let unit = scales.iter().copied().fold(1e-10, larger) / 16_384.0;
        for ((blocks, values), scale) in blocks[column / PANEL * depth..]
            .chunks_exact_mut(run)
            .zip(runs)
            .zip(&scales)
        {
            store_run(
                blocks,
                column % PANEL,
                values,
                (scale / unit) as i16 + 1,
                unit,
            );
        }
        terms.push(unit);
    }
    terms.extend(biases);
    Packed { blocks, terms }
}

/// What to multiply each input by, and divide its weights by, so that both are equally uneven.
///
/// Models pair huge activations with tiny weights, which would otherwise round to nothing. Without
/// `squares`, each input is taken to matter as much as any other.
fn balance(weights: &[f32], inputs: usize, squares: Option<&[f32]>) -> Vec<f32> {
    let mut sizes = vec![1e-10; inputs];
    for row in weights.chunks_exact(inputs) {
        sizes
            .iter_mut()
            .zip(row)
            .for_each(|(sum, weight)| *sum += weight * weight);
    }
    let Some(squares) = squares else {
        return sizes.into_iter().map(f32::sqrt).collect();
    };
    // An input that the sample left quiet may be loud in other text.
    let mut sorted = squares.to_vec();
    let floor = 0.3
        * sorted
            .select_nth_unstable_by(inputs / 2, f32::total_cmp)
            .1
            .sqrt()
        + 1e-5;
    sizes
        .iter()
        .zip(squares)
        .map(|(size, square)| (size.sqrt() / (square.sqrt() + floor)).sqrt())
        .collect()
}

/// The smallest scale that keeps a run within the bounds. A pair may sum to 127, which rounds to 128 at
/// most, and 128 × 255 still fits in 16 bits.
fn weight_scale(values: &[f32]) -> f32 {
    let (mut squares, mut peaks) = ([0.0; 4], [0.0; 4]);
    for quad in values.as_chunks::<4>().0 {
        for i in 0..4 {
            squares[i] += quad[i] * quad[i];
            peaks[i] = larger(
                peaks[i],
                larger(quad[i].abs(), (quad[i] + quad[i ^ 1]).abs()),
            );
        }
    }
    let by_length = larger(squares[0] + squares[1], squares[2] + squares[3]).sqrt() / WEIGHT_LENGTH;
    larger(by_length, peaks.into_iter().fold(0.0, larger) / 127.0)
}

fn store_run(
    blocks: &mut [WeightBlock],
    column: usize,
    values: &[f32],
    multiplier: i16,
    unit: f32,
) {
    let (place, inverse) = (
        4 * column..4 * column + 4,
        (f32::from(multiplier) * unit).recip(),
    );
    let mut sums = [0i16; 4];
    for (block, values) in blocks.iter_mut().zip(values.as_chunks::<BLOCK>().0) {
        let bytes = values.map(|value| round_to_byte(value * inverse));
        for (step, quad) in block.steps.iter_mut().zip(bytes.as_chunks::<4>().0) {
            step[place.clone()].copy_from_slice(quad);
            sums.iter_mut()
                .zip(quad)
                .for_each(|(sum, byte)| *sum += i16::from(byte.cast_signed()));
        }
    }
    blocks[0].sums[place.clone()]
        .copy_from_slice(bytemuck::bytes_of(&[sums[0] + sums[1], sums[2] + sums[3]]));
    blocks[0].multipliers[place].copy_from_slice(bytemuck::bytes_of(&[multiplier; 2]));
}
