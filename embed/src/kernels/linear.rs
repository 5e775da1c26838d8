//! The int8 matrix product.

use super::inner_product::{Columns, Direct, InnerProduct};
use super::quantise::{Activations, Bits, Format, PANEL, ROWS, RowBlock, WeightBlock};
use super::{Simd, vectorised};

/// Output columns that are finished together. Their weights stay in the second-level cache for all rows.
pub(crate) const GROUP: usize = 128;

const CACHE_LINE: usize = 64;

#[repr(align(64))]
struct Results([[f32; GROUP]; ROWS]);

/// A view of [`super::quantise::Packed`] weights.
#[derive(Clone, Copy)]
pub(crate) struct Linear<'a> {
    blocks: &'a [WeightBlock],
    pub(crate) format: Format,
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
        format: Format,
    ) -> Self {
        let (balance, rest) = terms.split_at(inputs);
        let (scales, biases) = rest.split_at(rest.len() / 2);
        Self {
            blocks,
            format,
            balance,
            scales,
            biases,
        }
    }

    /// Multiplies, and calls `finish(row, column, results)` for each band of rows and group of
    /// columns, while those results are still in the first-level cache. `finish` must be
    /// `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(
        &self,
        s: S,
        input: &Activations,
        mut finish: impl FnMut(usize, usize, &mut [[f32; GROUP]]),
    ) {
        let mut results = Results([[0.0; GROUP]; ROWS]);
        for column in (0..self.scales.len()).step_by(GROUP) {
            for row in (0..input.rows).step_by(ROWS) {
                let rows = (input.rows - row).min(ROWS);
                match self.format.bits {
                    Bits::Eight => self.band::<S, Direct>(s, input, row, column, &mut results),
                    Bits::Seven => self.band::<S, S::SevenBit>(s, input, row, column, &mut results),
                }
                finish(row, column, &mut results.0[..rows]);
            }
        }
    }

    /// One band of rows by one group of columns, in the smallest tiles that hold the rows.
    #[inline(always)]
    fn band<S: Simd, P: InnerProduct<S>>(
        &self,
        s: S,
        input: &Activations,
        row: usize,
        column: usize,
        out: &mut Results,
    ) {
        match input.rows - row {
            1 | 2 => self.tiles::<S, P, 2>(s, input, row, column, out),
            3 | 4 => self.tiles::<S, P, 4>(s, input, row, column, out),
            _ => self.tiles::<S, P, ROWS>(s, input, row, column, out),
        }
    }

    /// `R` rows by one group of columns.
    #[inline(never)]
    fn tiles<S: Simd, P: InnerProduct<S>, const R: usize>(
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
            let scales = &self.scales[column..][..GROUP];
            let biases = &self.biases[column..][..GROUP];
            let group = &self.blocks[column / PANEL * depth..][..GROUP / PANEL * depth];
            // The bands of this group share the job of fetching the next group's weights from memory.
            let tiles = GROUP / (2 * S::LANES);
            let blocks = tiles * depth;
            let lines =
                size_of_val(group).div_ceil(CACHE_LINE * blocks * input.rows.div_ceil(ROWS));
            let next_group = group.as_ptr_range().end.cast::<u8>();
            let next = next_group.wrapping_add(row / ROWS * blocks * lines * CACHE_LINE);
            let mut ahead = Prefetch { next, lines };
            for first in (0..tiles).map(|tile| tile * 2 * S::LANES) {
                let panels = [
                    &group[first / PANEL * depth..][..depth],
                    &group[(first + S::LANES) / PANEL * depth..][..depth],
                ];
                let totals = tile::<S, P, R>(
                    s,
                    band,
                    panels,
                    first % PANEL,
                    self.format.run as usize,
                    &mut ahead,
                );
                for half in 0..2 {
                    let at = first + half * S::LANES;
                    let scale = s.load(&scales[at..]);
                    let bias = s.load(&biases[at..]);
                    for (out, totals) in out.0.iter_mut().zip(&totals) {
                        s.store(&mut out[at..], s.mul_add(totals[half], scale, bias));
                    }
                }
            }
        });
    }
}

/// Asks for a few cache lines with each block of a tile.
struct Prefetch {
    next: *const u8,
    lines: usize,
}

impl Prefetch {
    #[inline(always)]
    fn fetch<S: Simd>(&mut self, s: S) {
        for _ in 0..self.lines {
            s.prefetch(self.next);
            self.next = self.next.wrapping_add(CACHE_LINE);
        }
    }
}

/// `R` rows by two vectors of columns, the first of which starts at `column` of its panel.
#[inline(always)]
fn tile<S: Simd, P: InnerProduct<S>, const R: usize>(
    s: S,
    band: &[RowBlock],
    [left, right]: [&[WeightBlock]; 2],
    column: usize,
    run: usize,
    ahead: &mut Prefetch,
) -> [[S::Floats; 2]; R] {
    let offsets = [4 * column, 4 * ((column + S::LANES) % PANEL)];
    let columns = |block: usize| Columns {
        blocks: [&left[block], &right[block]],
        offsets,
    };
    let mut totals = [[s.splat(0.0); 2]; R];
    let mut first = 0;
    while first < band.len() {
        let mut sums = P::start::<R>(s, &band[first], columns(first));
        for (block, rows) in (first..).zip(&band[first..first + run]) {
            ahead.fetch(s);
            P::add_block(s, &mut sums, rows, columns(block));
        }
        let multipliers = columns(first).load(s, |block| &block.multipliers);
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
