//! The Leiden algorithm (Traag, Waltman and van Eck, 2019) for modularity.
//!
//! It can start from an earlier partition and be told to leave it only for a clear gain, which is
//! what keeps topics still while a vault changes.

use std::collections::VecDeque;

use fastrand::Rng;

use super::network::{Network, Tally};

/// Passes after which a partition has all but stopped improving.
const PASSES: usize = 4;

/// How to search.
#[derive(Debug, Clone, Copy)]
pub(super) struct Leiden {
    /// Higher gives more and smaller communities.
    pub resolution: f64,
    /// The gain that a move needs, as a share of the moving node's strength.
    pub inertia: f64,
}

impl Leiden {
    /// Improves `partition`, which gives each node's community. Returns it numbered densely.
    pub fn improve(self, network: &Network, mut partition: Vec<u32>, seed: u64) -> Vec<u32> {
        let mut rng = Rng::with_seed(seed);
        renumber(&mut partition);
        for _ in 0..PASSES {
            let next = self.pass(network, partition.clone(), &mut rng);
            if next == partition {
                break;
            }
            partition = next;
        }
        partition
    }

    /// The modularity of a densely numbered partition.
    pub fn quality(self, network: &Network, partition: &[u32]) -> f64 {
        let (inside, expected) = shares(network, partition);
        inside - self.resolution * expected
    }

    /// Times two strengths, the weight that chance alone would put between them.
    fn scale(self, network: &Network) -> f64 {
        self.resolution / network.total().max(f64::MIN_POSITIVE)
    }

    fn pass(self, network: &Network, mut partition: Vec<u32>, rng: &mut Rng) -> Vec<u32> {
        let mut merged_into: Vec<u32> = (0..network.len() as u32).collect();
        let mut coarse = None;
        loop {
            let level = coarse.as_ref().unwrap_or(network);
            self.move_nodes(level, &mut partition, rng);
            let mut parts = self.refine(level, &partition, rng);
            let count = renumber(&mut parts);
            if count == level.len() {
                break;
            }
            let mut inherited = vec![0; count];
            for (&part, &community) in parts.iter().zip(&partition) {
                inherited[part as usize] = community;
            }
            partition = inherited;
            renumber(&mut partition);
            merged_into
                .iter_mut()
                .for_each(|node| *node = parts[*node as usize]);
            coarse = Some(level.merge(&parts, count));
        }
        merged_into
            .iter_mut()
            .for_each(|node| *node = partition[*node as usize]);
        renumber(&mut merged_into);
        merged_into
    }

    /// Moves single nodes while that gains, looking again only at the neighbours of a node that moved.
    fn move_nodes(self, network: &Network, partition: &mut [u32], rng: &mut Rng) {
        let scale = self.scale(network);
        let mut volumes = network.volumes(partition);
        let mut sizes = sizes(partition);
        let mut empty: Vec<usize> = (0..network.len())
            .filter(|&community| sizes[community] == 0)
            .collect();
        let mut queue = VecDeque::from(shuffled(network.len(), rng));
        let mut queued = vec![true; network.len()];
        let mut tally = Tally::new(network.len());
        while let Some(node) = queue.pop_front() {
            queued[node] = false;
            let (home, strength) = (partition[node] as usize, network.strength(node));
            tally.count(
                network
                    .edges(node)
                    .map(|(other, weight)| (partition[other] as usize, weight)),
            );
            volumes[home] -= strength;
            let gain =
                |community: usize| tally.get(community) - scale * strength * volumes[community];
            // The tiny constant stops rounding from swapping a node back and forth for ever.
            let mut best = (home, gain(home) + (self.inertia + 1e-9) * strength);
            for community in tally.keys().chain(empty.last().copied()) {
                if gain(community) > best.1 {
                    best = (community, gain(community));
                }
            }
            let target = best.0;
            volumes[target] += strength;
            if target == home {
                continue;
            }
            empty.pop_if(|community| *community == target);
            sizes[target] += 1;
            sizes[home] -= 1;
            if sizes[home] == 0 {
                empty.push(home);
            }
            partition[node] = target as u32;
            for (other, _) in network.edges(node) {
                if partition[other] as usize != target
                    && !std::mem::replace(&mut queued[other], true)
                {
                    queue.push_back(other);
                }
            }
        }
    }

