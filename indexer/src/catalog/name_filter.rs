//! Tells quickly that some words are no note's name, and do not start one.
//!
//! Every word of a note is tried as the start of a name, and few are. This Bloom filter answers for
//! the others from one place in memory, where the dictionary would take many.

use std::hash::Hasher;

use fnv::FnvHasher;
use notegraph_text::word_ranges;

/// With two bits set for each entry, about one wrong "maybe" in a hundred.
const BITS_PER_ENTRY: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Part {
    /// One or more whole words from the start of a name, perhaps all.
    Start,
    Whole,
}

pub(super) struct NameFilter<'a>(pub &'a [u32]);

impl NameFilter<'_> {
    pub fn build<'n>(names: impl Iterator<Item = &'n str>) -> Vec<u32> {
        let mut hashes = Vec::new();
        for name in names {
            let starts = word_ranges(name).map(|word| &name[..word.end]);
            hashes.extend(starts.map(|start| hash(start, Part::Start)));
            hashes.push(hash(name, Part::Whole));
        }
        let mut blocks = vec![0; hashes.len() * BITS_PER_ENTRY / u32::BITS as usize + 1];
        for hash in hashes {
            let (block, bits) = place(hash, blocks.len());
            blocks[block] |= bits;
        }
        blocks
    }

    pub fn may_have(&self, key: &str, part: Part) -> bool {
        let (block, bits) = place(hash(key, part), self.0.len());
        self.0[block] & bits == bits
    }
}

/// The filter is stored, so its hash is one that is the same in every release.
fn hash(key: &str, part: Part) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write_u8(part as u8);
    hasher.write(key.as_bytes());
    hasher.finish()
}

/// An entry's block, and its two bits there.
fn place(hash: u64, blocks: usize) -> (usize, u32) {
    let block = (hash >> 10) as u32 as usize % blocks;
    let bit = |choice: u64| 1 << (choice % u64::from(u32::BITS));
    (block, bit(hash) | bit(hash >> 5))
}
