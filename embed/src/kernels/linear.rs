//! The int8 matrix product.

use super::quantise::{Activations, BLOCK, PANEL, ROWS, RowBlock, Run, WeightBlock};
use super::{Simd, vectorised};

/// Output columns that are finished together. Their weights stay in the second-level cache for all rows.
pub(crate) const GROUP: usize = 128;

#[repr(align(64))]
struct Results([[f32; GROUP]; ROWS]);

/// A view of [`super::quantise::Packed`] weights.
#[derive(Clone, Copy)]
pub(crate) struct Linear<'a> {
    blocks: &'a [WeightBlock],
    pub(crate) run: Run,
    /// What to multiply each input by when quantising it.
    pub(crate) balance: &'a [f32],
    scales: &'a [f32],
    biases: &'a [f32],
}

impl<'a> Linear<'a> {
    pub(crate) fn new(
        blocks: &'a [WeightBlock],
        terms: &'a [f32],
        inputs: usize,
        run: Run,
    ) -> Self {
        let (balance, rest) = terms.split_at(inputs);
        let (scales, biases) = rest.split_at(rest.len() / 2);
        Self {
            blocks,
            run,
            balance,
            scales,
            biases,
        }
    }

    /// Multiplies, and hands each row's results to `finish(row, column, results)` a group at a time, while
    /// they are still in the first-level cache. `finish` must be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(
        &self,
        s: S,
        input: &Activations,
        mut finish: impl FnMut(usize, usize, &mut [f32; GROUP]),
    ) {
        let mut results = Results([[0.0; GROUP]; ROWS]);
        for column in (0..self.scales.len()).step_by(GROUP) {
            for row in (0..input.rows).step_by(ROWS) {
                let rows = (input.rows - row).min(ROWS);
                match rows {
                    1 | 2 => self.band::<S, 2>(s, input, row, column, &mut results),
                    3 | 4 => self.band::<S, 4>(s, input, row, column, &mut results),
                    _ => self.band::<S, ROWS>(s, input, row, column, &mut results),
                }
                for (offset, results) in results.0[..rows].iter_mut().enumerate() {
                    finish(row + offset, column, results);
                }
            }
        }
    }

    /// `R` rows by one group of columns.
    #[inline(never)]
    fn band<S: Simd, const R: usize>(
        &self,
        s: S,
        input: &Activations,
        row: usize,
        column: usize,
        out: &mut Results,
    ) {
        vectorised!(s, {
            let band = input.band(row);
            let depth = band.len();
            let (scales, biases) = (
                &self.scales[column..][..GROUP],
                &self.biases[column..][..GROUP],
            );
            let group = &self.blocks[column / PANEL * depth..][..GROUP / PANEL * depth];
            // The bands of this group share the job of fetching the next group's weights from memory.
            let tiles = GROUP / (2 * S::LANES);
            let steps = tiles * depth * BLOCK / 4;
            let stride = size_of_val(group).div_ceil(steps * input.rows.div_ceil(ROWS));
            let next = group
                .as_ptr_range()
                .end
                .cast::<u8>()
                .wrapping_add(row / ROWS * steps * stride);
            let mut ahead = Prefetch { next, stride };
            for first in (0..tiles).map(|tile| tile * 2 * S::LANES) {
                let panels = [
                    &group[first / PANEL * depth..][..depth],
                    &group[(first + S::LANES) / PANEL * depth..][..depth],
                ];
                let totals = tile::<S, R>(
                    s,
                    band,
                    panels,
                    first % PANEL,
                    self.run as usize,
                    &mut ahead,
                );
                for half in 0..2 {
                    let at = first + half * S::LANES;
                    let (scale, bias) = (s.load(&scales[at..]), s.load(&biases[at..]));
                    for (out, totals) in out.0.iter_mut().zip(&totals) {
                        s.store(&mut out[at..], s.mul_add(totals[half], scale, bias));
                    }
                }
            }
        });
    }
}

/// An address that moves on by `stride` bytes with each step of a tile.
struct Prefetch {
    next: *const u8,
    stride: usize,
}

/// `R` rows by two vectors of columns, the first of which starts at `column` of its panel.
#[inline(always)]
fn tile<S: Simd, const R: usize>(
    s: S,
    band: &[RowBlock],
    [left, right]: [&[WeightBlock]; 2],
    column: usize,
    run: usize,
    ahead: &mut Prefetch,
) -> [[S::Floats; 2]; R] {
    let (left_at, right_at) = (4 * column, 4 * ((column + S::LANES) % PANEL));
    let mut totals = [[s.splat(0.0); 2]; R];
    let mut first = 0;
    while first < band.len() {
        let start = [
            s.load_ints(&left[first].sums[left_at..]),
            s.load_ints(&right[first].sums[right_at..]),
        ];
        let mut sums = [[s.dot_start(start[0]), s.dot_start(start[1])]; R];
        for block in first..first + run {
            let (rows, left, right) = (&band[block], &left[block], &right[block]);
            for step in 0..BLOCK / 4 {
                s.prefetch(ahead.next);
                ahead.next = ahead.next.wrapping_add(ahead.stride);
                let weights = [
                    s.load_ints(&left.steps[step][left_at..]),
                    s.load_ints(&right.steps[step][right_at..]),
                ];
                for (sums, bytes) in sums.iter_mut().zip(&rows.bytes) {
                    let four = s.splat_ints(i32::from_ne_bytes(bytes.as_chunks::<4>().0[step]));
                    *sums = [
                        s.dot(sums[0], four, weights[0]),
                        s.dot(sums[1], four, weights[1]),
                    ];
                }
            }
        }
        let multipliers = [
            s.load_ints(&left[first].multipliers[left_at..]),
            s.load_ints(&right[first].multipliers[right_at..]),
        ];
        for ((totals, sums), scale) in totals.iter_mut().zip(&sums).zip(&band[first].scales) {
            for half in 0..2 {
                let sum = s.dot_finish(sums[half], multipliers[half]);
                totals[half] = s.mul_add(sum, s.splat(*scale), totals[half]);
            }
        }
        first += run;
    }
    totals
}
