//! Before a run ends: the self-check, then the citation check.

use super::event::Happening;
use super::job::Result;
use super::worker::Worker;
use crate::answer::{REPAIRING, check_answer, repair_request};
use crate::check::Checked;
use crate::conversation::Entry;
use crate::editing::{broken, link_citations};

/// How often the model is asked to mend what the run has broken.
const MENDING_ROUNDS: usize = 2;

impl Worker<'_> {
    /// Has the model mend what the run has broken. Returns its last words, which start as `report`.
    pub async fn mend(&mut self, mut report: String) -> Result<String> {
        for _ in 0..if self.may_write && !self.job.is_read_only() {
            MENDING_ROUNDS
        } else {
            0
        } {
            let run = self.job.run.clone();
            let broken = self.job.blocking(move |engine| broken(engine, &run)).await;
            if broken.is_empty() {
                break;
            }
            let listed: Vec<_> = broken
                .iter()
                .take(20)
                .map(|problem| format!("- {problem}"))
                .collect();
            self.draws_on(broken.iter().map(|problem| problem.path.clone()))?;
            self.tell(Happening::Mending { broken });
            let request = format!(
                "Your edits broke these things:\n{}\n\nMend them, then report again.",
                listed.join("\n")
            );
            match self.once_more(request).await? {
                Some(again) => report = again,
                None => break,
            }
        }
        Ok(report)
    }

    /// Checks the citations of `answer`, with one try at repair, and records it.
    pub async fn conclude(&mut self, answer: String) -> Result<Checked> {
        // A report of work, or an answer from a list, has no passage to cite.
        let needs_citations =
            !self.job.has_edited() && (self.job.cited || self.found && !self.has_other_grounds);
        let mut checked = check_answer(
            self.job.engine(),
            self.conversation,
            &answer,
            needs_citations,
        )
        .await;
        if !checked.problems.is_empty() {
            self.tell(Happening::Restart {
                reason: REPAIRING.into(),
            });
            if let Some(again) = self.once_more(repair_request(&checked.problems)).await? {
                let repaired = check_answer(
                    self.job.engine(),
                    self.conversation,
                    &again,
                    needs_citations,
                )
                .await;
                if !again.is_empty() && repaired.problems.len() <= checked.problems.len() {
                    checked = repaired;
                }
            }
        }
        let Checked { text, problems } = checked.clone();
        self.conversation.push(Entry::Answer { text, problems })?;
        Ok(checked)
    }

    /// Does a task in a fresh context, and returns a report for another: checked, and with links in
    /// place of ids, which would mean other passages there.
    pub async fn report_on(
        &mut self,
        subject: &str,
        text: &str,
        notes: Vec<String>,
    ) -> Result<String> {
        self.open(subject, text, notes).await?;
        let report = self.work().await?;
        let checked = check_answer(self.job.engine(), self.conversation, &report, false).await;
        let vault = self.job.vault();
        Ok(link_citations(
            vault,
            "",
            &checked.text,
            &self.conversation.citable(&|path| vault.is_visible(path)),
        ))
    }

    /// Notes that what the model is told next names or quotes these notes.
    pub fn draws_on(&mut self, notes: impl IntoIterator<Item = String>) -> Result<()> {
        Ok(self.conversation.push(Entry::Results {
            results: Vec::new(),
            notes: notes.into_iter().collect(),
            images: Vec::new(),
        })?)
    }

    /// A round that only improves on finished work, which is not to be lost if the round fails.
    pub async fn once_more(&mut self, request: String) -> Result<Option<String>> {
        match self.work_on(request).await {
            Err(failure) if failure.code != "cancelled" => {
                self.job.notice(format!(
                    "The work stands as it was, because a further round failed: {failure}"
                ));
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}
