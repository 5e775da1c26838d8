//! Operations on one row of floats. Every row is a whole number of vectors long.

use std::f32::consts::LOG2_E;

use serde::{Deserialize, Serialize};

use super::Simd;

/// Adding this to a small float leaves the nearest integer in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

/// The terms of the cubic whose sigmoid is closest to the normal distribution's curve.
const GELU_LINEAR: f32 = 1.600_314;
const GELU_CUBIC: f32 = 0.069_401_78;
/// With two to this power in its denominator, a sigmoid is as good as zero.
const HIGHEST_POWER: f32 = 30.0;

/// The nearest integer to a value within ±127, in two's complement.
#[inline(always)]
pub(super) fn round_to_byte(value: f32) -> u8 {
    (value + ROUNDER).to_bits() as u8
}

/// Two to the power of `x`, for `x` up to 127, within 0.01%. Small results stop at 2^-64, far above the
/// subnormal floats that would slow later products down.
#[inline(always)]
pub(super) fn exp2<S: Simd>(s: S, x: S::Floats) -> S::Floats {
    let x = s.max(x, s.splat(-64.0));
    let with_bias = s.splat(ROUNDER + 127.0);
    let whole = s.add(x, with_bias);
    let rest = s.sub(x, s.sub(whole, with_bias));
    let curve = s.mul_add(rest, s.splat(0.055_171_67), s.splat(0.242_611_12));
    let curve = s.mul_add(curve, rest, s.splat(0.693_261));
    let curve = s.mul_add(curve, rest, s.splat(0.999_928_1));
    s.mul(curve, s.shift_to_exponent(whole))
}

/// The curve between the two products of a feed-forward layer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Activation {
    Gelu,
    Silu,
}

impl Activation {
    /// Both curves are `x` times a sigmoid: of `x` itself for SiLU, of a cubic in `x` for GELU.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(self, s: S, row: &mut [f32]) {
        for lanes in row.chunks_exact_mut(S::LANES) {
            let x = s.load(lanes);
            let slope = match self {
                Self::Gelu => {
                    let cubic = s.splat(-LOG2_E * GELU_CUBIC);
                    s.mul_add(s.mul(x, x), cubic, s.splat(-LOG2_E * GELU_LINEAR))
                }
                Self::Silu => s.splat(-LOG2_E),
            };
            let power = s.min(s.mul(x, slope), s.splat(HIGHEST_POWER));
            let denominator = s.add(exp2(s, power), s.splat(1.0));
            s.store(lanes, s.div(x, denominator));
        }
    }
}

#[inline(always)]
pub(crate) fn add<S: Simd>(s: S, row: &mut [f32], other: &[f32]) {
    for (lanes, other) in row
        .chunks_exact_mut(S::LANES)
        .zip(other.chunks_exact(S::LANES))
    {
        s.store(lanes, s.add(s.load(lanes), s.load(other)));
    }
}

#[inline(always)]
pub(crate) fn multiply<S: Simd>(s: S, row: &mut [f32], other: &[f32]) {
    for (lanes, other) in row
        .chunks_exact_mut(S::LANES)
        .zip(other.chunks_exact(S::LANES))
    {
        s.store(lanes, s.mul(s.load(lanes), s.load(other)));
    }
}

/// Layer normalisation in place. `terms` holds the gains, then the biases.
#[inline(always)]
pub(crate) fn normalise<S: Simd>(s: S, row: &mut [f32], terms: &[f32], epsilon: f32) {
    // Four sums side by side hide the latency of an addition.
    let mut sums = [s.splat(0.0); 4];
    for four in row.chunks_exact(4 * S::LANES) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = s.add(*sum, s.load(&four[i * S::LANES..]));
        }
    }
    let mean = s.splat(total(s, sums) / row.len() as f32);
    let mut squares = [s.splat(0.0); 4];
    for four in row.chunks_exact(4 * S::LANES) {
        for (i, sum) in squares.iter_mut().enumerate() {
            let centred = s.sub(s.load(&four[i * S::LANES..]), mean);
            *sum = s.mul_add(centred, centred, *sum);
        }
    }
    let scale = s.splat(
        (total(s, squares) / row.len() as f32 + epsilon)
            .sqrt()
            .recip(),
    );
    let (gains, biases) = terms.split_at(row.len());
    let terms = gains
        .chunks_exact(S::LANES)
        .zip(biases.chunks_exact(S::LANES));
    for (lanes, (gain, bias)) in row.chunks_exact_mut(S::LANES).zip(terms) {
        let standard = s.mul(s.sub(s.load(lanes), mean), scale);
        s.store(lanes, s.mul_add(standard, s.load(gain), s.load(bias)));
    }
}

#[inline(always)]
fn total<S: Simd>(s: S, [a, b, c, d]: [S::Floats; 4]) -> f32 {
    s.sum(s.add(s.add(a, b), s.add(c, d)))
}

/// Turns each pair `(from[i], from[i + half])` by an angle. `turn` holds the cosines, then the sines.
#[inline(always)]
pub(crate) fn rotate<S: Simd>(s: S, from: &[f32], turn: &[f32], to: &mut [f32]) {
    let half = from.len() / 2;
    for i in (0..half).step_by(S::LANES) {
        let x = s.load(&from[i..]);
        let y = s.load(&from[half + i..]);
        let cos = s.load(&turn[i..]);
        let sin = s.load(&turn[half + i..]);
        s.store(&mut to[i..], s.sub(s.mul(x, cos), s.mul(y, sin)));
        s.store(&mut to[half + i..], s.mul_add(x, sin, s.mul(y, cos)));
    }
}

/// For rows so short that a call to `memcpy` costs more than the copy.
#[inline(always)]
pub(crate) fn copy<S: Simd>(s: S, from: &[f32], to: &mut [f32]) {
    for i in (0..from.len()).step_by(S::LANES) {
        s.store(&mut to[i..], s.load(&from[i..]));
    }
}
