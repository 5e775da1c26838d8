//! Passage vectors: int8, one row per slot, wherever they are stored.

mod neighbours;
mod reading;
mod row;
mod store;

pub use neighbours::nearest_among;
pub use notegraph_graph::keep_best;
pub use reading::Vectors;
pub use row::Probe;
pub(crate) use row::Row;
pub(crate) use store::{Batch, Reader, Requeue, Search, VectorStore};

/// Scales `vector` to unit length, unless it is zero.
pub fn normalise(vector: &mut [f32]) {
    let length = cosine(vector, vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

/// The dot product, which for unit vectors is their cosine.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    // Eight running sums, since the compiler may not reorder one to use vector instructions.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a.iter().zip(b).fold([0.0; 8], |sums, (a, b)| {
        std::array::from_fn(|i| sums[i] + a[i] * b[i])
    });
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// `vector` as int8, and the scale that restores it.
fn quantise(vector: &[f32]) -> (Vec<i8>, f32) {
    let scale = vector
        .iter()
        .fold(1e-12_f32, |most, value| most.max(value.abs()))
        / 127.0;
    (
        vector
            .iter()
            .map(|value| (value / scale).round() as i8)
            .collect(),
        scale,
    )
}

/// One bit for each value: whether it is positive.
pub(crate) fn signs(vector: &[f32]) -> Vec<u64> {
    vector
        .chunks(64)
        .map(|chunk| {
            chunk
                .iter()
                .fold(0, |bits, &value| bits << 1 | u64::from(value > 0.0))
        })
        .collect()
}

pub(crate) fn minus(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
