//! A run: one task's reads, proposals and edits.

use std::collections::BTreeMap;

use jiff::Timestamp;
use notegraph_vault::ContentHash;
use notegraph_vault::path::move_keys;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plan::{Edit, FileChange, Op, Risk};

/// What a run may do.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Nothing is written.
    Read,
    /// Every edit waits for approval.
    #[default]
    Ask,
    /// Only an edit with a [`Risk`] waits for approval.
    Full,
}

impl std::str::FromStr for Access {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        serde_json::from_value(name.into())
            .map_err(|_| format!("`{name}` is not `read`, `ask` or `full`"))
    }
}

impl std::fmt::Display for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["read", "ask", "full"][*self as usize])
    }
}

/// A run as it is stored. It may name hidden files: show others its [`Summary`](super::Summary).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Twelve hex digits, not to be guessed.
    pub id: String,
    /// The task or command.
    pub title: String,
    /// What it may do.
    pub access: Access,
    /// When it began.
    pub started: Timestamp,
    /// The version of each file that it has read, or has written itself.
    pub read: BTreeMap<String, ContentHash>,
    /// What the run's owner keeps with it, such as the ids of its sources.
    pub extra: serde_json::Map<String, serde_json::Value>,
    /// Orders its start among those of other runs, whatever the clock has done.
    #[serde(default)]
    pub(super) turn: i64,
    /// The names on disk of what it moved, by path, where they were not in NFC. They return with the file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) spellings: BTreeMap<String, String>,
    pub(super) proposals: Vec<StoredProposal>,
    pub(super) changes: Vec<Change>,
    pub(super) sets: Vec<Set>,
}

/// One edit that the run made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Change {
    pub set: usize,
    pub edit: usize,
    /// As [`Edit::files`] gives them.
    pub files: Vec<FileChange>,
    pub moves: usize,
    pub undone: bool,
}

/// Edits that were applied together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Set {
    pub at: Timestamp,
    /// Orders it among the sets of all runs, whatever the clock has done.
    #[serde(default)]
    pub turn: i64,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    Edit,
    /// These edits of this proposal.
    Approval(usize, Vec<usize>),
    /// These of the run's changes.
    Undo(Vec<usize>),
    Redo(Vec<usize>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredProposal {
    pub by: String,
    pub risks: Vec<Risk>,
    pub warnings: Vec<String>,
    /// For each edit, its files and what became of it.
    pub edits: Vec<(Vec<FileChange>, Decision)>,
    pub feedback: Option<String>,
}

impl StoredProposal {
    pub fn is_waiting(&self) -> bool {
        let mut decisions = self.edits.iter().map(|(_, decision)| *decision);
        decisions.any(|decision| decision == Decision::Waiting)
    }
}

/// What became of a proposed edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Nobody has decided.
    Waiting,
    /// It was applied.
    Approved,
    /// It was turned down.
    Rejected,
}

/// A set while it is being applied. Once committed, the same file is the set's record.
#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    pub run: String,
    pub set: usize,
    /// The name of its folder in the vault.
    pub staging: String,
    pub edits: Vec<Edit>,
}

impl Run {
    /// How many files it has moved or deleted, not counting what was undone.
    pub fn moves(&self) -> usize {
        self.changes
            .iter()
            .filter(|change| !change.undone)
            .map(|change| change.moves)
            .sum()
    }

    /// When it last made or remade an edit or, with `undo`, last had one undone.
    pub(super) fn last(&self, undo: bool) -> Option<(i64, Timestamp)> {
        let set = self
            .sets
            .iter()
            .rfind(|set| matches!(set.purpose, Purpose::Undo(_)) == undo)?;
        Some((set.turn, set.at))
    }

    /// The turn of the last thing that it did.
    pub(super) fn last_turn(&self) -> i64 {
        self.sets.last().map_or(self.turn, |set| set.turn)
    }

    pub(super) fn record(&mut self, purpose: Purpose, edits: &[Edit], turn: i64) {
        match &purpose {
            Purpose::Undo(changes) | Purpose::Redo(changes) => {
                changes.iter().for_each(|&change| {
                    self.changes[change].undone = matches!(purpose, Purpose::Undo(_))
                });
            }
            Purpose::Edit | Purpose::Approval(..) => {
                let set = self.sets.len();
                self.changes
                    .extend(edits.iter().enumerate().map(|(index, edit)| Change {
                        set,
                        edit: index,
                        files: edit.files(),
                        moves: edit.moves(),
                        undone: false,
                    }));
                edits.iter().for_each(|edit| self.follow(edit));
            }
        }
        if let Purpose::Approval(proposal, approved) = &purpose {
            approved
                .iter()
                .for_each(|&edit| self.proposals[*proposal].edits[edit].1 = Decision::Approved);
        }
        self.sets.push(Set {
            at: Timestamp::now(),
            turn,
            purpose,
        });
    }

    /// A run knows the result of its own edit to text that it knew.
    fn follow(&mut self, edit: &Edit) {
        for rewrite in edit.rewrites() {
            let [before, after] = [&rewrite.before, &rewrite.after]
                .map(|bytes| bytes.as_deref().map(ContentHash::of));
            if let Some(after) = after
                .filter(|_| before.is_none() || self.read.get(&rewrite.path) == before.as_ref())
            {
                self.read.insert(rewrite.path.clone(), after);
            }
        }
        if let Op::Move { from, to, .. } = &edit.op {
            move_keys(&mut self.read, from, to);
        }
    }
}
