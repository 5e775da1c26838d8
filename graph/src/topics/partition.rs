//! One level of topics: a network split into groups that are worth a name.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::leiden::{Leiden, fitting_resolution, renumber, sizes};
use super::network::{Network, Tally, members};

/// Fewer notes than this are no topic.
const SMALLEST: usize = 3;
/// The share of its ties by which a note must be better off elsewhere to leave its last topic.
const INERTIA: f64 = 0.1;
/// A search from nothing is repeated with other seeds, for about this many nodes in all.
const RESTART_NODES: usize = 3000;
const RESTARTS: usize = 8;
/// The top level stops getting finer at this many topics, or at this many times the root of the notes.
const ENOUGH: f64 = 18.0;
const ENOUGH_PER_ROOT: f64 = 1.25;
/// The least and the most by which one step raises the resolution.
const STEP: std::ops::RangeInclusive<f64> = 1.1..=1.3;
const MAX_RESOLUTION: f64 = 4.0;

/// Groups of nodes, largest first. A node with no tie to any group is in none.
///
/// `earlier` gives each node's last topic; where most have one, the search starts from there.
pub(super) fn split(network: &Network, earlier: &[Option<u32>]) -> Vec<Vec<u32>> {
    groups(network, search(network, 1.0, earlier))
}

/// [`split`] for the top level, which also chooses its `resolution`: it rises until the topics stand
/// well apart, or are as many as a person can take in. Three distinct subjects thus stay three.
pub(super) fn split_vault(
    network: &Network,
    resolution: &mut f64,
    earlier: &[Option<u32>],
) -> Vec<Vec<u32>> {
    // Settled topics are made finer only when they are clearly too coarse.
    let slack = if is_settled(earlier) { 0.7 } else { 1.0 };
    let enough = slack * ENOUGH.min(ENOUGH_PER_ROOT * (network.len() as f64).sqrt());
    loop {
        let partition = search(network, *resolution, earlier);
        let step = slack * fitting_resolution(network, &partition) / *resolution;
        let groups = groups(network, partition);
        if groups.len() as f64 >= enough || step < *STEP.start() || *resolution >= MAX_RESOLUTION {
            return groups;
        }
        *resolution *= step.min(*STEP.end());
    }
}

fn is_settled(earlier: &[Option<u32>]) -> bool {
    earlier.iter().flatten().count() * 2 > earlier.len()
}

fn search(network: &Network, resolution: f64, earlier: &[Option<u32>]) -> Vec<u32> {
    if is_settled(earlier) {
        let start = earlier
            .iter()
            .zip(0..)
            .map(|(topic, node)| topic.unwrap_or(u32::MAX - node))
            .collect();
        return Leiden {
            resolution,
            inertia: INERTIA,
        }
        .improve(network, start, 0);
    }
    let (leiden, len) = (
        Leiden {
            resolution,
            inertia: 0.0,
        },
        network.len(),
    );
    let seeds = 0..(RESTART_NODES / len.max(1)).clamp(1, RESTARTS) as u64;
    let tries: Vec<_> = seeds
        .into_par_iter()
        .map(|seed| leiden.improve(network, (0..len as u32).collect(), seed))
        .collect();
    let scored = tries
        .into_iter()
        .map(|partition| (leiden.quality(network, &partition), partition));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, partition)| partition)
        .unwrap_or_default()
}

fn groups(network: &Network, mut partition: Vec<u32>) -> Vec<Vec<u32>> {
    while absorb_small(network, &mut partition) {}
    let count = renumber(&mut partition);
    let mut groups = members(&partition, count);
    groups.retain(|group| group.len() >= SMALLEST);
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Joins each group that is too small to the one that it is most tied to. Returns whether any moved.
fn absorb_small(network: &Network, partition: &mut [u32]) -> bool {
    let count = renumber(partition);
    let mut sizes = sizes(partition);
    let mut tally = Tally::new(count);
    let mut moved = false;
    for (group, nodes) in members(partition, count).into_iter().enumerate() {
        // One that has just grown waits for the next round, when its members are known.
        if nodes.len() >= SMALLEST || sizes[group] != nodes.len() {
            continue;
        }
        let edges = nodes.iter().flat_map(|&node| network.edges(node as usize));
        tally.count(
            edges
                .map(|(other, weight)| (partition[other] as usize, weight))
                .filter(|edge| edge.0 != group),
        );
        if let Some(&(target, _)) = tally.best(1).first() {
            nodes
                .iter()
                .for_each(|&node| partition[node as usize] = target);
            sizes[target as usize] += nodes.len();
            moved = true;
        }
    }
    moved
}
