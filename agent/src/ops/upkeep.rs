//! The state of the index, and what it leaves out.

use notegraph_indexer::WatchMode;
use notegraph_query::Status;
use notegraph_vault::UnmatchedRule;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Audience, Call, Failure, Nothing, Operation, Role};

/// The state of the index and of what keeps it current. It tells tools nothing of hidden files.
#[derive(Serialize, JsonSchema)]
struct LiveStatus {
    #[serde(flatten)]
    index: Status,
    /// How this process learns of changes, if it watches.
    watching: Option<WatchMode>,
    /// What keeps text or vectors from being current.
    problems: Vec<Failure>,
    /// Hiding rules that match no file or folder. Only the person is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    unmatched_rules: Option<Vec<UnmatchedRule>>,
}

pub(super) fn all() -> Vec<Operation> {
    vec![status(), left_out(), why()]
}

fn status() -> Operation {
    let description = "Count the indexed notes and the passages that wait for a vector, and say what holds them up.";
    Operation::blocking(
        "status",
        Audience::Scripts,
        description,
        |call, Nothing {}| live_status(call),
    )
}

fn live_status(call: &Call) -> Result<LiveStatus, Failure> {
    // Before the counts, so that they are never older than the mode says.
    let state = call.service.watcher.as_ref().map(|watcher| watcher.state());
    let watching = state.as_ref().map(|state| state.mode);
    let problems = state
        .into_iter()
        .flat_map(|state| [state.text_problem, state.vector_problem])
        .flatten();
    let problems = problems
        .map(|problem| Failure::from(problem).shown_to(call.caller.role))
        .collect();
    // Rules that cannot be read are among the problems.
    let unmatched_rules = (call.caller.role == Role::Person)
        .then(|| call.engine().vault().unmatched_rules().unwrap_or_default());
    Ok(LiveStatus {
        unmatched_rules,
        index: call.engine().status()?,
        watching,
        problems,
    })
}

fn left_out() -> Operation {
    let description = "List the files that are hidden or could not be read, each with the reason.";
    Operation::blocking(
        "left_out",
        Audience::Person,
        description,
        |call, Nothing {}| Ok(call.engine().left_out()?),
    )
}

fn why() -> Operation {
    let description =
        "Explain why a file is hidden or skipped, or ranks where it does for a query.";
    Operation::blocking("why", Audience::Person, description, |call, request| {
        Ok(call.engine().why(&request)?)
    })
}
