//! Which notes have a passage in each slot, so that a search can go from rows to notes.

use rustc_hash::FxHashMap;

use crate::snapshot::{NoteId, NoteMeta};

/// Ids start at 1, and never reach the other value.
const NOBODY: NoteId = 0;
const SEVERAL: NoteId = NoteId::MAX;

/// A note stands here once for each of its passages.
#[derive(Debug, Clone, Default)]
pub(crate) struct Owners {
    by_slot: Vec<NoteId>,
    /// Few slots are shared, since a passage's text starts with its note's title.
    shared: FxHashMap<u32, Vec<NoteId>>,
}

impl Owners {
    pub fn of(&self, slot: u32) -> &[NoteId] {
        match self.by_slot.get(slot as usize) {
            None | Some(&NOBODY) => &[],
            Some(&SEVERAL) => &self.shared[&slot],
            Some(owner) => std::slice::from_ref(owner),
        }
    }

    /// The slots that a note may have.
    pub fn slots(&self) -> std::ops::Range<u32> {
        0..self.by_slot.len() as u32
    }

    pub fn add(&mut self, note: &NoteMeta) {
        for slot in note.slots() {
            self.by_slot
                .resize(self.by_slot.len().max(slot as usize + 1), NOBODY);
            let owner = &mut self.by_slot[slot as usize];
            if *owner == NOBODY {
                *owner = note.id;
            } else {
                self.shared
                    .entry(slot)
                    .or_insert_with(|| vec![*owner])
                    .push(note.id);
                *owner = SEVERAL;
            }
        }
    }

    pub fn remove(&mut self, note: &NoteMeta) {
        let mut slots: Vec<u32> = note.slots().collect();
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            let mut others = self.shared.remove(&slot).unwrap_or_default();
            others.retain(|&id| id != note.id);
            self.by_slot[slot as usize] = if others.is_empty() { NOBODY } else { SEVERAL };
            self.shared
                .extend((!others.is_empty()).then_some((slot, others)));
        }
    }
}

#[cfg(test)]
mod tests {
    use notegraph_vault::Scope;

    use crate::testing::Scratch;

    #[test]
    fn they_follow_notes_that_share_give_up_and_take_over_slots() {
        let (vault, mut rng) = (Scratch::new(&[]), fastrand::Rng::with_seed(1));
        let index = vault.index();
        for _ in 0..30 {
            let text: String = (0..rng.usize(..4))
                .map(|_| format!("## H\nword{}\n", rng.usize(..4)))
                .collect();
            vault.write(&format!("{}/same.md", rng.usize(..4)), text);
            index.update(Scope::All).unwrap();
            let snapshot = index.snapshot().unwrap();
            let owners = &snapshot.owners;
            let mut known: Vec<_> = owners
                .slots()
                .flat_map(|slot| owners.of(slot).iter().map(move |&id| (slot, id)))
                .collect();
            let mut wanted: Vec<_> = snapshot
                .notes()
                .flat_map(|note| note.slots().map(|slot| (slot, note.id)))
                .collect();
            known.sort_unstable();
            wanted.sort_unstable();
            assert_eq!(known, wanted);
        }
    }
}
