//! An edit of the run, from its operation to what the model is told: shown, and approved if need be.

use notegraph_answer::{Failure, Origin, Result};
use notegraph_edit::history::{Applied, Decision, History, Problem, Proposal};
use notegraph_edit::{FileChange, Viewer};
use notegraph_ops::editing::{EditStatus, Edited, newly_broken};
use notegraph_ops::runs::ShownProposal;
use notegraph_vault::Scope;
use serde::Serialize;
use serde_json::{Value, json};

use super::decisions::Decisions;
use super::event::Happening;
use super::job::Job;

/// What has become of an edit in the end.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Applied,
    PartlyApplied,
    Unchanged,
    Proposed,
    Rejected,
}

/// What a model is told of its edit.
#[derive(Serialize)]
pub(super) struct EditReport {
    pub status: Status,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feedback: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl EditReport {
    fn new(status: Status, files: &[impl Serialize]) -> Self {
        let files = files.iter().map(|file| json!(file)).collect();
        Self {
            status,
            files,
            feedback: None,
            warnings: Vec::new(),
            broken: Vec::new(),
            next: None,
        }
    }

    /// Whether the edit is in the vault as it was asked for, with nothing to add.
    pub fn is_as_asked(&self) -> bool {
        let has_remarks =
            self.feedback.is_some() || !self.warnings.is_empty() || !self.broken.is_empty();
        self.status == Status::Applied && !has_remarks
    }

    /// The notes that it tells of, beyond those of the edit as it was submitted.
    pub fn origin(&self) -> Origin {
        let paths = self
            .broken
            .iter()
            .map(|problem| problem.path.clone())
            .collect();
        if self.warnings.is_empty() {
            Origin::Notes(paths)
        } else {
            Origin::Vault(paths)
        }
    }
}

/// Shows an edit, and waits for the person if they are needed and there.
pub(super) async fn settle(job: &Job, label: Option<&str>, edited: Edited) -> Result<EditReport> {
    match edited.outcome {
        EditStatus::Applied(applied) => {
            show_changes(job, label, &applied)?;
            let status = if applied.files.is_empty() {
                Status::Unchanged
            } else {
                Status::Applied
            };
            Ok(EditReport {
                warnings: applied.warnings,
                broken: edited.broken,
                ..EditReport::new(status, &applied.files)
            })
        }
        EditStatus::Preview(preview) => {
            let files: Vec<_> = preview.files.iter().map(|diff| &diff.file).collect();
            Ok(EditReport::new(Status::Unchanged, &files))
        }
        EditStatus::Proposed(proposal) => {
            let run = job.load()?;
            let shown = ShownProposal::of(
                job.vault(),
                &run,
                current(job, proposal.number, job.control.viewer())?,
            )?;
            let waits = job.control.attended;
            job.tell(
                label,
                Happening::Approval {
                    proposal: shown,
                    waits,
                },
            );
            if !waits {
                return Ok(EditReport {
                    next: edited.next,
                    ..EditReport::new(Status::Proposed, &proposal.files)
                });
            }
            let decided = await_decision(job, proposal.number).await?;
            job.tell(label, Happening::Decided { proposal: decided });
            report_decision(job, proposal.number).await
        }
    }
}

fn show_changes(job: &Job, label: Option<&str>, applied: &Applied) -> Result<()> {
    let mut all = History::of(job.vault()).diffs(&job.load()?, Viewer::Tool)?;
    let mut take_latest = |file: &FileChange| {
        let position = all.iter().rposition(|diff| diff.file == *file)?;
        Some(all.remove(position))
    };
    let mut diffs: Vec<_> = applied
        .files
        .iter()
        .rev()
        .filter_map(&mut take_latest)
        .collect();
    diffs.reverse();
    job.tell(label, Happening::Changed { diffs });
    Ok(())
}

fn current(job: &Job, number: usize, viewer: Viewer) -> Result<Proposal> {
    Ok(History::of(job.vault()).proposal(&job.load()?, number, viewer)?)
}

async fn await_decision(job: &Job, number: usize) -> Result<Proposal> {
    // The watch starts before the first look, so that no decision falls between the two.
    let decisions = Decisions::watch(job.vault());
    while job.load()?.is_waiting_for(number)? {
        job.control
            .cancel
            .run_until_cancelled(decisions.changed())
            .await
            .ok_or_else(Failure::cancelled)?;
    }
    current(job, number, job.control.viewer())
}

async fn report_decision(job: &Job, number: usize) -> Result<EditReport> {
    let Proposal {
        files,
        feedback,
        warnings,
        ..
    } = current(job, number, Viewer::Tool)?;
    let approved = files
        .iter()
        .filter(|file| file.decision == Decision::Approved)
        .count();
    if approved == 0 {
        return Ok(EditReport {
            feedback,
            ..EditReport::new(Status::Rejected, &files[..0])
        });
    }
    let run = job.run.clone();
    let touched: Vec<String> = files
        .iter()
        .flat_map(|file| std::iter::once(&file.file.path).chain(&file.file.from))
        .cloned()
        .collect();
    let broken = job
        .blocking(move |engine| {
            // Whoever approved indexes it too, and reports a failure; this only gets there before the next search.
            let _ = engine.index().writer().update(Scope::Paths(&touched));
            newly_broken(engine, &run)
        })
        .await;
    let status = if approved == files.len() {
        Status::Applied
    } else {
        Status::PartlyApplied
    };
    Ok(EditReport {
        feedback,
        warnings,
        broken,
        ..EditReport::new(status, &files)
    })
}
