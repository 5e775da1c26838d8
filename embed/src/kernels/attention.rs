//! Attention for one head of one sequence.
//!
//! Queries are taken a *band* of [`ROWS`] at a time, and keys a *strip* of two vectors at a time.

use std::array::from_fn;
use std::ops::Range;

use super::math::exp2;
use super::precision::{Operand, Precision};
use super::{Buffer, MAX_LANES, Simd, vectorised};

/// Queries that are handled at once.
const ROWS: usize = 6;
/// Every head's rows are a multiple of this many words long.
const WORDS_AT_ONCE: usize = 16;
const MAX_STRIP: usize = 2 * MAX_LANES;

/// Upper bounds for scores: a strip that hides its keys, one that shows them, and one that hides
/// them. A slice across either step masks the keys on one side of it.
static MASK: [[f32; MAX_STRIP]; 3] = [
    [f32::MIN; MAX_STRIP],
    [f32::MAX; MAX_STRIP],
    [f32::MIN; MAX_STRIP],
];

/// One head's rows, each `size` floats long. `size` is 32, 64 or 128.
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
    queries: Buffer,
    keys: Buffer,
    strips: Buffer,
    values: Buffer,
    scores: Buffer,
}

/// The queries that are handled at once, and the keys that they see.
struct QueryBand {
    /// Past the last query, the last one is repeated.
    queries: [usize; ROWS],
    /// The keys that each query sees.
    visible: [Range<usize>; ROWS],
    /// The keys that any query sees.
    seen: Range<usize>,
    /// `seen`, widened to whole strips.
    covered: Range<usize>,
}

impl QueryBand {
    #[inline(always)]
    fn new(queries: Range<usize>, keys: usize, reach: usize, strip: usize) -> Self {
        let queries: [usize; ROWS] = from_fn(|row| (queries.start + row).min(queries.end - 1));
        let visible: [_; ROWS] = from_fn(|row| {
            let query = queries[row];
            query.saturating_sub(reach)..keys.min(query + reach + 1)
        });
        let seen = visible[0].start..visible[ROWS - 1].end;
        let covered = seen.start / strip * strip..seen.end.next_multiple_of(strip);
        Self {
            queries,
            visible,
            seen,
            covered,
        }
    }

    #[inline(always)]
    fn all_see(&self, keys: Range<usize>) -> bool {
        self.visible[ROWS - 1].start <= keys.start && keys.end <= self.visible[0].end
    }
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
        let size = head.size;
        let strip = 2 * S::LANES;
        let per_word = S::Attention::PER_WORD;
        let depth = size / per_word;
        let query_count = head.queries.len() / size;
        let key_count = head.keys.len() / size;
        let padded = key_count.next_multiple_of(strip);

        let queries = S::Attention::pack_rows(s, head.queries, &mut scratch.queries);
        let keys = S::Attention::pack_rows(s, head.keys, &mut scratch.keys);
        let keys = transpose::<S>(&keys, depth, scratch.strips.take(padded * depth));
        let values = S::Attention::pack_columns(s, head.values, size, &mut scratch.values);
        let scores = scratch.scores.take(ROWS * padded);

        for first in (0..query_count).step_by(ROWS) {
            let band = QueryBand::new(first..query_count, key_count, head.reach, strip);
            let peaks = score(s, &band, &queries, &keys, depth, scores);
            let scales = softmax(s, &band, peaks, scores);

            let words = band.seen.start / per_word..band.seen.end.div_ceil(per_word);
            let weights = from_fn(|row| &scores[row * padded..][words.clone()]);
            for column in (0..size).step_by(strip) {
                let lines = &values.words[words.start * size + column..];
                let sums = product(s, weights, lines, size);
                for row in 0..ROWS {
                    let scale = s.splat(scales[row] * values.scale);
                    let out = &mut out[band.queries[row] * stride + column..][..strip];
                    s.store(out, s.mul(sums[row][0], scale));
                    s.store(&mut out[S::LANES..], s.mul(sums[row][1], scale));
                }
            }
        }
    });
}

/// Transposes each strip of keys, which are `depth` words long, so that a vector holds one word of
/// several keys.
#[inline(always)]
fn transpose<'a, S: Simd>(keys: &Operand, depth: usize, strips: &'a mut [f32]) -> Operand<'a> {
    let strip = 2 * S::LANES;
    let groups = keys.words.chunks(strip * depth);
    for (out, keys) in strips.chunks_exact_mut(strip * depth).zip(groups) {
        if keys.len() < out.len() {
            out.fill(0.0);
        }
        for (place, key) in (0..strip).zip(keys.chunks_exact(depth)) {
            let parts = key.as_chunks::<WORDS_AT_ONCE>().0;
            for (lines, words) in out.chunks_exact_mut(WORDS_AT_ONCE * strip).zip(parts) {
                for (line, word) in words.iter().enumerate() {
                    lines[line * strip + place] = *word;
                }
            }
        }
    }
    Operand {
        words: strips,
        scale: keys.scale,
    }
}

