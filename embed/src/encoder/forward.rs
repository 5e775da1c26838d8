//! One pass through the layers, for a few texts stacked into one matrix with a row for each token.

use std::ops::Range;

use super::network::{Layer, Network};
use crate::kernels::attention::{self, Head};
use crate::kernels::linear::{GROUP, Linear};
use crate::kernels::quantise::{Activations, Band, ROWS};
use crate::kernels::{Buffer, Simd, math, vectorised};

/// Memory that a thread keeps between passes.
#[derive(Default)]
pub(super) struct Workspace {
    /// The residual stream. It holds the tokens' vectors when a pass starts.
    pub(super) stream: Buffer,
    /// Queries, keys and values, head by head.
    heads: Buffer,
    attended: Buffer,
    /// One band of normalised rows.
    normalised: Buffer,
    narrow: Activations,
    wide: Activations,
    attention: attention::Scratch,
}

impl Workspace {
    /// A workspace that notes the size of every input of every product.
    pub(super) fn observing() -> Self {
        let mut workspace = Self::default();
        (workspace.narrow.observed, workspace.wide.observed) = (Some(Vec::new()), Some(Vec::new()));
        workspace
    }

    /// After one pass: for each product in order, the sum of squares of each of its inputs.
    pub(super) fn observed(self) -> Vec<Vec<f32>> {
        let (narrow, wide) = (
            self.narrow.observed.unwrap_or_default(),
            self.wide.observed.unwrap_or_default(),
        );
        narrow
            .chunks(3)
            .zip(wide)
            .flat_map(|(narrow, wide)| narrow.iter().cloned().chain([wide]))
            .collect()
    }
}

pub(super) struct Pass<'a> {
    pub(super) network: &'a Network,
    /// The rows of each text.
    pub(super) spans: &'a [Range<usize>],
    /// Whether only each text's first token is wanted, which spares the last layers most of their rows.
    pub(super) first_only: bool,
}

