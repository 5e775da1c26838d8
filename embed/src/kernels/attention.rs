//! Attention for one head of one sequence, in floats.

use std::ops::Range;

use super::math::exp2;
use super::{Buffer, Simd, vectorised};

/// Queries that are handled at once.
const ROWS: usize = 6;

/// One head's rows, each `size` floats long. `size` is a multiple of 32.
pub(crate) struct Head<'a> {
    /// Scaled so that a product with a key is a base-2 logarithm. There may be fewer queries than keys.
    pub(crate) queries: &'a [f32],
    pub(crate) keys: &'a [f32],
    pub(crate) values: &'a [f32],
    pub(crate) size: usize,
    /// How many positions a query sees on either side.
    pub(crate) reach: usize,
}

#[derive(Default)]
pub(crate) struct Scratch {
    keys: Buffer,
    scores: Buffer,
}

/// Writes the result for query `i` at `out[i * stride..]`.
#[inline(never)]
pub(crate) fn attend<S: Simd>(
    s: S,
    head: &Head,
    scratch: &mut Scratch,
    out: &mut [f32],
    stride: usize,
) {
    vectorised!(s, {
        let (size, width) = (head.size, 2 * S::LANES);
        let (queries, len) = (head.queries.len() / size, head.keys.len() / size);
        let padded = len.next_multiple_of(width);
        // Keys are turned on their side in strips, so that a vector holds one component of several keys.
        let strips = scratch.keys.take(padded * size);
        for (strip, keys) in strips
            .chunks_exact_mut(width * size)
            .zip(head.keys.chunks(width * size))
        {
            for (place, key) in keys.chunks_exact(size).enumerate() {
                for (line, component) in strip.chunks_exact_mut(width).zip(key) {
                    line[place % width] = *component;
                }
            }
        }
        let scores = scratch.scores.take(ROWS * padded);
        for first in (0..queries).step_by(ROWS) {
            // Past the last query the last one is repeated.
            let row_of = |offset: usize| (first + offset).min(queries - 1);
            let visible = |row: usize| {
                row.saturating_sub(head.reach)
                    ..len.min(row.saturating_add(head.reach).saturating_add(1))
            };
            let seen = visible(first).start..visible(row_of(ROWS - 1)).end;
            let covered = seen.start / width * width..seen.end.next_multiple_of(width);

            let rows = std::array::from_fn(|offset| &head.queries[row_of(offset) * size..][..size]);
            for key in covered.clone().step_by(width) {
                let sums = product(s, rows, &strips[key * size..], width);
                for (offset, [left, right]) in sums.into_iter().enumerate() {
                    s.store(&mut scores[offset * padded + key..], left);
                    s.store(&mut scores[offset * padded + key + S::LANES..], right);
                }
            }
            let mut shares = [0.0; ROWS];
            for (offset, scores) in scores.chunks_exact_mut(padded).enumerate() {
                shares[offset] =
                    exponentiate(s, scores, covered.clone(), visible(row_of(offset))).recip();
            }
            let rows = std::array::from_fn(|offset| &scores[offset * padded..][seen.clone()]);
            for column in (0..size).step_by(width) {
                let sums = product(s, rows, &head.values[seen.start * size + column..], size);
                for (offset, [left, right]) in sums.into_iter().enumerate() {
                    let (out, share) = (
                        &mut out[row_of(offset) * stride + column..],
                        s.splat(shares[offset]),
                    );
                    s.store(out, s.mul(left, share));
                    s.store(&mut out[S::LANES..], s.mul(right, share));
                }
            }
        }
    });
}

/// `rows` times the first two vectors of columns of a matrix whose lines are `stride` apart.
#[inline(always)]
fn product<S: Simd>(
    s: S,
    rows: [&[f32]; ROWS],
    matrix: &[f32],
    stride: usize,
) -> [[S::Floats; 2]; ROWS] {
    let depth = rows[0].len();
    assert!(
        rows.iter().all(|row| row.len() == depth)
            && (depth - 1) * stride + 2 * S::LANES <= matrix.len()
    );
    let mut sums = [[s.splat(0.0); 2]; ROWS];
    for k in 0..depth {
        // SAFETY: the assertion above covers the last line.
        let line = unsafe { matrix.get_unchecked(k * stride..k * stride + 2 * S::LANES) };
        let (left, right) = (s.load(line), s.load(&line[S::LANES..]));
        for (sums, row) in sums.iter_mut().zip(rows) {
            // SAFETY: the assertion above found every row to be `depth` long.
            let factor = s.splat(unsafe { *row.get_unchecked(k) });
            *sums = [
                s.mul_add(factor, left, sums[0]),
                s.mul_add(factor, right, sums[1]),
            ];
        }
    }
    sums
}

/// The numerators of a softmax over the `visible` part of the `covered` scores. Returns their sum.
#[inline(always)]
fn exponentiate<S: Simd>(
    s: S,
    scores: &mut [f32],
    covered: Range<usize>,
    visible: Range<usize>,
) -> f32 {
    scores[covered.start..visible.start].fill(f32::MIN);
    scores[visible.end..covered.end].fill(f32::MIN);
    let scores = &mut scores[covered];
    let mut peak = s.splat(f32::MIN);
    for two in scores.chunks_exact(2 * S::LANES) {
        peak = s.max(peak, s.max(s.load(two), s.load(&two[S::LANES..])));
    }
    let (peak, mut sum) = (s.splat(s.largest(peak)), s.splat(0.0));
    for two in scores.chunks_exact_mut(2 * S::LANES) {
        let (left, right) = (
            exp2(s, s.sub(s.load(two), peak)),
            exp2(s, s.sub(s.load(&two[S::LANES..]), peak)),
        );
        s.store(two, left);
        s.store(&mut two[S::LANES..], right);
        sum = s.add(sum, s.add(left, right));
    }
    s.sum(sum)
}
