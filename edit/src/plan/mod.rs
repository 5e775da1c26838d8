//! Edits as data. A [`Draft`] works out a [`Plan`] and writes nothing, so that what is shown and
//! what is applied cannot differ. [`History`](crate::history::History) applies it.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::fs::create_dir(dir.path().join("notes"))?;
//! # let home = notegraph_vault::Home::at(dir.path().join("home"));
//! # let vault = notegraph_vault::Vault::open(&dir.path().join("notes"), &home)?;
//! use notegraph_edit::Draft;
//! use notegraph_edit::history::{Access, History};
//!
//! let mut draft = Draft::new(&vault)?;
//! draft.create("Tea", "Boil the [[Kettle]].")?;
//! draft.add_tag("Tea", "drink")?;
//! let run = History::of(&vault).start("Write about tea", Access::Full)?;
//! History::of(&vault).apply(&run.id, &draft.finish()?)?;
//! assert!(vault.is_visible("Tea.md"));
//! History::of(&vault).undo(None, None)?;
//! assert!(!vault.is_visible("Tea.md"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod combining;
mod content;
pub(crate) mod diff;
mod draft;
mod extracting;
mod linking;
mod mending;
mod mentions;
mod merge;
mod moving;
mod overlay;
pub(crate) mod permit;
mod properties;
mod raw_bytes;
mod relink;
mod repair;
mod replay;
mod risk;
mod shift;
mod tags;
mod text;
mod transfer;
mod verify;
mod yaml;

pub use diff::{DiffLine, FileDiff, Hunk, LineKind, Span};
pub use draft::Draft;
pub use linking::find_mentions;
use notegraph_vault::path::{beneath, carried, is_note};
use notegraph_vault::{ContentHash, Error, Result, limits};
pub use risk::{BULK_NOTES, Risk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use tags::TagRename;

/// Edits that are applied together or not at all. Only a [`Draft`] makes one.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Plan {
    pub(crate) edits: Vec<Edit>,
    pub(crate) warnings: Vec<String>,
}

/// Something that an edit causes and cannot mend.
struct Warning {
    text: String,
    /// It tells of a hidden file.
    hidden: bool,
}

/// Who is being shown an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    /// The vault's owner, who also sees links being repaired in hidden notes.
    Person,
    /// A model or a program, to which hidden files do not exist.
    Tool,
}

/// What happens to one file or folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileChange {
    /// What happens.
    pub kind: ChangeKind,
    /// Where it is afterwards; for a deletion, where it was.
    pub path: String,
    /// Where a moved or restored file was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Where in the trash a deleted file lies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trash: Option<String>,
    /// It is a hidden note. Tools are never shown such an entry.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

/// The kinds of [`FileChange`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// A new file.
    Created,
    /// New content.
    Changed,
    /// Its links were updated after a move or a renamed heading.
    Relinked,
    /// A new place or name.
    Moved,
    /// Put in the trash, or taken back by an undo.
    Deleted,
    /// Taken out of the trash.
    Restored,
    /// A new folder.
    FolderCreated,
    /// A folder that an undo left empty.
    FolderRemoved,
}

/// One operation and the link repairs that go with it. This is stored: see `history::store`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub op: Op,
    /// They are made first, at the paths from before `op`.
    pub repairs: Vec<Rewrite>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Op {
    Write(Rewrite),
    Move {
        from: String,
        to: String,
        /// How many files go along.
        files: usize,
        /// Notes with links that only the move made right, which moving back must leave alone.
        adopted: Vec<String>,
    },
    MakeFolder(String),
    /// Only if it is empty.
    RemoveFolder(String),
}

/// A file's bytes as read and as they are to be; `None` for no file.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rewrite {
    pub path: String,
    #[serde(with = "raw_bytes")]
    pub before: Option<Vec<u8>>,
    #[serde(with = "raw_bytes")]
    pub after: Option<Vec<u8>>,
    pub hidden: bool,
}

/// Obsidian's own trash folder.
pub(crate) const TRASH: &str = ".trash";

pub(crate) fn in_trash(path: &str) -> bool {
    path == TRASH || beneath(path, TRASH).is_some()
}

impl Plan {
    /// Whether it would change nothing.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// What the plan cannot mend, such as an old name in a query. Names no hidden file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many files it changes, moves or deletes. Those in which only links are repaired do not count.
    pub fn edited_files(&self) -> usize {
        let written = self.edits.iter().filter_map(Edit::own_rewrite);
        let written: std::collections::HashSet<_> = written.map(|it| &it.path).collect();
        written.len() + self.edits.iter().map(Edit::moves).sum::<usize>()
    }

    /// Stands for what it does to which files, so that a plan that was shown is known when it is made again.
    pub fn fingerprint(&self) -> ContentHash {
        let mut parts = Vec::new();
        for edit in &self.edits {
            let file = edit.files().remove(0);
            // A name in the trash differs each time, and the trash folder's own making is not shown.
            if file.is_listed() {
                let after = edit.own_rewrite().and_then(|it| it.after.as_deref());
                parts.push(format!(
                    "{file} {}",
                    ContentHash::of(after.unwrap_or_default())
                ));
            }
        }
        ContentHash::of(parts.join("\n").as_bytes())
    }

