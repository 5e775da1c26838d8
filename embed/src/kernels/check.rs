//! A small job that uses every vector operation, to check an instruction set on the CPU at hand.

use super::attention::{Head, attend};
use super::linear::{GROUP, Linear};
use super::math::{self, Activation};
use super::quantise::{self, Activations, BLOCK, Band, Bits, Format, Packed, Run, pack};
use super::{Isa, Plain, Simd, dispatch, vectorised};

const ROWS: usize = 7;
/// Allows for an activation that rounds the other way. A wrong instruction is off by about 1.
const TOLERANCE: f32 = 0.05;

pub(super) fn agrees_with_plain(isa: Isa) -> bool {
    let fastest = isa.fastest_bits();
    agrees_in(isa, Bits::Eight) && (fastest == Bits::Eight || agrees_in(isa, fastest))
}

fn agrees_in(isa: Isa, bits: Bits) -> bool {
    let format = Format {
        run: Run::Short,
        bits,
    };
    let weights = pack(&pattern(GROUP * BLOCK), &pattern(GROUP), None, format);
    let found = dispatch!(isa, s => exercise(s, &weights, format));
    found
        .iter()
        .zip(exercise(Plain, &weights, format))
        .all(|(found, expected)| (found - expected).abs() < TOLERANCE)
}

/// Irregular values between -1 and 1.
fn pattern(len: usize) -> Vec<f32> {
    (0..len as u32)
        .map(|i| (i.wrapping_mul(i).wrapping_mul(0x9E37_79B1) >> 16) as f32 / 32_768.0 - 1.0)
        .collect()
}

fn exercise<S: Simd>(s: S, weights: &Packed, format: Format) -> Vec<f32> {
    vectorised!(s, {
        let linear = Linear::new(&weights.blocks, &weights.terms, BLOCK, format);
        let mut input = Activations::default();
        input.reshape(ROWS, &linear);
        let values = pattern(ROWS * BLOCK);
        for (index, band) in values.chunks(quantise::ROWS * BLOCK).enumerate() {
            let band = Band::dense(band, BLOCK);
            input.set(s, index * quantise::ROWS, 0, band, linear.balance);
        }
        let mut rows = Vec::new();
        let terms = pattern(2 * GROUP);
        linear.apply(
            s,
            &input,
            #[inline(always)]
            |_, _, band| {
                Activation::Gelu.apply(s, band.as_flattened_mut());
                for results in band {
                    math::normalise(s, results, &terms, 1e-5);
                    let mut rotated = [0.0; GROUP];
                    math::rotate(s, results, &terms, &mut rotated);
                    rows.extend(rotated);
                }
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
