//! Subtasks that run side by side, each in a fresh context and all in their parent's run.

use std::ops::RangeInclusive;
use std::sync::Arc;

use futures::StreamExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::event::{Happening, StepState};
use super::job::Result;
use super::tools::{bad_arguments, own_tool};
use super::worker::Worker;
use crate::conversation::Conversation;
use crate::editing::Claims;
use crate::ops::Access;
use crate::provider::ToolSpec;

const SUBTASKS: RangeInclusive<usize> = 2..=8;
const AT_A_TIME: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Delegate {
    subtasks: Vec<String>,
}

impl Worker<'_> {
    /// Only the main conversation delegates, so subtasks cannot multiply.
    pub fn delegate_tool(&self) -> Option<ToolSpec> {
        let description = "Hand two to eight independent subtasks to helpers that work at the same time. Each \
            knows only its own text, and no two may change the same file. Returns their reports.";
        let properties = json!({"subtasks": {"type": "array", "items": {"type": "string"}}});
        let is_on = self
            .job
            .request
            .delegate
            .unwrap_or(self.job.settings.delegate)
            && self.label.is_none();
        is_on.then(|| own_tool("delegate", description, properties, &["subtasks"]))
    }

    /// Boxed, because a subtask runs the loop that has called this.
    pub fn delegate(&mut self, Delegate { subtasks }: Delegate) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            if !SUBTASKS.contains(&subtasks.len())
                || subtasks.iter().any(|task| task.trim().is_empty())
            {
                return Err(bad_arguments(
                    "give two to eight subtasks, none of them empty",
                ));
            }
            let (job, notes, claims) = (self.job, self.sees()?, Arc::new(Claims::default()));
            let access = if self.may_write {
                job.access
            } else {
                Access::Read
            };
            let mut all: Vec<BoxFuture<_>> = Vec::new();
            for (at, task) in subtasks.into_iter().enumerate() {
                let (model, notes, claims) = (self.model.clone(), notes.clone(), claims.clone());
                all.push(Box::pin(async move {
                    let mut conversation = Conversation::unsaved();
                    let mut worker = Worker::beside(
                        job,
                        &mut conversation,
                        model,
                        access,
                        format!("subtask {}", at + 1),
                    );
                    worker.part.claims = Some(claims);
                    worker.tell(Happening::Subtask {
                        task: task.clone(),
                        state: StepState::Running,
                    });
                    let report = worker.report_on(&task, &task, notes).await;
                    let state = if report.is_ok() {
                        StepState::Done
                    } else {
                        StepState::Failed
                    };
                    worker.tell(Happening::Subtask { task, state });
                    (at, report, conversation.notes())
                }));
            }
            let mut ended: Vec<_> = futures::stream::iter(all)
                .buffer_unordered(AT_A_TIME)
                .collect()
                .await;
            ended.sort_by_key(|(at, ..)| *at);
            let mut reports = Vec::new();
            for (at, report, notes) in ended {
                reports.push(match report {
                    Ok(text) => {
                        self.drawn.extend(notes);
                        json!({"subtask": at + 1, "text": text})
                    }
                    Err(error) => {
                        json!({"subtask": at + 1, "error": error.shown_to(crate::ops::Role::Tool)})
                    }
                });
            }
            Ok(json!({ "reports": reports }))
        })
    }
}
