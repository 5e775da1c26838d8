//! The moves that a plan lists. Code makes them, so exactly what the person was shown is done.

use notegraph_answer::{Code, Failure, Result};
use notegraph_edit::history::{History, Proposal};
use notegraph_edit::{ChangeKind, Draft, Risk};
use notegraph_ops::editing::{self, EditStatus, Edited};
use notegraph_ops::{Call, Part};
use notegraph_vault::{Error, Resolved, Vault};

use super::approval::{Status, settle};
use super::event::{PlanStep, PlannedMove, StepState};
use super::job::Job;

/// A person cannot be expected to read a longer list.
const MAX_MOVES: usize = 200;
/// Who approves the moves.
const APPROVER: &str = "the person, with the plan";

/// The step that makes these moves, with both ends of each as a whole path. `None` if there are none.
pub(super) fn step_for(vault: &Vault, wanted: Vec<PlannedMove>) -> Result<Option<PlanStep>> {
    if wanted.is_empty() {
        return Ok(None);
    }
    if wanted.len() > MAX_MOVES {
        let message = format!("the plan lists more than {MAX_MOVES} moves");
        return Err(Failure::new(
            Code::BadPlan,
            message,
            "move whole folders in a step",
        ));
    }
    let mut draft = Draft::for_tool(vault)?;
    let mut text = String::from("Move these files:");
    let mut moves = Vec::new();
    for PlannedMove { from, to } in wanted {
        // A folder is no such file: the list would not show what it holds.
        let Resolved::Visible(from) = vault.resolve(&from, "") else {
            return Err(Error::NotFound(from).into());
        };
        let to = draft.move_to(&from, &to)?;
        text.push_str(&format!("\n- {from} → {to}"));
        moves.push(PlannedMove { from, to });
    }
    Ok(Some(PlanStep {
        text,
        state: StepState::Waiting,
        moves,
    }))
}

/// Makes the moves as one edit, and says how the step then stands. If the person has `seen` and
/// approved the plan, they are not asked again.
pub(super) async fn make(job: &Job, moves: Vec<PlannedMove>, seen: bool) -> Result<StepState> {
    let part = Part {
        name: "the agent's plan".into(),
        claims: None,
    };
    let call = job.call(&part, true);
    let edited = job.blocking(move |_| submit(&call, &moves, seen)).await?;
    Ok(match settle(job, None, edited).await?.status {
        Status::Applied | Status::PartlyApplied | Status::Unchanged => StepState::Done,
        Status::Proposed => StepState::Proposed,
        Status::Rejected => StepState::Failed,
    })
}

fn submit(call: &Call, moves: &[PlannedMove], seen: bool) -> Result<Edited> {
    let mut edited = editing::write(call, "", |draft| {
        for PlannedMove { from, to } in moves {
            draft.move_to(from, to)?;
        }
        Ok(())
    })?;
    if let EditStatus::Proposed(proposal) = &edited.outcome
        && seen
        && is_covered(proposal, moves)
    {
        let history = History::of(call.engine().vault());
        let mut applied = history.approve(&proposal.run, proposal.number, None, APPROVER)?;
        editing::catch_up(call.engine(), &mut applied);
        edited.outcome = EditStatus::Applied(applied);
    }
    Ok(edited)
}

/// Whether a proposal makes only the listed moves, and has no risk but their number.
fn is_covered(proposal: &Proposal, moves: &[PlannedMove]) -> bool {
    let files = proposal.files.iter().map(|proposed| &proposed.file);
    let all_listed = files
        .filter(|file| file.kind == ChangeKind::Moved)
        .all(|file| {
            let is_it = |listed: &PlannedMove| {
                file.from.as_ref() == Some(&listed.from) && file.path == listed.to
            };
            moves.iter().any(is_it)
        });
    let mut risks = proposal.risks.iter();
    all_listed && risks.all(|risk| matches!(risk, Risk::ManyMoves { .. }))
}
