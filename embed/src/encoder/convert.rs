//! Turns the publisher's tensors into the sections that [`super::network::Network`] maps.

use std::f32::consts::LOG2_E;

use rayon::prelude::*;

use super::checkpoint::Tensors;
use super::shape::{Family, Shape};
use crate::Result;
use crate::kernels::linear::GROUP;
use crate::kernels::quantise::{Bits, pack};
use crate::prepared::Writer;

/// The four products of a layer, in the order in which they run.
pub(super) const PRODUCTS: [&str; 4] = ["project", "mix", "expand", "contract"];

/// Writes everything but the products.
pub(super) fn write_tables(
    tensors: &Tensors,
    shape: &Shape,
    max_tokens: usize,
    out: &mut Writer,
) -> Result<()> {
    let width = shape.width;
    let norm = |name: &str| Ok(tensors.layer(name, 1, width, width)?.concat());
    out.add_json("shape", shape)?;
    match shape.family {
        Family::Bert | Family::XlmRoberta { .. } => {
            out.add_json(
                "tokens",
                &tensors.matrix("embeddings.word_embeddings.weight", width)?,
            )?;
            let types = "embeddings.token_type_embeddings.weight";
            out.add(
                "types",
                &tensors.read(types, tensors.matrix(types, width)?.rows, width)?,
            )?;
            let first = shape.family.first_position();
            let positions = tensors.read(
                "embeddings.position_embeddings.weight",
                first + max_tokens,
                width,
            )?;
            out.add("positions", &positions[first * width..])?;
            out.add("first_norm", &norm("embeddings.LayerNorm")?)?;
        }
        Family::ModernBert {
            global_theta,
            local_theta,
            ..
        } => {
            out.add_json(
                "tokens",
                &tensors.matrix("embeddings.tok_embeddings.weight", width)?,
            )?;
            out.add(
                "global_turns",
                &turns(global_theta, shape.head_size, max_tokens),
            )?;
            out.add(
                "local_turns",
                &turns(local_theta, shape.head_size, max_tokens),
            )?;
            out.add("first_norm", &norm("embeddings.norm")?)?;
        }
    }
    for layer in 0..shape.layers {
        let norms = match shape.family {
            Family::Bert | Family::XlmRoberta { .. } => ["attention.output", "output"]
                .map(|part| format!("encoder.layer.{layer}.{part}.LayerNorm")),
            Family::ModernBert { .. } if layer + 1 == shape.layers => {
                [format!("layers.{layer}.mlp_norm"), "final_norm".to_owned()]
            }
            Family::ModernBert { .. } => [
                format!("layers.{layer}.mlp_norm"),
                format!("layers.{}.attn_norm", layer + 1),
            ],
        };
        let norms: [Result<Vec<f32>>; 2] = norms.map(|name| norm(&name));
        for (index, terms) in norms.into_iter().enumerate() {
            out.add(&format!("{layer}.norm{index}"), &terms?)?;
        }
    }
    Ok(())
}

/// Quantises the products, helped by the sizes of their inputs if those have been `observed`.
pub(super) fn write_products(
    tensors: &Tensors,
    shape: &Shape,
    bits: Bits,
    observed: &[Vec<f32>],
    out: &mut Writer,
) -> Result<()> {
    let pack_layer = |layer: usize| {
        let products = read_products(tensors, shape, layer)?
            .into_iter()
            .zip(shape.products(bits))
            .enumerate();
        let packed = products.map(|(index, ([weights, biases], (_, format)))| {
            let squares = observed
                .get(layer * PRODUCTS.len() + index)
                .map(Vec::as_slice);
            (
                format!("{layer}.{}", PRODUCTS[index]),
                pack(&weights, &biases, squares, format),
            )
        });
        Ok(packed.collect::<Vec<_>>())
    };
    let layers = (0..shape.layers)
        .into_par_iter()
        .map(pack_layer)
        .collect::<Result<Vec<_>>>()?;
    // All weights lie in the order of their use, so that fetching ahead runs on into the next product.
    layers
        .iter()
        .flatten()
        .try_for_each(|(name, packed)| out.add(name, &packed.blocks))?;
    layers
        .iter()
        .flatten()
        .try_for_each(|(name, packed)| out.add(&format!("{name}.terms"), &packed.terms))
}

/// The weights and biases of each of [`PRODUCTS`].
fn read_products(tensors: &Tensors, shape: &Shape, layer: usize) -> Result<[[Vec<f32>; 2]; 4]> {
    let Shape { width, inner, .. } = *shape;
    let prefix = if shape.is_modern() {
        "layers"
    } else {
        "encoder.layer"
    };
    let read = |name: &str, outputs, inputs| {
        tensors.layer(
            &format!("{prefix}.{layer}.{name}"),
            outputs,
            inputs,
            outputs,
        )
    };
    let mut products = if shape.is_modern() {
        [
            read("attn.Wqkv", 3 * width, width)?,
            read("attn.Wo", width, width)?,
            read("mlp.Wi", 2 * inner, width)?.map(|values| beside_gates(&values, 2 * inner)),
            read("mlp.Wo", width, inner)?,
        ]
    } else {
        let mut joined = [Vec::new(), Vec::new()];
        for part in ["query", "key", "value"] {
            let part = read(&format!("attention.self.{part}"), width, width)?;
            joined
                .iter_mut()
                .zip(part)
                .for_each(|(joined, part)| joined.extend(part));
        }
        [
            joined,
            read("attention.output.dense", width, width)?,
            read("intermediate.dense", inner, width)?,
            read("output.dense", width, inner)?,
        ]
    };
    // Queries, the first third, take over the scaling of attention scores.
    for values in &mut products[0] {
        let third = values.len() / 3;
        values[..third]
            .iter_mut()
            .for_each(|value| *value *= LOG2_E / (shape.head_size as f32).sqrt());
    }
    Ok(products)
}

/// Reorders the `outputs` of a gated product so that each group holds some values and then their gates.
fn beside_gates(rows: &[f32], outputs: usize) -> Vec<f32> {
    let run = rows.len() / outputs * GROUP / 2;
    let (values, gates) = rows.split_at(rows.len() / 2);
    values
        .chunks(run)
        .zip(gates.chunks(run))
        .flat_map(<[_; 2]>::from)
        .collect::<Vec<_>>()
        .concat()
}

/// For each position, the cosines and then the sines of its rotary angles.
fn turns(theta: f64, head_size: usize, positions: usize) -> Vec<f32> {
    let speeds: Vec<f64> = (0..head_size / 2)
        .map(|i| theta.powf(-2.0 * i as f64 / head_size as f64))
        .collect();
    let mut table = Vec::with_capacity(positions * head_size);
    for position in 0..positions {
        for function in [f64::cos, f64::sin] {
            table.extend(
                speeds
                    .iter()
                    .map(|speed| function(position as f64 * speed) as f32),
            );
        }
    }
    table
}
