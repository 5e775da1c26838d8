//! Tools that reach beyond the vault: the person's consent, and the commit that ends a run.

use serde_json::Value;

use super::event::QuestionKind;
use super::job::{Job, Result, is_yes};
use super::worker::Worker;
use crate::ops::{Call, Caller, Failure, Operation, Risk, RunSlot};
use crate::outside::{Leave, NEEDS_CONSENT, git};

impl Worker<'_> {
    /// Runs an operation, and once more if it needs consent and the person gives it.
    pub async fn reach(&self, operation: &Operation, arguments: Value) -> Result<Value> {
        let mut leave = Leave {
            typed: self.job.control.typed(&self.job.request.task),
            granted: None,
        };
        loop {
            let mut call = self.job.call(&self.part, self.may_write);
            call.leave = leave.clone();
            // Git keeps its own history, so its changes are no edits of the run.
            let result = match operation.risk {
                Risk::Add => {
                    self.job
                        .edit_by(self.label.as_deref(), call, operation, arguments.clone())
                        .await
                }
                _ => operation.call_as_tool(call, arguments.clone()).await,
            };
            match result {
                Err(failure) if failure.code == NEEDS_CONSENT => {
                    leave.granted = Some(self.consent(failure).await?)
                }
                result => return result,
            }
        }
    }

    /// The question, if the person says yes to it.
    async fn consent(&self, needed: Failure) -> Result<String> {
        let options = vec!["yes".into(), "no".into()];
        match self
            .job
            .ask(
                self.label.as_deref(),
                QuestionKind::Consent,
                needed.message.clone(),
                options,
            )
            .await?
        {
            Some(reply) if is_yes(&reply) => Ok(needed.message),
            Some(reply) => Err(Failure::new(
                "declined",
                format!("the person says: {reply}"),
                "do not try it another way",
            )),
            None => Err(needed),
        }
    }
}

impl Job {
    /// Commits and pushes the run's files, where the settings ask for that.
    pub async fn commit_files(&self) {
        let call = Call::new(
            self.service.clone(),
            Caller {
                run: RunSlot::joining(Some(self.run.clone())),
                ..Caller::person()
            },
        );
        match self.blocking(move |_| git::after_run(&call)).await {
            Ok(said) => said.into_iter().for_each(|text| self.notice(text)),
            Err(failure) => self.notice(format!("The run's files were not committed: {failure}")),
        }
    }
}