impl Pass<'_> {
    /// Returns the last layer's rows: all of them, or one for each text.
    pub(super) fn run<'w, S: Simd>(&self, s: S, workspace: &'w mut Workspace) -> &'w [f32] {
        let Workspace {
            stream,
            heads,
            attended,
            normalised,
            narrow,
            wide,
            attention,
        } = workspace;
        let Network {
            shape,
            layers,
            first_norm,
            ..
        } = self.network;
        let width = shape.width;
        let mut spans = self.spans.to_vec();
        let mut stream = stream.take(rows(&spans) * width);
        let heads = heads.take(3 * stream.len());
        let normalised = normalised.take(ROWS * width);
        // BERT's norms change the stream. ModernBERT's change only what the next part reads.
        let in_place = !shape.is_modern();

        self.feed(
            s,
            stream,
            Some(first_norm),
            None,
            layers[0].project.linear(),
            narrow,
        );
        for (index, layer) in layers.iter().enumerate() {
            let heads = &mut heads[..3 * stream.len()];
            self.project(s, layer, narrow, &spans, heads);
            let needed = if self.first_only {
                shape.needed_for_first(index)
            } else {
                usize::MAX
            };
            let kept = stack(spans.iter().map(|span| span.len().min(needed)));
            for (from, to) in spans
                .iter()
                .zip(&kept)
                .filter(|(from, to)| from.start != to.start)
            {
                stream.copy_within(
                    from.start * width..(from.start + to.len()) * width,
                    to.start * width,
                );
            }
            stream = &mut stream[..rows(&kept) * width];
            let attended = attended.take(stream.len());
            self.attend(s, layer, heads, [&spans, &kept], attention, attended);
            spans = kept;
            self.feed(s, attended, None, None, layer.mix.linear(), narrow);
            add_product(s, layer.mix.linear(), narrow, stream, width);

            self.feed(
                s,
                stream,
                Some(&layer.norms[0]),
                (!in_place).then_some(normalised),
                layer.expand.linear(),
                narrow,
            );
            wide.reshape(stream.len() / width, &layer.contract.linear());
            self.expand(s, layer, narrow, wide);
            add_product(s, layer.contract.linear(), wide, stream, width);
            match layers.get(index + 1) {
                Some(next) => self.feed(
                    s,
                    stream,
                    Some(&layer.norms[1]),
                    (!in_place).then_some(normalised),
                    next.project.linear(),
                    narrow,
                ),
                None => {
                    let stream = &mut *stream;
                    vectorised!(s, {
                        for row in stream.chunks_exact_mut(width) {
                            math::normalise(s, row, &layer.norms[1], shape.epsilon);
                        }
                    });
                }
            }
        }
        stream
    }

    /// Quantises `rows` as the input of `product`, after a `norm` that works on them or on a `copy`.
    fn feed<S: Simd>(
        &self,
        s: S,
        rows: &mut [f32],
        norm: Option<&[f32]>,
        mut copy: Option<&mut [f32]>,
        product: Linear,
        input: &mut Activations,
    ) {
        let shape = &self.network.shape;
        input.reshape(rows.len() / shape.width, &product);
        vectorised!(s, {
            for (index, mut band) in rows.chunks_mut(ROWS * shape.width).enumerate() {
                if let Some(copy) = &mut copy {
                    let copy = &mut copy[..band.len()];
                    copy.copy_from_slice(band);
                    band = copy;
                }
                if let Some(norm) = norm {
                    for row in band.chunks_exact_mut(shape.width) {
                        math::normalise(s, row, norm, shape.epsilon);
                    }
                }
                let band = Band::dense(band, shape.width);
                input.set(s, index * ROWS, 0, band, product.balance);
            }
        });
    }

    fn project<S: Simd>(
        &self,
        s: S,
        layer: &Layer,
        input: &Activations,
        spans: &[Range<usize>],
        heads: &mut [f32],
    ) {
        let (width, size) = (self.network.shape.width, self.network.shape.head_size);
        let turns = layer.turns.as_deref();
        let positions: Vec<usize> = spans.iter().flat_map(|span| 0..span.len()).collect();
        vectorised!(s, {
            layer.project.linear().apply(
                s,
                input,
                #[inline(always)]
                |row, column, band| {
                    // Queries and keys are rotated. Values, the last third, are not.
                    let turns = turns.filter(|_| column < 2 * width);
                    for start in (0..GROUP).step_by(size) {
                        let head = &mut heads[(column + start) * positions.len()..];
                        for (row, results) in (row..).zip(&*band) {
                            let from = &results[start..start + size];
                            let to = &mut head[row * size..][..size];
                            match turns {
                                Some(turns) => {
                                    let turn = &turns[positions[row] * size..][..size];
                                    math::rotate(s, from, turn, to);
                                }
                                None => math::copy(s, from, to),
                            }
                        }
                    }
                },
            );
        });
    }

    /// Each text's `kept` leading rows attend to all of its rows.
    fn attend<S: Simd>(
        &self,
        s: S,
        layer: &Layer,
        heads: &[f32],
        [spans, kept]: [&[Range<usize>]; 2],
        scratch: &mut attention::Scratch,
        out: &mut [f32],
    ) {
        let (width, size) = (self.network.shape.width, self.network.shape.head_size);
        let rows = rows(spans);
        for (span, kept) in spans.iter().zip(kept) {
            for column in (0..width).step_by(size) {
                let part = |part: usize, len: usize| {
                    &heads[(part * width + column) * rows + span.start * size..][..len * size]
                };
                let head = Head {
                    queries: part(0, kept.len()),
                    keys: part(1, span.len()),
                    values: part(2, span.len()),
                    size,
                    reach: layer.reach.unwrap_or(span.len()),
                };
                attention::attend(
                    s,
                    &head,
                    scratch,
                    &mut out[kept.start * width + column..],
                    width,
                );
            }
        }
    }

    /// The first feed-forward product and its activation, quantised straight into the input of the second.
    fn expand<S: Simd>(&self, s: S, layer: &Layer, input: &Activations, out: &mut Activations) {
        let (activation, is_gated) = (
            self.network.shape.activation,
            self.network.shape.is_modern(),
        );
        let balance = layer.contract.linear().balance;
        vectorised!(s, {
            layer.expand.linear().apply(
                s,
                input,
                #[inline(always)]
                |row, column, band| {
                    if is_gated {
                        for results in &mut *band {
                            let (values, gates) = results.split_at_mut(GROUP / 2);
                            activation.apply(s, values);
                            math::multiply(s, values, gates);
                        }
                        let values = Band {
                            floats: band.as_flattened(),
                            stride: GROUP,
                            columns: GROUP / 2,
                        };
                        out.set(s, row, column / 2, values, balance);
                    } else {
                        let values = band.as_flattened_mut();
                        activation.apply(s, values);
                        out.set(s, row, column, Band::dense(values, GROUP), balance);
                    }
                },
            );
        });
    }
}

/// The rows of texts of these lengths, one after the other.
pub(super) fn stack(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    lengths
        .scan(0, |end, len| Some(std::mem::replace(end, *end + len)..*end))
        .collect()
}

pub(super) fn rows(spans: &[Range<usize>]) -> usize {
    spans.last().map_or(0, |span| span.end)
}

fn add_product<S: Simd>(
    s: S,
    product: Linear,
    input: &Activations,
    stream: &mut [f32],
    width: usize,
) {
    vectorised!(s, {
        product.apply(
            s,
            input,
            #[inline(always)]
            |row, column, band| {
                for (row, results) in (row..).zip(band) {
                    math::add(s, &mut stream[row * width + column..][..GROUP], results);
                }
            },
        );
    });
}
