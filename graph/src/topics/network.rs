//! The weighted, undirected graph that is clustered, in compressed rows.

use rustc_hash::FxHashMap;

/// Two nodes and the weight between them.
pub(super) type Tie = (u32, u32, f32);

pub(super) struct Network {
    starts: Vec<usize>,
    neighbors: Vec<(u32, f32)>,
    /// The summed weight at each node. For a merged node it includes the edges inside it.
    strengths: Vec<f64>,
    total: f64,
}

impl Network {
    /// Repeated ties add up, and a tie from a node to itself is dropped.
    pub fn new(len: usize, ties: impl IntoIterator<Item = Tie>) -> Self {
        let mut rows = vec![Vec::new(); len];
        for (a, b, weight) in ties
            .into_iter()
            .filter(|&(a, b, weight)| a != b && weight > 0.0)
        {
            rows[a as usize].push((b as usize, f64::from(weight)));
            rows[b as usize].push((a as usize, f64::from(weight)));
        }
        Self::from_rows(len, |node| rows[node].iter().copied())
    }

    /// `row` gives a node's edges; those to itself count toward its strength alone.
    fn from_rows<R: Iterator<Item = (usize, f64)>>(len: usize, row: impl Fn(usize) -> R) -> Self {
        let mut network = Self {
            starts: vec![0],
            neighbors: Vec::new(),
            strengths: Vec::new(),
            total: 0.0,
        };
        let mut tally = Tally::new(len);
        for node in 0..len {
            tally.count(row(node));
            let others = tally.keys().filter(|&other| other != node);
            network
                .neighbors
                .extend(others.map(|other| (other as u32, tally.get(other) as f32)));
            network.starts.push(network.neighbors.len());
            network
                .strengths
                .push(tally.keys().map(|other| tally.get(other)).sum());
        }
        network.total = network.strengths.iter().sum();
        network
    }

    pub fn len(&self) -> usize {
        self.strengths.len()
    }

    pub fn edges(&self, node: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let row = &self.neighbors[self.starts[node]..self.starts[node + 1]];
        row.iter()
            .map(|&(other, weight)| (other as usize, f64::from(weight)))
    }

    pub fn strength(&self, node: usize) -> f64 {
        self.strengths[node]
    }

    /// The sum of all strengths: twice the weight of all edges.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The summed strength of each community of a densely numbered partition.
    pub fn volumes(&self, partition: &[u32]) -> Vec<f64> {
        let mut volumes = vec![0.0; self.len()];
        for (&community, strength) in partition.iter().zip(&self.strengths) {
            volumes[community as usize] += strength;
        }
        volumes
    }

    /// The network with one node for each of `count` parts.
    pub fn merge(&self, parts: &[u32], count: usize) -> Self {
        let members = members(parts, count);
        let mut merged = Self::from_rows(count, |part| {
            let edges = members[part]
                .iter()
                .flat_map(|&node| self.edges(node as usize));
            edges.map(|(other, weight)| (parts[other] as usize, weight))
        });
        merged.strengths = self.volumes(parts);
        merged.strengths.truncate(count);
        merged.total = self.total;
        merged
    }

    /// The network among `nodes` alone, which are numbered by their position.
    pub fn among(&self, nodes: &[u32]) -> Self {
        let position: FxHashMap<usize, usize> = nodes
            .iter()
            .enumerate()
            .map(|(at, &n)| (n as usize, at))
            .collect();
        Self::from_rows(nodes.len(), |at| {
            self.edges(nodes[at] as usize)
                .filter_map(|(other, weight)| Some((*position.get(&other)?, weight)))
        })
    }
}

/// The nodes in each of `count` densely numbered parts.
pub(super) fn members(parts: &[u32], count: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); count];
    for (node, &part) in parts.iter().enumerate() {
        members[part as usize].push(node as u32);
    }
    members
}

/// Sums positive weights by a small integer key. Reusing it costs only the keys that were touched.
pub(super) struct Tally {
    sums: Vec<f64>,
    /// The keys with a sum come first. There is room for one more, which [`count`](Self::count) writes in vain.
    touched: Vec<u32>,
    touched_count: usize,
}

impl Tally {
    pub fn new(len: usize) -> Self {
        Self {
            sums: vec![0.0; len],
            touched: vec![0; len + 1],
            touched_count: 0,
        }
    }

    /// Forgets the last sums and adds up `weights`.
    pub fn count(&mut self, weights: impl Iterator<Item = (usize, f64)>) {
        let (sums, touched) = (&mut self.sums[..], &mut self.touched[..]);
        for &key in &touched[..self.touched_count] {
            sums[key as usize] = 0.0;
        }
        let positive = weights.filter(|(_, weight)| *weight > 0.0);
        self.touched_count = positive.fold(0, |count, (key, weight)| {
            // There is no branch on this, since a processor cannot foresee it.
            let is_new = sums[key] == 0.0;
            touched[count] = key as u32;
            sums[key] += weight;
            count + usize::from(is_new)
        });
    }

    pub fn get(&self, key: usize) -> f64 {
        self.sums[key]
    }

    /// The keys with a sum, in order of first appearance.
    pub fn keys(&self) -> impl Iterator<Item = usize> + '_ {
        let touched = &self.touched[..self.touched_count];
        touched.iter().map(|&key| key as usize)
    }

    /// The `count` keys with the largest sums, largest first.
    pub fn best(&self, count: usize) -> Vec<(u32, f32)> {
        top(
            self.keys()
                .map(|key| (key as u32, self.get(key) as f32))
                .collect(),
            count,
        )
    }
}

/// The `count` entries with the highest scores, highest first; equal scores go by key.
pub(super) fn top<K: Ord>(mut scored: Vec<(K, f32)>, count: usize) -> Vec<(K, f32)> {
    let order = |a: &(K, f32), b: &(K, f32)| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0));
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
        scored.shrink_to_fit();
    }
    scored.sort_unstable_by(order);
    scored
}