/// Writes a row of `scores` for each query of the band, and returns the highest of each.
#[inline(always)]
fn score<S: Simd>(
    s: S,
    band: &QueryBand,
    queries: &Operand,
    keys: &Operand,
    depth: usize,
    scores: &mut [f32],
) -> [f32; ROWS] {
    let strip = 2 * S::LANES;
    let padded = scores.len() / ROWS;
    let scale = s.splat(queries.scale * keys.scale);
    let rows = from_fn(|row| &queries.words[band.queries[row] * depth..][..depth]);
    let mut peaks = [s.splat(f32::MIN); ROWS];
    for key in band.covered.clone().step_by(strip) {
        let mut sums = product(s, rows, &keys.words[key * depth..], strip);
        for sum in sums.as_flattened_mut() {
            *sum = s.mul(*sum, scale);
        }
        if !band.all_see(key..key + strip) {
            for (sums, visible) in sums.iter_mut().zip(&band.visible) {
                mask(s, sums, key, visible);
            }
        }
        for (row, [left, right]) in sums.into_iter().enumerate() {
            let out = &mut scores[row * padded + key..][..strip];
            s.store(out, left);
            s.store(&mut out[S::LANES..], right);
            peaks[row] = s.max(peaks[row], s.max(left, right));
        }
    }
    let mut highest = [0.0; ROWS];
    for row in 0..ROWS {
        highest[row] = s.largest(peaks[row]);
    }
    highest
}

/// Gives the lowest score to the keys that are not `visible`, in the strip that starts at `key`.
#[inline(always)]
fn mask<S: Simd>(s: S, scores: &mut [S::Floats; 2], key: usize, visible: &Range<usize>) {
    let hidden_before = visible.start.saturating_sub(key).min(MAX_STRIP);
    let shown_until = visible.end.saturating_sub(key).min(MAX_STRIP);
    let rising = &MASK.as_flattened()[MAX_STRIP - hidden_before..];
    let falling = &MASK.as_flattened()[2 * MAX_STRIP - shown_until..];
    for (half, scores) in scores.iter_mut().enumerate() {
        let lane = half * S::LANES;
        let bound = s.min(s.load(&rising[lane..]), s.load(&falling[lane..]));
        *scores = s.min(*scores, bound);
    }
}

/// Turns each row of scores into packed weights, and returns the scale of each row.
///
/// Every step is done for all rows before the next, so that the CPU can overlap their long chains
/// of dependent instructions.
#[inline(always)]
fn softmax<S: Simd>(s: S, band: &QueryBand, peaks: [f32; ROWS], scores: &mut [f32]) -> [f32; ROWS] {
    let padded = scores.len() / ROWS;
    let mut sums = [s.splat(0.0); ROWS];
    for key in band.covered.clone().step_by(S::LANES) {
        for row in 0..ROWS {
            let lanes = &mut scores[row * padded + key..][..S::LANES];
            let numerators = exp2(s, s.sub(s.load(lanes), s.splat(peaks[row])));
            s.store(lanes, numerators);
            sums[row] = s.add(sums[row], numerators);
        }
    }
    let mut totals = [0.0; ROWS];
    for row in 0..ROWS {
        totals[row] = s.sum(sums[row]);
    }
    let mut scales = [0.0; ROWS];
    for row in 0..ROWS {
        let weights = &mut scores[row * padded..][..padded];
        scales[row] = S::Attention::pack_weights(s, weights, band.covered.clone(), totals[row]);
    }
    scales
}

/// `rows` times the first two vectors of columns of a matrix whose lines are `stride` apart. Both
/// are words, and the result is floats.
#[inline(always)]
fn product<S: Simd>(
    s: S,
    rows: [&[f32]; ROWS],
    matrix: &[f32],
    stride: usize,
) -> [[S::Floats; 2]; ROWS] {
    let depth = rows[0].len();
    assert!(rows.iter().all(|row| row.len() == depth));
    assert!((depth - 1) * stride + 2 * S::LANES <= matrix.len());
    let mut sums = [[s.splat(0.0); 2]; ROWS];
    for k in 0..depth {
        // SAFETY: the second assertion covers the last line.
        let line = unsafe { matrix.get_unchecked(k * stride..k * stride + 2 * S::LANES) };
        let left = s.load(line);
        let right = s.load(&line[S::LANES..]);
        for (sums, row) in sums.iter_mut().zip(rows) {
            // SAFETY: the first assertion found every row to be `depth` long.
            let word = s.splat(unsafe { *row.get_unchecked(k) });
            sums[0] = S::Attention::accumulate(s, sums[0], word, left);
            sums[1] = S::Attention::accumulate(s, sums[1], word, right);
        }
    }
    for sum in sums.as_flattened_mut() {
        *sum = S::Attention::sums_to_floats(s, *sum);
    }
    sums
}