    /// What would happen to each file, in order.
    pub fn files(&self, viewer: Viewer) -> Vec<FileChange> {
        let files = self.edits.iter().flat_map(Edit::files);
        files
            .filter(|file| file.is_listed() && (viewer == Viewer::Person || !file.hidden))
            .collect()
    }
}

/// Shows no content, which may be a hidden note's.
impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Plan")
            .field(&self.files(Viewer::Tool))
            .finish()
    }
}

impl FileChange {
    fn new(kind: ChangeKind, path: &str) -> Self {
        Self {
            kind,
            path: path.to_owned(),
            from: None,
            trash: None,
            hidden: false,
        }
    }

    /// The trash folder itself is of no interest.
    pub(crate) fn is_listed(&self) -> bool {
        self.path != TRASH
    }

    /// Where it was and where it is, if it went from one place to another.
    pub(crate) fn journey(&self) -> Option<(&str, &str)> {
        let deleted = self
            .trash
            .as_deref()
            .map(|trash| (self.path.as_str(), trash));
        deleted.or(self.from.as_deref().map(|from| (from, self.path.as_str())))
    }
}

impl Rewrite {
    /// `before` must be the very bytes that `after` was made from: a second read could miss a save.
    fn new(path: &str, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Result<Self> {
        let limit = if is_note(path) {
            limits::NOTE_BYTES
        } else {
            limits::ATTACHMENT_BYTES
        };
        if after
            .as_ref()
            .is_some_and(|after| after.len() as u64 > limit)
        {
            let cause = format!("it would be larger than the limit of {} MiB", limit >> 20);
            return Err(Error::BadEdit {
                path: path.to_owned(),
                cause,
            });
        }
        Ok(Self {
            path: path.to_owned(),
            before,
            after,
            hidden: false,
        })
    }
}

impl Edit {
    /// The operation's own change, then one for each repair.
    pub fn files(&self) -> Vec<FileChange> {
        let own = match &self.op {
            Op::Write(Rewrite {
                path, before: None, ..
            }) => FileChange::new(ChangeKind::Created, path),
            Op::Write(Rewrite {
                path, after: None, ..
            }) => FileChange::new(ChangeKind::Deleted, path),
            Op::Write(Rewrite { path, .. }) => FileChange::new(ChangeKind::Changed, path),
            Op::Move { from, to, .. } if in_trash(to) => FileChange {
                trash: Some(to.clone()),
                ..FileChange::new(ChangeKind::Deleted, from)
            },
            Op::Move { from, to, .. } => {
                let kind = if in_trash(from) {
                    ChangeKind::Restored
                } else {
                    ChangeKind::Moved
                };
                FileChange {
                    from: Some(from.clone()),
                    ..FileChange::new(kind, to)
                }
            }
            Op::MakeFolder(path) => FileChange::new(ChangeKind::FolderCreated, path),
            Op::RemoveFolder(path) => FileChange::new(ChangeKind::FolderRemoved, path),
        };
        let repairs = self.repairs.iter().map(|repair| FileChange {
            hidden: repair.hidden,
            ..FileChange::new(ChangeKind::Relinked, &self.after(&repair.path))
        });
        std::iter::once(own).chain(repairs).collect()
    }

    /// All that it writes, in the order of writing.
    pub fn rewrites(&self) -> impl Iterator<Item = &Rewrite> {
        self.repairs.iter().chain(self.own_rewrite())
    }

    pub fn own_rewrite(&self) -> Option<&Rewrite> {
        if let Op::Write(rewrite) = &self.op {
            Some(rewrite)
        } else {
            None
        }
    }

    /// Where a path is once this edit is made.
    pub fn after(&self, path: &str) -> String {
        let moved = if let Op::Move { from, to, .. } = &self.op {
            carried(path, from, to)
        } else {
            None
        };
        moved.unwrap_or_else(|| path.to_owned())
    }

    /// How many files it moves or deletes.
    pub fn moves(&self) -> usize {
        match &self.op {
            Op::Move { from, files, .. } if !in_trash(from) => (*files).max(1),
            _ => 0,
        }
    }

    /// The edit that takes this one back.
    pub fn inverse(&self) -> Self {
        let reverse = |rewrite: &Rewrite| Rewrite {
            path: self.after(&rewrite.path),
            before: rewrite.after.clone(),
            after: rewrite.before.clone(),
            hidden: rewrite.hidden,
        };
        let op = match &self.op {
            Op::Write(rewrite) => Op::Write(reverse(rewrite)),
            Op::Move {
                from,
                to,
                files,
                adopted,
            } => {
                let adopted = adopted.iter().map(|path| self.after(path)).collect();
                Op::Move {
                    from: to.clone(),
                    to: from.clone(),
                    files: *files,
                    adopted,
                }
            }
            Op::MakeFolder(path) => Op::RemoveFolder(path.clone()),
            Op::RemoveFolder(path) => Op::MakeFolder(path.clone()),
        };
        Self {
            op,
            repairs: self.repairs.iter().map(reverse).collect(),
        }
    }
}

impl From<Op> for Edit {
    fn from(op: Op) -> Self {
        Self {
            op,
            repairs: Vec::new(),
        }
    }
}
