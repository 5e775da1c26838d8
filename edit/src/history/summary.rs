//! Runs as they are shown.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use notegraph_vault::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::run::Journal;
use super::{Access, History, Run, store};
use crate::plan::diff::{diffs, is_shown};
use crate::plan::{Edit, FileChange, FileDiff, Viewer};

/// What one call changed in the vault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    /// The id of the run.
    pub run: String,
    /// The run's task or command.
    pub title: String,
    /// What happened to each file that is not hidden.
    pub files: Vec<FileChange>,
    /// What could not be mended, such as an old name in a query.
    pub warnings: Vec<String>,
    /// The hidden notes whose links were repaired. For the person alone, so never serialised.
    #[serde(skip)]
    pub hidden: Vec<FileChange>,
}

impl Applied {
    pub(super) fn new(run: &Run, files: Vec<FileChange>, mut warnings: Vec<String>) -> Self {
        // An approval has the warnings of the proposal, and also those from making it again.
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        let (hidden, files) = files
            .into_iter()
            .filter(FileChange::is_listed)
            .partition(|file| file.hidden);
        Self {
            run: run.id.clone(),
            title: run.title.clone(),
            files,
            warnings,
            hidden,
        }
    }

    /// The paths that an index should look at again.
    pub fn touched(&self) -> Vec<String> {
        self.files
            .iter()
            .flat_map(|file| std::iter::once(&file.path).chain(&file.from))
            .cloned()
            .collect()
    }
}

/// A run, for one viewer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// Its id.
    pub run: String,
    /// Its task or command.
    pub title: String,
    /// What it was allowed to do.
    pub access: Access,
    /// When it began.
    #[schemars(with = "String")]
    pub started: Timestamp,
    /// How its edits stand.
    pub state: RunState,
    /// Its edits in order, each once.
    pub files: Vec<RunFile>,
    /// How many proposals wait for approval.
    pub waiting: usize,
}

/// How a run's edits stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    /// It made none.
    NoEdits,
    /// All are in place.
    Applied,
    /// Some were undone.
    PartlyUndone,
    /// All were undone.
    Undone,
}

/// One file's change in a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunFile {
    /// What happened, and to which file.
    #[serde(flatten)]
    pub file: FileChange,
    /// Whether it has been undone.
    pub undone: bool,
}

impl History<'_> {
    /// A run as `viewer` may see it now.
    pub fn summary(&self, run: &Run, viewer: Viewer) -> Result<Summary> {
        let gate = self.vault.gate()?;
        let mut seen = HashSet::new();
        let files = run
            .changes
            .iter()
            .flat_map(|change| change.files.iter().map(|file| (file, change.undone)));
        let files = files.filter(|(file, undone)| {
            seen.insert((file.to_string(), *undone)) && is_shown(&gate, viewer, file)
        });
        let state = match run.changes.iter().filter(|change| change.undone).count() {
            _ if run.changes.is_empty() => RunState::NoEdits,
            0 => RunState::Applied,
            all if all == run.changes.len() => RunState::Undone,
            _ => RunState::PartlyUndone,
        };
        let waiting = run.proposals.iter().filter(|it| it.is_waiting());
        // A title such as `move A B` can name a file that has been hidden since.
        let mut all = run
            .changes
            .iter()
            .flat_map(|change| &change.files)
            .filter(|file| file.is_listed() && !file.hidden);
        let may_tell = all.all(|file| is_shown(&gate, viewer, file));
        Ok(Summary {
            run: run.id.clone(),
            title: if may_tell {
                run.title.clone()
            } else {
                String::new()
            },
            access: run.access,
            started: run.started,
            state,
            files: files
                .map(|(file, undone)| RunFile {
                    file: file.clone(),
                    undone,
                })
                .collect(),
            waiting: waiting.count(),
        })
    }

    /// The edits that a run made, in order and in full, as `viewer` may see them now.
    pub fn diffs(&self, run: &Run, viewer: Viewer) -> Result<Vec<FileDiff>> {
        diffs(
            self.vault,
            &self.edits(run, 0..run.changes.len())?,
            viewer,
            true,
        )
    }

    /// The edits behind these of a run's changes.
    pub(super) fn edits(
        &self,
        run: &Run,
        changes: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<Edit>> {
        let mut sets = BTreeMap::<usize, Journal>::new();
        let edits = changes.into_iter().map(|index| {
            let (change, file) = (
                &run.changes[index],
                self.set_file(&run.id, run.changes[index].set),
            );
            if let std::collections::btree_map::Entry::Vacant(set) = sets.entry(change.set) {
                set.insert(store::read_packed(&file)?);
            }
            sets[&change.set]
                .edits
                .get(change.edit)
                .cloned()
                .ok_or(notegraph_vault::Error::HistoryDamaged(file))
        });
        edits.collect()
    }

    /// What runs have put in the trash, latest first: where each was, and where it lies.
    pub(crate) fn deletions(&self) -> Result<Vec<(String, String)>> {
        let changes = self
            .runs()?
            .into_iter()
            .flat_map(|run| run.changes.into_iter().rev());
        Ok(changes
            .flat_map(|change| change.files)
            .filter_map(|file| Some((file.path, file.trash?)))
            .collect())
    }
}
