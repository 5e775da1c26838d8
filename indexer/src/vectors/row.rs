//! A vector as it is stored, and one as it is compared with those.

use std::borrow::Cow;

use notegraph_embed::simd;

use super::{cosine, minus, quantise};

/// A vector's difference from the model's centre, which is where its information is: some models put
/// all vectors close together.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    pub values: Cow<'a, [i8]>,
    /// Turns the values back into floats.
    pub scale: f32,
}

impl Row<'_> {
    pub fn of(vector: &[f32], centre: &[f32]) -> Row<'static> {
        let (values, scale) = quantise(&minus(vector, centre));
        Row {
            values: values.into(),
            scale,
        }
    }

    pub fn all(vectors: &[Vec<f32>], centre: &[f32]) -> Vec<Row<'static>> {
        vectors
            .iter()
            .map(|vector| Row::of(vector, centre))
            .collect()
    }

    pub fn into_owned(self) -> Row<'static> {
        Row {
            values: self.values.into_owned().into(),
            scale: self.scale,
        }
    }

    /// The difference from the centre.
    pub fn offset(&self) -> impl Iterator<Item = f32> {
        self.values
            .iter()
            .map(|&value| f32::from(value) * self.scale)
    }
}

/// A vector made ready for comparing with many rows.
pub struct Probe {
    pub(crate) vector: Vec<f32>,
    values: Vec<i8>,
    scale: f32,
    /// Its dot product with the centre, which rows leave out.
    at_centre: f32,
}

impl Probe {
    pub(super) fn new(vector: &[f32], centre: &[f32]) -> Self {
        let (values, scale) = quantise(vector);
        Self {
            vector: vector.to_vec(),
            values,
            scale,
            at_centre: cosine(vector, centre),
        }
    }

    /// Its dot product with the row's vector.
    pub(crate) fn score(&self, row: &Row) -> f32 {
        self.scaled(simd::dot_i8(&self.values, &row.values), row.scale)
    }

    /// Its scores against rows that lie one after the other, by their position. An empty one has none.
    pub(crate) fn scores(&self, values: &[i8], scales: &[f32]) -> impl Iterator<Item = (u32, f32)> {
        let mut dots = vec![0; scales.len()];
        simd::dots_i8(&self.values, values, &mut dots);
        let filled = (0..)
            .zip(dots.into_iter().zip(scales))
            .filter(|(_, (_, scale))| scale.is_normal());
        filled.map(|(at, (dot, &scale))| (at, self.scaled(dot, scale)))
    }

    fn scaled(&self, dot: i32, scale: f32) -> f32 {
        self.at_centre + dot as f32 * scale * self.scale
    }
}
