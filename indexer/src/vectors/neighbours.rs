//! The nearest neighbours of every vector in a set, for topics and near copies.

use hnsw_rs::prelude::{Distance, Hnsw};
use notegraph_embed::simd;
use rayon::prelude::*;

use super::{keep_best, quantise};

/// Up to this many vectors, comparing all pairs is quicker than building a graph of them.
const EXACT_VECTORS: usize = 30_000;
/// Small shares let a thread that joins late take its part.
const ROWS_PER_TASK: usize = 64;

/// For each of the unit `vectors`, the positions of the `k` others nearest to it and their cosines,
/// best first. Exact for a small set, and approximate (HNSW) for a large one.
pub fn nearest_among(vectors: &[Vec<f32>], k: usize) -> Vec<Vec<(usize, f32)>> {
    let rows: Vec<(Vec<i8>, f32)> = vectors.par_iter().map(|vector| quantise(vector)).collect();
    if rows.len() <= EXACT_VECTORS {
        exact(&rows, k)
    } else {
        approximate(&rows, k)
    }
}

fn exact(rows: &[(Vec<i8>, f32)], k: usize) -> Vec<Vec<(usize, f32)>> {
    let values: Vec<i8> = rows
        .iter()
        .flat_map(|(values, _)| values)
        .copied()
        .collect();
    let scales: Vec<f32> = rows.iter().map(|(_, scale)| *scale).collect();
    let nearest = |dots: &mut Vec<i32>, (own, (row, scale)): (usize, &(Vec<i8>, f32))| {
        simd::dots_i8(row, &values, dots);
        let (mut best, mut bar) = (Vec::new(), f32::MIN);
        for (other, (&dot, other_scale)) in dots.iter().zip(&scales).enumerate() {
            let cosine = dot as f32 * scale * other_scale;
            if cosine > bar && other != own {
                best.push((other, cosine));
                if best.len() > 2 * k {
                    keep_best(&mut best, k);
                    bar = best.last().map_or(f32::MAX, |(_, cosine)| *cosine);
                }
            }
        }
        keep_best(&mut best, k);
        best
    };
    rows.par_iter()
        .enumerate()
        .with_max_len(ROWS_PER_TASK)
        .map_init(|| vec![0; rows.len()], nearest)
        .collect()
}

/// The graph's points are positions in `rows`, so that it holds no second copy of them.
struct ByPosition<'a>(&'a [(Vec<i8>, f32)]);

impl Distance<u32> for ByPosition<'_> {
    fn eval(&self, a: &[u32], b: &[u32]) -> f32 {
        let ((a, a_scale), (b, b_scale)) = (&self.0[a[0] as usize], &self.0[b[0] as usize]);
        (1.0 - simd::dot_i8(a, b) as f32 * a_scale * b_scale).max(0.0)
    }
}

fn approximate(rows: &[(Vec<i8>, f32)], k: usize) -> Vec<Vec<(usize, f32)>> {
    let graph = Hnsw::new(12, rows.len(), 16, 48, ByPosition(rows));
    (0..rows.len())
        .into_par_iter()
        .for_each(|own| graph.insert_slice((&[own as u32], own)));
    let nearest = |own: usize| {
        let found = graph
            .search(&[own as u32], k + 1, 32.max(k + 1))
            .into_iter()
            .filter(|found| found.d_id != own);
        found
            .take(k)
            .map(|found| (found.d_id, 1.0 - found.distance))
            .collect()
    };
    (0..rows.len()).into_par_iter().map(nearest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_graph_finds_what_the_exact_scan_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut row = || {
            let mut vector: Vec<f32> = (0..16).map(|_| rng.f32() - 0.5).collect();
            crate::normalise(&mut vector);
            quantise(&vector)
        };
        let rows: Vec<_> = (0..200).map(|_| row()).collect();
        let agreed = exact(&rows, 1)
            .iter()
            .zip(approximate(&rows, 1))
            .filter(|(a, b)| a[0].0 == b[0].0)
            .count();
        assert!(agreed >= 185, "{agreed} of 200");
    }
}
