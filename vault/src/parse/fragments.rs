//! Looks up the headings and blocks that the fragments of links name.

use std::collections::{BTreeSet, HashMap};

use crate::parse::note::{Note, heading_key};

const DEEPEST_LEVEL: u8 = 6;

/// A note's headings and block ids by name, so that a lookup does not grow with the note.
#[derive(Debug)]
pub struct Fragments {
    /// The level and index of each heading, by its key.
    headings: HashMap<String, BTreeSet<(u8, usize)>>,
    /// The index of the first block with each id, in lower case.
    blocks: HashMap<String, usize>,
}

impl Fragments {
    /// Indexes the headings and blocks of `note`.
    pub fn new(note: &Note) -> Self {
        let mut headings = HashMap::<_, BTreeSet<_>>::new();
        for (index, heading) in note.headings.iter().enumerate() {
            let places = headings.entry(heading_key(&heading.text)).or_default();
            places.insert((heading.level, index));
        }
        let mut blocks = HashMap::new();
        for (index, block) in note.block_ids.iter().enumerate() {
            blocks.entry(block.id.to_ascii_lowercase()).or_insert(index);
        }
        Self { headings, blocks }
    }

    /// Whether the note has the heading or block that a fragment names.
    pub fn contains(&self, fragment: &str) -> bool {
        match fragment.strip_prefix('^') {
            Some(id) => self.block(id).is_some(),
            None => self.heading(fragment).is_some(),
        }
    }

    /// The index of the block with this id.
    pub fn block(&self, id: &str) -> Option<usize> {
        self.blocks.get(&id.to_ascii_lowercase()).copied()
    }

    /// The index of the heading that a fragment ends at.
    pub fn heading(&self, fragment: &str) -> Option<usize> {
        self.heading_trail(fragment)?.pop()
    }

    /// The heading for each part of a fragment. Each lies later and deeper than the one before.
    pub fn heading_trail(&self, fragment: &str) -> Option<Vec<usize>> {
        let mut trail = Vec::new();
        let mut outer_level = 0;
        for part in fragment.split('#').filter(|part| !part.trim().is_empty()) {
            let places = self.headings.get(&heading_key(part))?;
            let from = trail.last().map_or(0, |outer| outer + 1);
            let &(level, index) = (outer_level + 1..=DEEPEST_LEVEL)
                .filter_map(|level| places.range((level, from)..(level + 1, 0)).next())
                .min_by_key(|(_, index)| index)?;
            outer_level = level;
            trail.push(index);
        }
        Some(trail)
    }
}
