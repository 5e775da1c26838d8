//! The result of an operation that writes.

use notegraph_answer::Origin;
use notegraph_edit::FileDiff;
use notegraph_edit::history::{Applied, Problem, Proposal};
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Provenance;
use crate::provenance::changed_paths;

/// What became of an edit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Edited {
    /// Applied, kept until the person approves, or only shown.
    #[serde(flatten)]
    pub outcome: EditStatus,
    /// What it has broken, which the run should mend.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<Problem>,
    /// What to do next, if nothing was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// On the person's preview: what to pass as `confirm` to make exactly this edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<ContentHash>,
    /// What could not be mended in hidden notes. It is for the person's terminal alone.
    #[serde(skip)]
    pub hidden_warnings: Vec<String>,
    /// The files that the new text was made from, such as an imported document.
    #[serde(skip)]
    pub drawn_from: Vec<String>,
}

/// How far an edit has got.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum EditStatus {
    /// It is in the vault.
    Applied(Applied),
    /// It is stored, and nothing is written until the person approves.
    Proposed(Proposal),
    /// It was worked out, and neither written nor stored.
    Preview(Preview),
}

/// What an edit would do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Preview {
    /// Always null: no run has been started.
    pub run: Option<String>,
    /// What the run would be called.
    pub title: String,
    /// The diff of each file that is not hidden.
    pub files: Vec<FileDiff>,
    /// What it could not mend.
    pub warnings: Vec<String>,
}

impl Edited {
    pub(super) fn new(outcome: EditStatus) -> Self {
        Self {
            outcome,
            broken: Vec::new(),
            next: None,
            confirm: None,
            hidden_warnings: Vec::new(),
            drawn_from: Vec::new(),
        }
    }

    /// Adds to its warnings.
    pub(crate) fn warn(&mut self, more: impl IntoIterator<Item = String>) {
        match &mut self.outcome {
            EditStatus::Applied(Applied { warnings, .. })
            | EditStatus::Proposed(Proposal { warnings, .. })
            | EditStatus::Preview(Preview { warnings, .. }) => warnings.extend(more),
        }
    }
}

impl Provenance for Edited {
    fn origin(&self) -> Origin {
        let (files, warnings): (Vec<_>, _) = match &self.outcome {
            EditStatus::Applied(applied) => (applied.files.iter().collect(), &applied.warnings),
            EditStatus::Proposed(proposal) => (
                proposal.files.iter().map(|file| &file.file).collect(),
                &proposal.warnings,
            ),
            EditStatus::Preview(preview) => (
                preview.files.iter().map(|diff| &diff.file).collect(),
                &preview.warnings,
            ),
        };
        let broken = self.broken.iter().map(|problem| &problem.path);
        let paths = changed_paths(files.into_iter())
            .chain(broken)
            .chain(&self.drawn_from)
            .cloned()
            .collect();
        // A warning is prose, and may name any note that the edit could not mend.
        if warnings.is_empty() {
            Origin::Notes(paths)
        } else {
            Origin::Vault(paths)
        }
    }
}
