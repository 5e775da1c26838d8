//! The one way in which an operation writes: under a run, through the journal, and past approval.
//!
//! Invariant: a tool's edit is submitted and never applied, so its run's access and the risks decide.
//! Invariant: a tool gains nothing by joining a run that has more access than it has itself.
//! Invariant: an edit is worked out and applied under one lock, so no other edit can make it stale.

mod alike;
mod citations;
mod claims;
mod reads;

use notegraph_edit::history::{Applied, History, Problem, Run, Submitted};
use notegraph_edit::{Draft, Plan};
use notegraph_query::Engine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::alike::{alike, show_alike_once};
pub(crate) use self::citations::{link_citations, link_to};
pub(crate) use self::claims::{Claims, Part};
pub(crate) use self::reads::{read, require_seen};
use crate::ops::{Call, Failure, Role};

/// Who approves through an operation. No tool proposes under this name.
pub(crate) const PERSON: &str = "the person";

/// What became of an edit.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Edited {
    /// Applied, or kept until the person approves.
    #[serde(flatten)]
    pub outcome: Submitted,
    /// What the run has broken so far, and should mend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<Problem>,
    /// What to do next, if nothing was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// The caller's run, which is started if it has none yet.
pub(crate) fn run_of(call: &Call, title: &str) -> Result<Run, Failure> {
    if let Some(run) = current_run(call)? {
        return Ok(run);
    }
    let history = History::of(call.engine().vault());
    let _lock = history.lock()?;
    // Another call of the same caller may have started one while this waited for the lock.
    if let Some(run) = current_run(call)? {
        return Ok(run);
    }
    let title = match call.caller.role {
        Role::Tool => "Edits by a connected tool",
        Role::Person => title,
    };
    let run = history.start(title, call.caller.access)?;
    *call.caller.run.lock() = Some(run.id.clone());
    Ok(run)
}

/// The run that the caller has started or joined, if it has one.
fn current_run(call: &Call) -> Result<Option<Run>, Failure> {
    let caller = &call.caller;
    let Some(id) = caller.run.lock().clone() else {
        return Ok(None);
    };
    match History::of(call.engine().vault()).load(&id) {
        Ok(run) if caller.role == Role::Tool && run.access > caller.access => Err(Failure::new(
            "forbidden",
            format!(
                "that run has `{}` access, and this caller only `{}`",
                run.access, caller.access
            ),
            "leave the run out, and a new one is started",
        )),
        // A server outlives the clearing of the history.
        Err(notegraph_vault::Error::RunNotFound(_)) if !caller.run.was_joined => Ok(None),
        loaded => Ok(Some(loaded?)),
    }
}

/// Works out an edit, and applies or proposes it. `title` names a run that the person starts with it.
pub(crate) fn write(
    call: &Call,
    title: &str,
    edit: impl FnOnce(&mut Draft) -> Result<(), Failure>,
) -> Result<Edited, Failure> {
    write_plan(call, title, |run| {
        let mut draft = draft_of(call, run)?;
        edit(&mut draft)?;
        Ok(draft.finish()?)
    })
}

/// [`write`] for an edit that only adds, and so can overwrite nothing. A tool must have read the
/// note, but it does not matter if the note has changed since.
pub(crate) fn add(
    call: &Call,
    title: &str,
    edit: impl Fn(&mut Draft) -> notegraph_vault::Result<()>,
) -> Result<Edited, Failure> {
    write_plan(call, title, |run| {
        let mut draft = draft_of(call, run)?;
        match edit(&mut draft) {
            Err(notegraph_vault::Error::Stale(_)) => {
                draft = Draft::new(call.engine().vault())?;
                edit(&mut draft)?;
            }
            made => made?,
        }
        Ok(draft.finish()?)
    })
}

/// The person need not read first, but a version that they did name must still be the one on disk.
fn draft_of<'a>(call: &'a Call, run: &Run) -> notegraph_vault::Result<Draft<'a>> {
    let vault = call.engine().vault();
    if call.caller.role == Role::Person && run.read.is_empty() {
        Draft::new(vault)
    } else {
        Draft::for_run(vault, run)
    }
}

fn write_plan(
    call: &Call,
    title: &str,
    make_plan: impl FnOnce(&Run) -> Result<Plan, Failure>,
) -> Result<Edited, Failure> {
    let history = History::of(call.engine().vault());
    let is_person = call.caller.role == Role::Person;
    let lock = history.lock()?;
    let run = run_of(call, title)?;
    let plan = make_plan(&run)?;
    let outcome = match &call.part {
        _ if is_person => Submitted::Applied(history.apply(&run.id, &plan)?),
        Some(part) => {
            part.claim(&plan)?;
            reads::outdate_for_others(call, &run.id, &plan)?;
            history.submit(&run.id, &plan, &part.name)?
        }
        None => history.submit(&run.id, &plan, "a connected tool")?,
    };
    match outcome {
        Submitted::Applied(mut applied) => {
            let broken = broken(call.engine(), &run.id);
            // Indexing may wait for another process, which the next edit need not.
            drop(lock);
            catch_up(call.engine(), &mut applied);
            Ok(Edited {
                outcome: Submitted::Applied(applied),
                broken,
                next: None,
            })
        }
        outcome => {
            let next = format!(
                "Nothing is written yet. Later calls will not see this edit; do not repeat it. The person reviews it with \
                 `notegraph history {}`.",
                run.id
            );
            Ok(Edited {
                outcome,
                broken: Vec::new(),
                next: Some(next),
            })
        }
    }
}

/// Makes an edit searchable. The files have changed whatever the index says, so a failure is a warning.
pub(crate) fn catch_up(engine: &Engine, applied: &mut Applied) {
    if let Err(error) = engine.after_edit(applied) {
        let failure = Failure::from(error).shown_to(Role::Tool);
        applied
            .warnings
            .push(format!("the index has not caught up: {failure}"));
    }
}

/// What a run has broken. A check that cannot be made must not make a finished edit read as failed.
pub(crate) fn broken(engine: &Engine, run: &str) -> Vec<Problem> {
    let history = History::of(engine.vault());
    history
        .load(run)
        .and_then(|run| history.problems(&run))
        .unwrap_or_default()
}
