//! Every instruction set of this CPU against arithmetic in `f64`.

use fastrand::Rng;

use super::attention::{Head, attend};
use super::linear::{GROUP, Linear};
use super::math::{self, Activation};
use super::precision::Precision;
use super::quantise::{Activations, Band, Format, ROWS, Run, pack};
use super::{Isa, Plain, Simd, check, dispatch, vectorised};

const INPUTS: usize = 256;

fn random(rng: &mut Rng, len: usize) -> Vec<f32> {
    (0..len).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

fn exact_dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| f64::from(*a) * f64::from(*b))
        .sum()
}

fn product<S: Simd>(s: S, rows: &[f32], linear: Linear, outputs: usize) -> Vec<f32> {
    vectorised!(s, {
        let mut input = Activations::default();
        input.reshape(rows.len() / INPUTS, &linear);
        for (index, band) in rows.chunks(ROWS * INPUTS).enumerate() {
            input.set(
                s,
                index * ROWS,
                0,
                Band::dense(band, INPUTS),
                linear.balance,
            );
        }
        let mut out = vec![f32::NAN; rows.len() / INPUTS * outputs];
        linear.apply(s, &input, |row, column, band| {
            for (row, results) in (row..).zip(band) {
                out[row * outputs + column..][..GROUP].copy_from_slice(results);
            }
        });
        out
    })
}

/// A saturated pair or a wrapped sum is off by far more than rounding, and differs from the plain path.
fn check_product(rows: &[f32], weights: &[f32], tolerance: f64) {
    let outputs = weights.len() / INPUTS;
    let biases: Vec<f32> = (0..outputs).map(|column| column as f32 / 64.0).collect();
    for (name, isa) in Isa::available() {
        for run in [Run::Short, Run::Long] {
            let format = Format {
                run,
                bits: isa.fastest_bits(),
            };
            let packed = pack(weights, &biases, None, format);
            let linear = Linear::new(&packed.blocks, &packed.terms, INPUTS, format);
            let plain = product(Plain, rows, linear, outputs);
            for (at, found) in dispatch!(isa, s => product(s, rows, linear, outputs))
                .into_iter()
                .enumerate()
            {
                let (row, column) = (
                    &rows[at / outputs * INPUTS..][..INPUTS],
                    &weights[at % outputs * INPUTS..][..INPUTS],
                );
                let size = (exact_dot(row, row) * exact_dot(column, column)).sqrt();
                let exact = exact_dot(row, column) + f64::from(biases[at % outputs]);
                assert!(
                    (f64::from(found) - exact).abs() <= tolerance * size + 1e-5,
                    "{name}: {found} for {exact}"
                );
                assert!(
                    f64::from(found - plain[at]).abs() <= 1e-3 * size + 1e-5,
                    "{name}: {found}, plain {}",
                    plain[at]
                );
            }
        }
    }
}

#[test]
fn products_are_close_for_every_number_of_rows() {
    let mut rng = Rng::with_seed(1);
    let weights = random(&mut rng, 2 * GROUP * INPUTS);
    for rows in 1..=13 {
        check_product(&random(&mut rng, rows * INPUTS), &weights, 0.006);
    }
}

#[test]
fn sums_neither_saturate_nor_wrap_when_activations_and_weights_line_up() {
    // Runs of 1 to 128 equal values, of either sign, at every place in a quad: the extremes of both bounds.
    let mut rows = Vec::new();
    for len in [1, 2, 3, 4, 8, 32, 64, 128] {
        for (start, sign) in (0..8).flat_map(|start| [(start, 1.0), (start, -1.0)]) {
            rows.extend((0..INPUTS).map(|i| {
                if (i + INPUTS - start) % 128 < len {
                    sign
                } else {
                    0.0
                }
            }));
        }
    }
    // Dense columns give every input the same balance, so the patterns reach the instructions unchanged.
    let rest = rows
        .chunks(INPUTS)
        .flat_map(|row| row.iter().map(|value: &f32| 1.0 - value.abs()));
    let weights: Vec<f32> = rows.iter().copied().chain(rest).collect();
    check_product(&rows, &weights, 0.05);
}

#[test]
fn zeros_give_the_bias() {
    check_product(
        &[0.0; INPUTS],
        &random(&mut Rng::with_seed(2), GROUP * INPUTS),
        0.0,
    );
    check_product(&[1.0; INPUTS], &vec![0.0; GROUP * INPUTS], 0.0);
}

/// Pairs of 16-bit integers round more than floats do.
fn attention_tolerance<S: Simd>(_: S) -> f64 {
    match S::Attention::PER_WORD {
        1 => 3e-4,
        _ => 4e-3,
    }
}

