//! What is kept of one result for the next, so that notes and ids stay in place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// Topics are searched afresh when fewer than this share of the notes are as the memory knew them:
/// groups found before an import, or before the vectors were ready, are not worth keeping.
const FAMILIAR: f32 = 0.8;

/// Which topics each note was in. It holds numbers only: no path, no word of any note.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    last_id: u32,
    resolution: f64,
    /// By key: whether the note had a vector, and its topic on each level.
    notes: BTreeMap<u64, (bool, Vec<u32>)>,
    #[serde(skip)]
    loose: bool,
}

impl Memory {
    /// Makes the next search start from nothing. Its topics still inherit the ids of those that they resemble.
    pub fn loosen(&mut self) {
        self.loose = true;
    }
}

/// A memory in use: the last result by note number, and the next as it takes shape.
pub(super) struct Recall<'m> {
    before: Vec<&'m [u32]>,
    after: Vec<(u64, (bool, Vec<u32>))>,
    familiar: bool,
    /// The resolution of the top level.
    pub resolution: f64,
    last_id: u32,
    taken: FxHashSet<u32>,
}

impl<'m> Recall<'m> {
    /// `notes` gives each note's key and whether it has a vector.
    pub fn new(memory: &'m Memory, notes: impl Iterator<Item = (u64, bool)>) -> Self {
        let after: Vec<_> = notes
            .map(|(key, has_vector)| (key, (has_vector, Vec::new())))
            .collect();
        let known = |key| memory.notes.get(key);
        let before = after
            .iter()
            .map(|(key, _)| known(key).map_or(&[][..], |(_, ids)| ids))
            .collect();
        let alike = after
            .iter()
            .filter(|(key, now)| known(key).is_some_and(|then| then.0 == now.0))
            .count();
        let familiar = !memory.loose && alike as f32 >= FAMILIAR * after.len() as f32;
        let resolution = if familiar {
            memory.resolution.max(1.0)
        } else {
            1.0
        };
        Self {
            before,
            after,
            familiar,
            resolution,
            last_id: memory.last_id,
            taken: FxHashSet::default(),
        }
    }

    /// The topic on `level` from which each of `notes` should start.
    pub fn start(&self, notes: &[u32], level: usize) -> Vec<Option<u32>> {
        notes
            .iter()
            .map(|&note| self.topic(note, level).filter(|_| self.familiar))
            .collect()
    }

    fn topic(&self, note: u32, level: usize) -> Option<u32> {
        self.before[note as usize].get(level).copied()
    }

    /// An id for each group: that of the old topic which it shares most notes with, or else a new one.
    pub fn assign(&mut self, groups: &[&[u32]], level: usize) -> Vec<u32> {
        let mut overlaps: FxHashMap<(usize, u32), usize> = FxHashMap::default();
        let mut old_sizes: FxHashMap<u32, usize> = FxHashMap::default();
        for (group, notes) in groups.iter().enumerate() {
            for id in notes.iter().filter_map(|&note| self.topic(note, level)) {
                *overlaps.entry((group, id)).or_default() += 1;
                *old_sizes.entry(id).or_default() += 1;
            }
        }
        let mut overlaps: Vec<_> = overlaps.into_iter().collect();
        overlaps.sort_unstable_by_key(|&(pair, shared)| (Reverse(shared), pair));
        let mut inherited = vec![None; groups.len()];
        for ((group, id), shared) in overlaps {
            let resembles = shared * 3 >= groups[group].len().min(old_sizes[&id]);
            if resembles && inherited[group].is_none() && self.taken.insert(id) {
                inherited[group] = Some(id);
            }
        }
        let ids = groups.iter().zip(inherited).map(|(notes, id)| {
            let id = id.unwrap_or_else(|| {
                self.last_id += 1;
                self.last_id
            });
            notes
                .iter()
                .for_each(|&note| self.after[note as usize].1.1.push(id));
            id
        });
        ids.collect()
    }

    pub fn finish(self) -> Memory {
        Memory {
            last_id: self.last_id,
            resolution: self.resolution,
            notes: self.after.into_iter().collect(),
            loose: false,
        }
    }
}
