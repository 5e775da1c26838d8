//! Quantises a weight matrix, once, when a model is prepared.

use bytemuck::{Pod, Zeroable};

use super::{
    BLOCK, BYTE_LIMIT, Bits, Format, PANEL, SEVEN_BIT_WEIGHT_LIMIT, STEPS, TRIPLES, WEIGHT_LENGTH,
    larger,
};
use crate::kernels::math::round_to_byte;

/// What x86 adds to each activation, since its instructions take them unsigned.
const UNSIGNED_OFFSET: i32 = 128;

/// One block of the weights of [`PANEL`] columns. Each line has four bytes for each column. Only a run's
/// first block has sums and multipliers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct WeightBlock {
    /// The sum of each half, as two `i16`. In [`Bits::Seven`], the [`column_correction`].
    pub(crate) sums: [u8; 4 * PANEL],
    /// The run's scale in units of its column's, as an `i16` twice over.
    pub(crate) multipliers: [u8; 4 * PANEL],
    pub(crate) steps: [[u8; 4 * PANEL]; STEPS],
}

/// A weight matrix as [`crate::kernels::linear::Linear`] reads it.
pub(crate) struct Packed {
    /// Panel by panel.
    pub(crate) blocks: Vec<WeightBlock>,
    /// For each input its balance, then for each output its scale, then for each output its bias.
    pub(crate) terms: Vec<f32>,
}

/// Quantises `weights`, which has a row of inputs for each entry of `biases`. `squares` has the sum of
/// squares of each input over some text, if that is known.
pub(crate) fn pack(
    weights: &[f32],
    biases: &[f32],
    squares: Option<&[f32]>,
    format: Format,
) -> Packed {
    let inputs = weights.len() / biases.len();
    let run = format.run as usize;
    let balance = balance(weights, inputs, squares);
    let depth = inputs / BLOCK;
    let mut blocks = vec![WeightBlock::zeroed(); biases.len() / PANEL * depth];
    let mut terms = balance.clone();
    let mut balanced = vec![0.0; inputs];
    let mut scales = vec![0.0; depth / run];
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
            .for_each(|(scale, values)| *scale = weight_scale(values, format.bits));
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
                format.bits,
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

/// The smallest scale that keeps a run within the bounds. In eight bits a pair may sum to 127, which
/// rounds to 128 at most, and 128 × 255 still fits in 16 bits.
fn weight_scale(values: &[f32], bits: Bits) -> f32 {
    if bits == Bits::Seven {
        let peak = values.iter().map(|value| value.abs()).fold(0.0, f32::max);
        return peak / SEVEN_BIT_WEIGHT_LIMIT;
    }
    let mut squares = [0.0; 4];
    let mut peaks = [0.0; 4];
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
    larger(by_length, peaks.into_iter().fold(0.0, larger) / BYTE_LIMIT)
}

fn store_run(
    blocks: &mut [WeightBlock],
    column: usize,
    values: &[f32],
    multiplier: i16,
    unit: f32,
    bits: Bits,
) {
    let place = 4 * column..4 * column + 4;
    let inverse = (f32::from(multiplier) * unit).recip();
    let mut half_sums = [0i16; 2];
    let mut correction = 0;
    for (block, values) in blocks.iter_mut().zip(values.as_chunks::<BLOCK>().0) {
        let bytes = values.map(|value| round_to_byte(value * inverse));
        for (step, quad) in block.steps.iter_mut().zip(bytes.as_chunks::<4>().0) {
            step[place.clone()].copy_from_slice(quad);
        }
        let weights = bytes.map(u8::cast_signed);
        match bits {
            Bits::Eight => add_halves(&mut half_sums, &weights),
            Bits::Seven => correction += column_correction(&weights),
        }
    }
    let sums = match bits {
        Bits::Eight => bytemuck::bytes_of(&half_sums),
        Bits::Seven => bytemuck::bytes_of(&correction),
    };
    blocks[0].sums[place.clone()].copy_from_slice(sums);
    blocks[0].multipliers[place].copy_from_slice(bytemuck::bytes_of(&[multiplier; 2]));
}

fn add_halves(sums: &mut [i16; 2], weights: &[i8; BLOCK]) {
    for quad in weights.as_chunks::<4>().0 {
        let [a, b, c, d] = quad.map(i16::from);
        sums[0] += a + b;
        sums[1] += c + d;
    }
}

/// A column's own term in Winograd's inner product. It cancels the products of paired weights, and
/// those of the unsigned activations' offset.
fn column_correction(weights: &[i8; BLOCK]) -> i32 {
    let steps = weights.as_chunks::<4>().0;
    let mut paired_products = 0;
    let mut weights_of_unsigned: i32 = weights.iter().copied().map(i32::from).sum();
    for [first, second, _] in &steps.as_chunks::<3>().0[..TRIPLES] {
        for (w, x) in first.map(i32::from).into_iter().zip(second.map(i32::from)) {
            paired_products += w * x;
            // The activations of a pair's second step are signed.
            weights_of_unsigned -= x;
        }
    }
    -(paired_products + UNSIGNED_OFFSET * weights_of_unsigned)
}
