//! The ceiling that benchmarks compare the encoder with.

use std::hint::black_box;
use std::time::Instant;

use super::{Isa, Simd, dispatch, vectorised};

const ROUNDS: usize = 10_000_000;
const SUMS: usize = 12;

/// Int8 multiply-adds a second on the current rayon pool, when its threads run nothing but the encoder's
/// multiplying instructions on registers. Takes about 20 ms.
pub fn int8_peak() -> f64 {
    let isa = Isa::chosen().1;
    rayon::broadcast(|_| dispatch!(isa, s => spin(s)))
        .iter()
        .sum()
}

fn spin<S: Simd>(s: S) -> f64 {
    let start = Instant::now();
    vectorised!(s, {
        let (activations, weights) = black_box((s.splat_ints(1), s.splat_ints(2)));
        let mut sums = black_box([activations; SUMS]);
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = s.dot(*sum, activations, weights);
            }
        }
        black_box(sums);
    });
    (ROUNDS * SUMS * 4 * S::LANES) as f64 / start.elapsed().as_secs_f64()
}
