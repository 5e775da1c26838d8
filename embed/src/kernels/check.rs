//! A small job that uses every vector operation, to check an instruction set on the CPU at hand.

use super::attention::{Head, attend};
use super::linear::{GROUP, Linear};
use super::math::{self, Activation};
use super::quantise::{Activations, BLOCK, Packed, Run, pack};
use super::{Isa, Plain, Simd, dispatch, vectorised};

const ROWS: usize = 7;
/// Allows for an activation that rounds the other way. A wrong instruction is off by about 1.
const TOLERANCE: f32 = 0.05;

pub(super) fn agrees_with_plain(isa: Isa) -> bool {
    let weights = pack(&pattern(GROUP * BLOCK), &pattern(GROUP), None, Run::Short);
    let found = dispatch!(isa, s => exercise(s, &weights));
    found
        .iter()
        .zip(exercise(Plain, &weights))
        .all(|(found, expected)| (found - expected).abs() < TOLERANCE)
}

/// Irregular values between -1 and 1.
fn pattern(len: usize) -> Vec<f32> {
    (0..len as u32)
        .map(|i| (i.wrapping_mul(i).wrapping_mul(0x9E37_79B1) >> 16) as f32 / 32_768.0 - 1.0)
        .collect()
}

fn exercise<S: Simd>(s: S, weights: &Packed) -> Vec<f32> {
    vectorised!(s, {
        let linear = Linear::new(&weights.blocks, &weights.terms, BLOCK, Run::Short);
        let mut input = Activations::default();
        input.reshape(ROWS, &linear);
        for (row, values) in pattern(ROWS * BLOCK).chunks(BLOCK).enumerate() {
            input.set(s, row, 0, values, linear.balance);
        }
        let (mut rows, terms) = (Vec::new(), pattern(2 * GROUP));
        linear.apply(
            s,
            &input,
            #[inline(always)]
            |_, _, results| {
                Activation::Gelu.apply(s, results);
                math::normalise(s, results, &terms, 1e-5);
                math::rotate(s, results, &terms);
                rows.extend_from_slice(results);
            },
        );
        let head = Head {
            queries: &terms[..64],
            keys: &rows,
            values: &rows,
            size: 32,
            reach: 20,
        };
        let mut attended = [0.0; 64];
        attend(s, &head, &mut Default::default(), &mut attended, 32);
        rows.extend(attended);
        rows
    })
}
