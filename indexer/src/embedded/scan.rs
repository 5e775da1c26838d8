//! Searches the mapped vector files.

use memmap2::Mmap;
use notegraph_embed::simd;

use crate::error::Result;
use crate::note::{NoteId, NoteMeta};
use crate::vectors::{Probe, Reader, Row, Search, cosine, signs};

/// Above this many passages a search goes over the sign bits first.
const EXACT_PASSAGES: usize = 60_000;
/// One passage in this many survives the sign bits and is scored exactly, and never fewer than `MIN_RESCORED`.
const RESCORED_SHARE: usize = 50;
const MIN_RESCORED: usize = 8_000;
const BAR_SAMPLE: usize = 17;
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
        let (probe, rows) = (search.probe, self.rows.min(search.owners.slots().len()));
        if search.exact.unwrap_or(rows <= EXACT_PASSAGES) {
            let values = bytemuck::cast_slice(&self.values[..rows * self.centre.len()]);
            return Ok(
                search.best_by_note(probe.scores(values, &self.floats(&self.scales)[..rows]))
            );
        }
        let estimates = self.estimates(probe);
        let slots = (0..).zip(&estimates);
        let sample = (0..rows)
            .step_by(BAR_SAMPLE)
            .filter(|&slot| search.wants(slot as u32));
        let bar = bar(sample.map(|slot| estimates[slot]).collect());
        let close = slots.filter(|&(slot, &estimate)| estimate >= bar && search.wants(slot));
        Ok(search.best_by_note(
            close.filter_map(|(slot, _)| Some((slot, probe.score(&self.row(slot)?)))),
        ))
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

    /// For every row, a guess at its score less the probe's at the centre, from a seventh of its bytes.
    fn estimates(&self, probe: &Probe) -> Vec<f32> {
        let (centre, centre_square) = (&self.centre, cosine(&self.centre, &self.centre));
        // Signs are compared across the centre: along it all vectors agree.
        let along = cosine(&probe.vector, centre) / centre_square.max(1e-9);
        let across: Vec<f32> = probe
            .vector
            .iter()
            .zip(centre)
            .map(|(value, centre)| value - along * centre)
            .collect();
        let (own_signs, across) = (signs(&across), cosine(&across, &across).sqrt());
        let mut distances = vec![0; self.rows];
        let signs = &bytemuck::cast_slice(&self.signs)[..self.rows * own_signs.len()];
        simd::hamming(&own_signs, signs, &mut distances);
        let per_bit = std::f32::consts::PI / centre.len() as f32;
        let estimate = |((&distance, &height), &scale): ((&u16, &f32), &f32)| {
            // Near a right angle, the cosine falls in a line with the number of signs that differ.
            let cosine = std::f32::consts::FRAC_PI_2 - per_bit * f32::from(distance);
            // The row is a unit vector less the centre, so its height gives its length.
            let length = (1.0 - centre_square - 2.0 * height).abs().sqrt();
            if scale == 0.0 {
                f32::MIN
            } else {
                along * height + across * length * cosine
            }
        };
        distances
            .iter()
            .zip(self.floats(&self.heights))
            .zip(self.floats(&self.scales))
            .map(estimate)
            .collect()
    }

    fn floats<'a>(&self, file: &'a Mmap) -> &'a [f32] {
        bytemuck::cast_slice(&file[..self.rows * 4])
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
