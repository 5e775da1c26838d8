//! The agent: evidence first, then a model and its tools, then the checks and the closing card.
//!
//! Invariant: no model is asked before the evidence is gathered.
//! Invariant: what may be changed is decided by the run's access and the gate, never by any text.
//! Invariant: a task is one run, and however it ends, its [`Card`] says what to undo.

mod approval;
mod card;
mod control;
mod delegate;
mod editor;
mod event;
mod finish;
mod following;
mod job;
mod looking;
mod models;
mod opinions;
mod outside;
mod overseer;
mod plan;
mod prompt;
mod request;
mod task;
#[cfg(test)]
mod tests;
mod tools;
mod witness;
mod worker;

use std::sync::Arc;
use std::time::Instant;

use notegraph_edit::Viewer;
use notegraph_edit::history::History;

use self::card::card;
pub use self::card::{Card, Ending};
pub use self::control::Control;
pub(crate) use self::control::{is_live, live};
pub use self::event::{AgentEvent, Happening, PlanStep, QuestionKind, StepState};
use self::following::CONVERSATION;
use self::job::{Job, Result};
use self::models::Models;
use self::plan::Plan;
pub use self::request::AgentRequest;
use self::request::AgentSettings;
use self::task::Task;
use crate::conversation::Conversations;
use crate::library::{Library, note_use};
use crate::ops::Service;

/// Does a task, telling `listener` what happens. It fails only if the run cannot start.
pub async fn run(
    service: Arc<Service>,
    request: AgentRequest,
    control: Control,
    listener: impl Fn(AgentEvent) + Send + Sync + 'static,
) -> Result<Card> {
    let (began, vault) = (Instant::now(), service.engine.vault().clone());
    let (history, mut library) = (History::of(&vault), Library::of(&vault));
    let settings: AgentSettings = vault.home().settings()?.section("agent")?;
    let resumed = request
        .resume_plan
        .as_deref()
        .map(|id| history.find(id))
        .transpose()?;
    let task = match &resumed {
        Some(run) => {
            let mut plan = Plan::kept(run, history.summary(run, Viewer::Person)?.state)?;
            if !control.attended || request.approve_plan {
                plan.approve();
            }
            Task {
                text: plan.task.clone(),
                subject: String::new(),
                command: None,
                plan: Some(plan),
            }
        }
        None => Task::read(&request, &library, &vault)?,
    };
    let instructions = library.instructions(
        &vault,
        request
            .instructions
            .as_deref()
            .or(settings.instructions.as_deref()),
    )?;
    let models = match task.needs_a_model() {
        true => Some(Models::connect(&vault, &request, &settings, task.plan.is_some()).await?),
        false => None,
    };
    let uses_saved_model = models::is_saved_model(&vault, &request, &settings)?;
    let (saved, kept) = (
        Conversations::at(vault.data_dir()),
        resumed
            .as_ref()
            .and_then(|run| run.extra.get(CONVERSATION)?.as_str()),
    );
    let mut conversation = kept
        .or(request.conversation.as_deref())
        .map_or_else(|| Ok(saved.create()), |id| saved.open(id))?;
    let access = request
        .access
        .or(resumed.as_ref().map(|run| run.access))
        .unwrap_or(settings.access);
    let run = resumed
        .map_or_else(|| history.start(request.task.trim(), access), Ok)?
        .id;
    let id = conversation.id().to_owned();
    history.update(&run, |run| {
        run.access = access;
        run.extra.insert(CONVERSATION.into(), id.clone().into());
    })?;
    task.command
        .iter()
        .for_each(|command| note_use(&vault, &command.name));
    let _registered = control.register(&run, access);
    let job = Job {
        service,
        run,
        request,
        settings,
        access,
        uses_saved_model,
        library,
        instructions,
        cited: task.command.as_ref().is_some_and(|command| command.cited),
        control,
        listener: Box::new(listener),
        usage: Default::default(),
        excused: Default::default(),
    };
    job.tell(
        None,
        Happening::Started {
            run: job.run.clone(),
            conversation: id,
            access,
        },
    );
    job.library
        .problems
        .iter()
        .for_each(|problem| job.notice(problem));
    let result = task.work(&job, &mut conversation, models).await;
    job.commit_files().await;
    card(&job, &conversation, result, began).await
}
