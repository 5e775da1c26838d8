//! Subtasks that run side by side, each in a fresh context and all in their parent's run.

use std::ops::RangeInclusive;
use std::sync::Arc;

use futures::StreamExt;
use futures::future::BoxFuture;
use notegraph_answer::conversation::Conversation;
use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_ops::{
    Access, AsyncOp, Audience, Call, Claims, Effect, Events, Provenance, Role, ToolView,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::{Duty, LoopContext};
use super::event::{Happening, StepState};
use super::worker::Worker;

const SUBTASKS: RangeInclusive<usize> = 2..=8;
const AT_A_TIME: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Subtasks {
    subtasks: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Reports {
    reports: Vec<Report>,
}

#[derive(Serialize, JsonSchema)]
struct Report {
    subtask: usize,
    text: Option<String>,
    error: Option<Failure>,
    /// The notes that its helper has seen.
    #[serde(skip)]
    notes: Vec<String>,
}

/// Boxed, because a subtask runs the loop that has called this.
fn run_subtask(
    context: &LoopContext,
    claims: Arc<Claims>,
    number: usize,
    task: String,
) -> BoxFuture<'_, Report> {
    Box::pin(async move {
        let access = if context.may_write {
            context.job.access
        } else {
            Access::Read
        };
        let mut conversation = Conversation::unsaved();
        let mut worker = Worker::beside(
            &context.job,
            &mut conversation,
            context.model.clone(),
            access,
            Duty::Subtask,
            format!("subtask {number}"),
        );
        worker.part.claims = Some(claims);
        worker.tell(Happening::Subtask {
            task: task.clone(),
            state: StepState::Running,
        });
        let (state, text, error) = match worker.report_on(&task, &task, context.seen.clone()).await
        {
            Ok(ended) => (StepState::Done, Some(ended.text), None),
            Err(failure) => (StepState::Failed, None, Some(Role::Tool.redact(failure))),
        };
        worker.tell(Happening::Subtask { task, state });
        let notes = if text.is_some() {
            conversation.notes().into_iter().collect()
        } else {
            Vec::new()
        };
        Report {
            subtask: number,
            text,
            error,
            notes,
        }
    })
}

/// The `delegate` operation.
pub(super) struct DelegateOp;

impl AsyncOp for DelegateOp {
    type Args = Subtasks;
    type Output = Reports;
    type Event = ();
    const NAME: &str = "delegate";
    const DESCRIPTION: &str = "Hand two to eight independent subtasks to helpers that work at the same time. Each \
        knows only its own text, and no two may change the same file. Returns their reports.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    /// Only the main conversation delegates, so subtasks cannot multiply.
    fn is_offered(call: &Call) -> bool {
        let LoopContext { job, label, .. } = LoopContext::of(call);
        label.is_none() && job.request.delegate.unwrap_or(job.settings.delegate)
    }

    async fn run(call: Call, args: Subtasks, _: Events<()>) -> Result<Reports> {
        let subtasks = args.subtasks;
        if !SUBTASKS.contains(&subtasks.len()) || subtasks.iter().any(|task| task.trim().is_empty())
        {
            return Err(Failure::new(
                Code::BadArguments,
                "give two to eight subtasks, none of them empty",
                "call it again",
            ));
        }
        let claims = Arc::new(Claims::default());
        let mut running = Vec::new();
        for (task, number) in subtasks.into_iter().zip(1..) {
            running.push(run_subtask(
                LoopContext::of(&call),
                claims.clone(),
                number,
                task,
            ));
        }
        let mut reports: Vec<_> = futures::stream::iter(running)
            .buffer_unordered(AT_A_TIME)
            .collect()
            .await;
        reports.sort_by_key(|report| report.subtask);
        Ok(Reports { reports })
    }
}

impl Provenance for Reports {
    fn origin(&self) -> Origin {
        Origin::notes(self.reports.iter().flat_map(|report| &report.notes))
    }
}
