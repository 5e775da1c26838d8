//! An edit of the run, from its operation to what the model is told: shown, and approved if need be.

use std::time::Duration;

use notegraph_edit::Viewer;
use notegraph_edit::history::{Decision, History, Proposal, Submitted};
use serde::Deserialize;
use serde_json::{Value, json};

use super::event::Happening;
use super::job::{Job, Result, stopped};
use crate::editing::{Edited, Part, broken};
use crate::ops::{Access, Call, Caller, Failure, Operation, RunSlot, ShownProposal};

/// The person may decide in another process, so the run's file is what tells.
const DECISION_POLL: Duration = Duration::from_millis(40);

impl Job {
    /// A tool's call in this run. The run's own access limits an edit, so that the person can change it on the way.
    pub fn call(&self, part: &Part, may_write: bool) -> Call {
        let access = if may_write && !self.is_read_only() {
            Access::Full
        } else {
            Access::Read
        };
        let caller = Caller {
            run: RunSlot::joining(Some(self.run.clone())),
            ..Caller::tool(access)
        };
        let mut call = Call::new(self.service.clone(), caller);
        (call.cancel, call.part) = (self.control.cancel.clone(), Some(part.clone()));
        call.attachments.clone_from(&self.request.attachments);
        call
    }

    /// Runs an operation that writes, and waits for the person if they are needed and there.
    pub async fn edit(
        &self,
        label: Option<&str>,
        part: &Part,
        operation: &Operation,
        arguments: Value,
    ) -> Result<Value> {
        self.edit_by(label, self.call(part, true), operation, arguments)
            .await
    }

    /// [`Self::edit`], with a call that has been prepared.
    pub async fn edit_by(
        &self,
        label: Option<&str>,
        call: Call,
        operation: &Operation,
        arguments: Value,
    ) -> Result<Value> {
        let result = operation.call(call, arguments).await?;
        let Edited {
            outcome,
            broken,
            next,
        } = Deserialize::deserialize(result).map_err(Failure::internal)?;
        let mut result = match outcome {
            Submitted::Applied(applied) => {
                let mut diffs = History::of(self.vault()).diffs(&self.load()?, Viewer::Tool)?;
                let own = applied.files.iter().rev().filter_map(|file| {
                    Some(diffs.remove(diffs.iter().rposition(|diff| diff.file == *file)?))
                });
                let mut diffs: Vec<_> = own.collect();
                diffs.reverse();
                self.tell(label, Happening::Changed { diffs });
                let status = if applied.files.is_empty() {
                    "unchanged"
                } else {
                    "applied"
                };
                json!({"status": status, "files": applied.files, "warnings": applied.warnings, "broken": broken})
            }
            Submitted::Proposed(proposal) => self.await_approval(label, proposal, next).await?,
        };
        if let Some(fields) = result.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && *value != json!([]));
        }
        Ok(result)
    }

    async fn await_approval(
        &self,
        label: Option<&str>,
        proposal: Proposal,
        next: Option<String>,
    ) -> Result<Value> {
        let number = proposal.number;
        let now = |viewer| {
            Ok::<_, Failure>(History::of(self.vault()).proposal(&self.load()?, number, viewer)?)
        };
        let shown = ShownProposal::of(self.vault(), &self.load()?, now(Viewer::Person)?)?;
        self.tell(
            label,
            Happening::Approval {
                proposal: shown,
                waits: self.control.attended,
            },
        );
        if !self.control.attended {
            return Ok(json!({"status": "proposed", "files": proposal.files, "next": next}));
        }
        while now(Viewer::Person)?.is_waiting() {
            let pause = self
                .control
                .cancel
                .run_until_cancelled(tokio::time::sleep(DECISION_POLL));
            pause.await.ok_or_else(stopped)?;
        }
        self.tell(
            label,
            Happening::Decided {
                proposal: now(Viewer::Person)?,
            },
        );
        let Proposal {
            files,
            feedback,
            warnings,
            ..
        } = now(Viewer::Tool)?;
        let approved = files
            .iter()
            .filter(|file| file.decision == Decision::Approved)
            .count();
        if approved == 0 {
            return Ok(json!({"status": "rejected", "feedback": feedback}));
        }
        let (run, touched) = (
            self.run.clone(),
            files
                .iter()
                .flat_map(|file| [Some(&file.file.path), file.file.from.as_ref()]),
        );
        let touched: Vec<String> = touched.flatten().cloned().collect();
        let broken = self.blocking(move |engine| {
            // Whoever approved indexes it too, and reports a failure; this only gets there before the next search.
            let _ = engine
                .index()
                .writer()
                .update(notegraph_vault::Scope::Paths(&touched));
            broken(engine, &run)
        });
        let status = if approved == files.len() {
            "applied"
        } else {
            "partly_applied"
        };
        Ok(
            json!({"status": status, "files": files, "feedback": feedback, "warnings": warnings, "broken": broken.await}),
        )
    }
}
