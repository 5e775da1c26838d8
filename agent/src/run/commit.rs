//! The git commit that ends a run.

use notegraph_ops::integrations::git;
use notegraph_ops::{Call, Caller, RunSlot};

use super::job::Job;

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