    /// Splits each community into well-connected parts, which the next level moves as wholes.
    fn refine(self, network: &Network, partition: &[u32], rng: &mut Rng) -> Vec<u32> {
        let scale = self.scale(network);
        let community_volumes = network.volumes(partition);
        let siblings = |node: usize| {
            network
                .edges(node)
                .filter(move |&(other, _)| partition[other] == partition[node])
        };
        let mut parts: Vec<u32> = (0..network.len() as u32).collect();
        let mut volumes = network.volumes(&parts);
        let mut outward: Vec<f64> = (0..network.len())
            .map(|node| siblings(node).map(|edge| edge.1).sum())
            .collect();
        let mut alone = vec![true; network.len()];
        let mut tally = Tally::new(network.len());
        for node in shuffled(network.len(), rng) {
            let whole = community_volumes[partition[node] as usize];
            let connected =
                |part: usize| outward[part] >= scale * volumes[part] * (whole - volumes[part]);
            if !alone[node] || !connected(node) {
                continue;
            }
            tally.count(siblings(node).map(|(other, weight)| (parts[other] as usize, weight)));
            let gains = tally.keys().filter(|&part| connected(part));
            let gains = gains.map(|part| {
                (
                    part,
                    tally.get(part) - scale * volumes[node] * volumes[part],
                )
            });
            if let Some((part, _)) = gains
                .filter(|(_, gain)| *gain > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
            {
                parts[node] = part as u32;
                alone[part] = false;
                volumes[part] += volumes[node];
                outward[part] += outward[node] - 2.0 * tally.get(part);
            }
        }
        parts
    }
}

/// The resolution under which `partition` is likeliest, as a planted partition (Newman, 2016). It is
/// low where communities stand well apart, and high where they shade into each other.
pub(super) fn fitting_resolution(network: &Network, partition: &[u32]) -> f64 {
    let (inside, expected) = shares(network, partition);
    let (within, between) = (inside / expected, (1.0 - inside) / (1.0 - expected));
    let resolution = (within - between) / (within / between).ln();
    if resolution.is_finite() {
        resolution
    } else {
        0.0
    }
}

/// The share of all weight that lies inside communities, and the share that chance would put there.
fn shares(network: &Network, partition: &[u32]) -> (f64, f64) {
    let total = network.total().max(f64::MIN_POSITIVE);
    let inside = (0..network.len()).flat_map(|a| {
        network
            .edges(a)
            .filter(move |&(b, _)| partition[a] == partition[b])
    });
    let expected = network
        .volumes(partition)
        .iter()
        .map(|volume| (volume / total).powi(2))
        .sum();
    (
        inside.map(|(_, weight)| weight).sum::<f64>() / total,
        expected,
    )
}

/// Numbers communities from 0 in order of first appearance, and returns how many there are.
pub(super) fn renumber(partition: &mut [u32]) -> usize {
    let mut numbers = rustc_hash::FxHashMap::default();
    for community in partition {
        let next = numbers.len() as u32;
        *community = *numbers.entry(*community).or_insert(next);
    }
    numbers.len()
}

/// How many nodes each community of a densely numbered partition holds.
pub(super) fn sizes(partition: &[u32]) -> Vec<usize> {
    let mut sizes = vec![0; partition.len()];
    partition
        .iter()
        .for_each(|&community| sizes[community as usize] += 1);
    sizes
}

fn shuffled(len: usize, rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    // Drawn as `u32`, so that the order does not depend on the width of a pointer.
    for last in (1..len).rev() {
        order.swap(last, rng.u32(..=last as u32) as usize);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Leiden = Leiden {
        resolution: 1.0,
        inertia: 0.0,
    };

    /// Eight groups of 25 nodes; a quarter of the edges lead anywhere.
    fn planted() -> Network {
        let mut rng = Rng::with_seed(5);
        let edges = (0..2400).map(|n| {
            let a = n % 200;
            (
                a,
                if rng.u8(..4) == 0 {
                    rng.u32(..200)
                } else {
                    a / 25 * 25 + rng.u32(..25)
                },
                1.0,
            )
        });
        Network::new(200, edges)
    }

    #[test]
    fn planted_groups_are_found_from_any_start() {
        let expected: Vec<u32> = (0..200).map(|node| node / 25).collect();
        assert_eq!(PLAIN.improve(&planted(), (0..200).collect(), 1), expected);
        let two_fused = (0..200).map(|node| (node / 25).max(1)).collect();
        assert_eq!(PLAIN.improve(&planted(), two_fused, 1), expected);
    }

    #[test]
    fn modularity_matches_the_textbook_value_for_two_triangles() {
        let edges =
            [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)].map(|(a, b)| (a, b, 1.0));
        let quality = PLAIN.quality(&Network::new(6, edges), &[0, 0, 0, 1, 1, 1]);
        assert!((quality - 5.0 / 14.0).abs() < 1e-9, "{quality}");
    }

    #[test]
    fn inertia_keeps_a_node_that_is_nearly_as_well_off_at_home() {
        let triangles = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)].map(|(a, b)| (a, b, 1.0));
        let network = Network::new(7, triangles.into_iter().chain([(6, 0, 1.0), (6, 3, 1.05)]));
        let before = vec![0, 0, 0, 1, 1, 1, 0];
        assert_eq!(PLAIN.improve(&network, before.clone(), 1)[6], 1);
        assert_eq!(
            Leiden {
                inertia: 0.1,
                ..PLAIN
            }
            .improve(&network, before.clone(), 1),
            before
        );
    }
}
