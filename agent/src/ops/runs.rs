//! History, approval, undo and redo.

use notegraph_edit::history::{Applied, History, Proposal, Run, Summary};
use notegraph_edit::{FileDiff, Viewer};
use notegraph_vault::Vault;
use notegraph_vault::path::fold;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Audience, Call, Failure, Nothing, Operation, Risk};
use crate::editing::{PERSON, catch_up};

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only runs that changed a file whose path holds this.
    file: Option<String>,
    /// Only runs whose task holds these words.
    task: Option<String>,
    /// The most runs to return; 50 if left out.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Runs {
    /// The newest first.
    runs: Vec<Summary>,
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The run's id, or the start of it.
    run: String,
}

/// A run with all that it did and proposed.
#[derive(Serialize, JsonSchema)]
struct RunDetail {
    #[serde(flatten)]
    summary: Summary,
    /// Its edits, in order.
    diffs: Vec<FileDiff>,
    /// Its proposals, decided or not.
    proposals: Vec<ShownProposal>,
}

/// A proposal with the diffs of what is still undecided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShownProposal {
    /// Its run, number, risks and files.
    #[serde(flatten)]
    pub proposal: Proposal,
    /// What approving would do.
    pub diffs: Vec<FileDiff>,
}

#[derive(Serialize, JsonSchema)]
struct Waiting {
    /// The newest run's first.
    proposals: Vec<ShownProposal>,
}

#[derive(Deserialize, JsonSchema)]
struct Approve {
    /// The run's id.
    run: String,
    /// The proposal's number.
    number: usize,
    /// Only what it does to these files.
    files: Option<Vec<String>>,
    /// Also let the rest of this run's edits through, except the risky ones.
    #[serde(default)]
    always: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Reject {
    /// The run's id.
    run: String,
    /// The proposal's number.
    number: usize,
    /// Only what it does to these files.
    files: Option<Vec<String>>,
    /// What the agent should do instead.
    feedback: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Travel {
    /// The run's id, or the start of it; the latest if left out.
    run: Option<String>,
    /// Only this file.
    file: Option<String>,
}

impl ShownProposal {
    /// The person is told that a hidden note's links are repaired, but its text stays off every wire.
    pub(crate) fn of(vault: &Vault, run: &Run, proposal: Proposal) -> Result<Self, Failure> {
        let plan = proposal
            .is_waiting()
            .then(|| History::of(vault).proposed_plan(run, proposal.number));
        Ok(Self {
            diffs: plan
                .transpose()?
                .unwrap_or_default()
                .diffs(vault, Viewer::Tool)?,
            proposal,
        })
    }
}

fn detail(vault: &Vault, run: &Run, viewer: Viewer) -> Result<RunDetail, Failure> {
    let history = History::of(vault);
    let proposals = history.proposals(run, viewer)?.into_iter();
    Ok(RunDetail {
        summary: history.summary(run, viewer)?,
        diffs: history.diffs(run, Viewer::Tool)?,
        proposals: proposals
            .map(|proposal| ShownProposal::of(vault, run, proposal))
            .collect::<Result<_, _>>()?,
    })
}

fn history(call: &Call, Filter { file, task, limit }: Filter) -> Result<Runs, Failure> {
    let (history, mut runs) = (History::of(call.engine().vault()), Vec::new());
    let holds = |text: &str, part: &String| fold(text).contains(&fold(part));
    for run in history.runs()? {
        if runs.len() == limit.unwrap_or(50) {
            break;
        }
        let run = history.summary(&run, Viewer::Person)?;
        let is_wanted = task.as_ref().is_none_or(|words| holds(&run.title, words))
            && file.as_ref().is_none_or(|part| {
                run.files
                    .iter()
                    .any(|file| holds(&file.file.to_string(), part))
            });
        runs.extend(is_wanted.then_some(run));
    }
    Ok(Runs { runs })
}

fn proposals(call: &Call, _: Nothing) -> Result<Waiting, Failure> {
    let (vault, mut proposals) = (call.engine().vault(), Vec::new());
    for run in History::of(vault).runs()? {
        for proposal in History::of(vault)
            .proposals(&run, Viewer::Person)?
            .into_iter()
            .filter(Proposal::is_waiting)
        {
            proposals.push(ShownProposal::of(vault, &run, proposal)?);
        }
    }
    Ok(Waiting { proposals })
}

fn approve(
    call: &Call,
    Approve {
        run,
        number,
        files,
        always,
    }: Approve,
) -> Result<Applied, Failure> {
    let history = History::of(call.engine().vault());
    let run = history.find(&run)?;
    if always {
        // A connected tool's access was set when its server was started, and is not to be outgrown.
        if !crate::run::is_live(&run.id) {
            let message = "`always` is for a run of the agent that is still going";
            return Err(Failure::new("not_running", message, "approve without it"));
        }
        history.update(&run.id, |run| run.access = Access::Full)?;
    }
    let approved = history.approve(&run.id, number, files.as_deref(), PERSON);
    if always && approved.is_err() {
        history.update(&run.id, |now| now.access = run.access)?;
    }
    indexed(call, approved?)
}

fn reject(
    call: &Call,
    Reject {
        run,
        number,
        files,
        feedback,
    }: Reject,
) -> Result<Proposal, Failure> {
    let history = History::of(call.engine().vault());
    let id = history.find(&run)?.id;
    history.reject(&id, number, files.as_deref(), feedback.as_deref())?;
    Ok(history.proposal(&history.load(&id)?, number, Viewer::Person)?)
}

fn indexed(call: &Call, mut applied: Applied) -> Result<Applied, Failure> {
    catch_up(call.engine(), &mut applied);
    Ok(applied)
}

pub(super) fn all() -> Vec<Operation> {
    use Audience::{Person, Scripts};
    vec![
        Operation::blocking(
            "history",
            Person,
            "List the runs that made or proposed edits.",
            history,
        ),
        Operation::blocking(
            "run",
            Person,
            "Show a run's diffs and proposals.",
            |call, Which { run }| {
                let vault = call.engine().vault();
                detail(vault, &History::of(vault).find(&run)?, Viewer::Person)
            },
        ),
        Operation::blocking(
            "own_run",
            Scripts,
            "Show the caller's own run, with what became of its proposals.",
            |call, Nothing {}| {
                let joined = call.caller.run.lock().clone();
                let none = || {
                    Failure::new(
                        "run_not_found",
                        "there is no run yet",
                        "the first edit starts one",
                    )
                };
                let vault = call.engine().vault();
                detail(
                    vault,
                    &History::of(vault).load(&joined.ok_or_else(none)?)?,
                    Viewer::Tool,
                )
            },
        ),
        Operation::blocking(
            "proposals",
            Person,
            "List the edits that wait for approval.",
            proposals,
        ),
        Operation::blocking(
            "approve",
            Person,
            "Apply a proposal, merged with later edits.",
            approve,
        )
        .risking(Risk::Change),
        Operation::blocking("reject", Person, "Turn down a proposal.", reject),
        Operation::blocking(
            "undo",
            Person,
            "Take back a run, or one file of it.",
            |call, Travel { run, file }| {
                indexed(
                    call,
                    History::of(call.engine().vault()).undo(run.as_deref(), file.as_deref())?,
                )
            },
        )
        .risking(Risk::Change),
        Operation::blocking(
            "redo",
            Person,
            "Make undone edits again.",
            |call, Travel { run, file }| {
                indexed(
                    call,
                    History::of(call.engine().vault()).redo(run.as_deref(), file.as_deref())?,
                )
            },
        )
        .risking(Risk::Change),
    ]
}
