//! Searches the mapped vector files.

use std::ops::Range;

use memmap2::Mmap;
use notegraph_embed::simd;

use crate::error::Result;
use crate::note::{NoteId, NoteMeta};
use crate::parallel::map_in_parallel;
use crate::vectors::{Probe, Reader, Row, Search, cosine, signs};

/// Above this many passages a search goes over the sign bits first.
const EXACT_PASSAGES: usize = 60_000;
/// One passage in this many survives the sign bits and is scored exactly, and never fewer than `MIN_RESCORED`.
const RESCORED_SHARE: usize = 50;
const MIN_RESCORED: usize = 8_000;
const BAR_SAMPLE: usize = 17;
/// How many rows one thread takes at a time.
const BLOCK_ROWS: usize = 4096;
/// How far rounding may take a stored vector's squared length from 1.
const LENGTH_TOLERANCE: f32 = 0.05;

/// The files of one model in memory. Rows that are filled later show through.
pub(super) struct Mapped {
    pub values: Mmap,
    pub signs: Mmap,
    pub heights: Mmap,
    pub scales: Mmap,
    pub rows: usize,
    pub centre: Vec<f32>,
}

impl Reader for Mapped {
    fn fetch(&self, _: &mut dyn Iterator<Item = &NoteMeta>) -> Result<()> {
        Ok(())
    }

    fn row(&self, slot: u32) -> Option<Row<'_>> {
        let (slot, width) = (slot as usize, self.centre.len());
        let scale = *self.floats(&self.scales).get(slot)?;
        let values: &[i8] = bytemuck::cast_slice(&self.values[slot * width..][..width]);
        scale.is_normal().then_some(Row {
            values: values.into(),
            scale,
        })
    }

    fn nearest(&self, search: &Search) -> Result<Vec<(NoteId, f32)>> {
        let rows = self.rows.min(search.owners.slots().len());
        let blocks = (0..rows).step_by(BLOCK_ROWS);
        let blocks = blocks.map(|start| start..rows.min(start + BLOCK_ROWS));
        let scores = match search.exact.unwrap_or(rows <= EXACT_PASSAGES) {
            true => map_in_parallel(blocks, |block| self.scores(search.probe, block)),
            false => self.scores_of_close_rows(search, blocks),
        };
        Ok(search.best_by_note(scores.into_iter().flatten()))
    }
}

impl Mapped {
    /// Whether `slot` holds a vector of unit length, which damaged bytes do not.
    pub fn is_sound(&self, slot: u32, centre_square: f32) -> bool {
        self.row(slot).is_some_and(|Row { values, scale }| {
            let height = self.floats(&self.heights)[slot as usize];
            let square = simd::dot_i8(&values, &values) as f32 * scale * scale
                + 2.0 * height
                + centre_square;
            (square - 1.0).abs() < LENGTH_TOLERANCE
        })
    }

    /// The score of each filled row in `block`, with its slot.
    fn scores(&self, probe: &Probe, block: Range<usize>) -> Vec<(u32, f32)> {
        let width = self.centre.len();
        let values = bytemuck::cast_slice(&self.values[block.start * width..block.end * width]);
        let first = block.start as u32;
        let scores = probe.scores(values, &self.floats(&self.scales)[block]);
        scores.map(|(at, score)| (first + at, score)).collect()
    }

    /// For each block, the scores of the rows that their sign bits show to be among the closest.
    fn scores_of_close_rows(
        &self,
        search: &Search,
        blocks: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Vec<(u32, f32)>> {
        let sign_probe = SignProbe::new(search.probe, &self.centre);
        let estimated = map_in_parallel(blocks, |block| {
            let first = block.start as u32;
            let estimates = self.estimates(&sign_probe, block);
            let sample = estimates.iter().zip(first..).step_by(BAR_SAMPLE);
            let wanted = sample.filter(|&(_, slot)| search.wants(slot));
            let sample: Vec<f32> = wanted.map(|(&estimate, _)| estimate).collect();
            ((first, estimates), sample)
        });
        let (blocks, samples): (Vec<_>, Vec<_>) = estimated.into_iter().unzip();
        let bar = bar(samples.concat());
        map_in_parallel(blocks, |(first, estimates)| {
            // Listed first, so that the processor can fetch the next rows while it scores one.
            let close = estimates.into_iter().zip(first..);
            let close = close.filter(|&(estimate, slot)| estimate >= bar && search.wants(slot));
            let rows = close.filter_map(|(_, slot)| Some((slot, self.row(slot)?)));
            let rows: Vec<_> = rows.collect();
            let score = |(slot, row): &(u32, Row)| (*slot, search.probe.score(row));
            rows.iter().map(score).collect()
        })
    }

    /// For each row in `block`, a guess at its score less the probe's at the centre, from a seventh of its bytes.
    fn estimates(&self, probe: &SignProbe, block: Range<usize>) -> Vec<f32> {
        let words = probe.signs.len();
        let signs = &bytemuck::cast_slice(&self.signs)[block.start * words..block.end * words];
        let mut distances = vec![0; block.len()];
        simd::hamming(&probe.signs, signs, &mut distances);
        let per_bit = std::f32::consts::PI / self.centre.len() as f32;
        let estimate = |((&distance, &height), &scale): ((&u16, &f32), &f32)| {
            // Near a right angle, the cosine falls in a line with the number of signs that differ.
            let cosine = std::f32::consts::FRAC_PI_2 - per_bit * f32::from(distance);
            // The row is a unit vector less the centre, so its height gives its length.
            let length = (1.0 - probe.centre_square - 2.0 * height).abs().sqrt();
            let estimate = probe.along * height + probe.across * length * cosine;
            if scale == 0.0 { f32::MIN } else { estimate }
        };
        distances
            .iter()
            .zip(&self.floats(&self.heights)[block.clone()])
            .zip(&self.floats(&self.scales)[block])
            .map(estimate)
            .collect()
    }

    fn floats<'a>(&self, file: &'a Mmap) -> &'a [f32] {
        bytemuck::cast_slice(&file[..self.rows * 4])
    }
}

/// A probe as its parts along the centre and across it. Signs are compared across: along it all vectors agree.
struct SignProbe {
    along: f32,
    across: f32,
    signs: Vec<u64>,
    centre_square: f32,
}

impl SignProbe {
    fn new(probe: &Probe, centre: &[f32]) -> Self {
        let centre_square = cosine(centre, centre);
        let along = cosine(&probe.vector, centre) / centre_square.max(1e-9);
        let pairs = probe.vector.iter().zip(centre);
        let across: Vec<f32> = pairs
            .map(|(value, centre)| value - along * centre)
            .collect();
        Self {
            along,
            across: cosine(&across, &across).sqrt(),
            signs: signs(&across),
            centre_square,
        }
    }
}

/// The estimate that a passage must reach to be scored, from those of one row in [`BAR_SAMPLE`].
fn bar(mut sample: Vec<f32>) -> f32 {
    let place = (sample.len() / RESCORED_SHARE).max(MIN_RESCORED / BAR_SAMPLE);
    if place < sample.len() {
        *sample
            .select_nth_unstable_by(place, |a, b| b.total_cmp(a))
            .1
    } else {
        f32::MIN
    }
}