#[test]
fn attention_matches_a_softmax_within_its_window() {
    let mut rng = Rng::with_seed(3);
    for (len, queries, size, reach) in [
        (1, 1, 32, 1),
        (17, 17, 32, 17),
        (70, 70, 64, 8),
        (150, 1, 32, 64),
        (150, 65, 32, 64),
        (33, 33, 128, 33),
    ] {
        let [keys, values] = [(); 2].map(|()| random(&mut rng, len * size));
        let asked: Vec<f32> = random(&mut rng, queries * size)
            .iter()
            .map(|value| value * 4.0)
            .collect();
        let head = Head {
            queries: &asked,
            keys: &keys,
            values: &values,
            size,
            reach,
        };
        for (name, isa) in Isa::available() {
            let mut found = vec![f32::NAN; queries * size];
            dispatch!(isa, s => attend(s, &head, &mut Default::default(), &mut found, size));
            let tolerance = dispatch!(isa, s => attention_tolerance(s));
            for (row, (query, found)) in asked.chunks(size).zip(found.chunks(size)).enumerate() {
                let weight = |(at, key): (usize, &[f32])| {
                    if at.abs_diff(row) <= reach {
                        exact_dot(query, key).exp2()
                    } else {
                        0.0
                    }
                };
                let weights: Vec<f64> = keys.chunks(size).enumerate().map(weight).collect();
                for (column, found) in found.iter().enumerate() {
                    let sum: f64 = weights
                        .iter()
                        .zip(values.chunks(size))
                        .map(|(w, value)| w * f64::from(value[column]))
                        .sum();
                    let exact = sum / weights.iter().sum::<f64>();
                    assert!(
                        (f64::from(*found) - exact).abs() < tolerance,
                        "{name}: {found} for {exact}"
                    );
                }
            }
        }
    }
}

#[test]
fn attention_sums_do_not_wrap_when_every_number_is_at_its_peak() {
    const SIZE: usize = 128;
    const LEN: usize = 1025;
    // The first key points away from the query, so only a wrapped score could give it any weight.
    let mut keys = vec![1.0; LEN * SIZE];
    keys[..SIZE].fill(-1.0);
    let head = Head {
        queries: &[1.0; SIZE],
        keys: &keys,
        values: &keys,
        size: SIZE,
        reach: LEN,
    };
    for (name, isa) in Isa::available() {
        let mut found = [f32::NAN; SIZE];
        dispatch!(isa, s => attend(s, &head, &mut Default::default(), &mut found, SIZE));
        let is_close = found.iter().all(|value| (value - 1.0).abs() < 1e-3);
        assert!(is_close, "{name}: {found:?}");
    }
}

#[test]
fn activations_follow_their_curves_far_out() {
    let inputs = [
        -1e6, -30.0, -3.0, -2.0, -1.0, -0.5, -0.1, 0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 8.0, 30.0, 1e6_f32,
    ];
    let below_zero = [
        0.0, 0.0, -0.004_05, -0.045_5, -0.158_66, -0.154_27, -0.046_02, 0.0,
    ];
    let above_zero = [
        0.053_98, 0.345_73, 0.841_34, 1.954_5, 2.995_95, 8.0, 30.0, 1e6,
    ];
    let silu = inputs.map(|x| x / (1.0 + (-x).exp()));
    for (activation, exact) in [
        (Activation::Gelu, [below_zero, above_zero].concat()),
        (Activation::Silu, silu.to_vec()),
    ] {
        for (name, isa) in Isa::available() {
            let mut found = inputs;
            dispatch!(isa, s => activation.apply(s, &mut found));
            let is_close = found
                .iter()
                .zip(&exact)
                .all(|(found, exact)| (found - exact).abs() < 1e-3);
            assert!(is_close, "{name}: {found:?}");
        }
    }
}

#[test]
fn a_norm_leaves_the_given_mean_and_spread() {
    for (name, isa) in Isa::available() {
        let mut row: Vec<f32> = random(&mut Rng::with_seed(4), 128)
            .iter()
            .map(|value| 100.0 + value)
            .collect();
        dispatch!(isa, s => math::normalise(s, &mut row, &[[2.0; 128], [5.0; 128]].concat(), 1e-12));
        let variance = row.iter().map(|value| (value - 5.0).powi(2)).sum::<f32>() / 128.0;
        assert!(
            (row.iter().sum::<f32>() / 128.0 - 5.0).abs() < 1e-3 && (variance - 4.0).abs() < 1e-3,
            "{name}"
        );
    }
}

#[test]
fn every_instruction_set_passes_the_self_check() {
    for (name, isa) in Isa::available() {
        assert!(check::agrees_with_plain(isa), "{name}");
    }
}
