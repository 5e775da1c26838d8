//! The tools through which a model ends its work, or its turn as planner or critic. They work in any
//! language, since no word of a reply is matched.

use notegraph_answer::{Origin, Result};
use notegraph_ops::{Audience, Call, Effect, Op, Operation, Provenance, ToolView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::{Duty, LoopContext};
use super::event::{PlanStep, PlannedMove};
use super::models::is_engine;
use super::moves;
use super::plan::steps_of;

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<FinishOp>(),
        Operation::of::<SubmitPlanOp>(),
        Operation::of::<ContinuePlanOp>(),
        Operation::of::<StopPlanOp>(),
        Operation::of::<ReportFailureOp>(),
        Operation::of::<SubmitReviewOp>(),
    ]
}

/// What a model has decided.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    /// The work is done with the edits of this reply, and this is the report.
    Finish(String),
    /// These steps are the plan, or replace those that are left.
    Plan(Vec<PlanStep>),
    /// The plan goes on, with these words for the next helper or the person.
    Continue(String),
    /// The plan or the step cannot be carried out, for this reason.
    Stop(String),
    Review {
        approved: bool,
        feedback: String,
    },
}

/// The result of each of these tools. The model is told only that it was heard.
#[derive(Serialize, JsonSchema)]
pub(super) struct Decided {
    #[serde(skip)]
    pub verdict: Verdict,
}

#[derive(Deserialize, JsonSchema)]
struct Report {
    report: String,
}

#[derive(Deserialize, JsonSchema)]
struct Steps {
    /// Files to move or rename. These moves are made for you, before the steps.
    #[serde(default)]
    moves: Vec<PlannedMove>,
    #[serde(default)]
    steps: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    #[serde(default)]
    message: String,
}

#[derive(Deserialize, JsonSchema)]
struct Reason {
    reason: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Review {
    approved: bool,
    /// What to mend, unless it is approved.
    #[serde(default)]
    feedback: String,
}

/// The `finish` operation.
struct FinishOp;

impl Op for FinishOp {
    type Args = Report;
    type Output = Decided;
    const NAME: &str = "finish";
    const DESCRIPTION: &str = "Call it after your last edits, in the same reply, to report without another turn. \
        If an edit needs your attention, you get the results and go on.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        let context = LoopContext::of(call);
        context.may_write && !is_engine(&*context.model)
    }

    fn run(_: &Call, args: Report) -> Result<Decided> {
        Ok(Decided {
            verdict: Verdict::Finish(args.report),
        })
    }
}

/// The `submit_plan` operation.
struct SubmitPlanOp;

impl Op for SubmitPlanOp {
    type Args = Steps;
    type Output = Decided;
    const NAME: &str = "submit_plan";
    const DESCRIPTION: &str = "Give the plan, or the steps that replace those left.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).duty == Duty::Plan
    }

    fn run(call: &Call, args: Steps) -> Result<Decided> {
        let job = &LoopContext::of(call).job;
        let mut steps = Vec::from_iter(moves::step_for(job.vault(), args.moves)?);
        if steps.is_empty() || !args.steps.is_empty() {
            steps.extend(steps_of(args.steps)?);
        }
        Ok(Decided {
            verdict: Verdict::Plan(steps),
        })
    }
}

/// The `continue_plan` operation.
struct ContinuePlanOp;

impl Op for ContinuePlanOp {
    type Args = Message;
    type Output = Decided;
    const NAME: &str = "continue_plan";
    const DESCRIPTION: &str = "Go on after a step. `message` is what the next helper should know or, if no step is left, your report to the person.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).duty == Duty::Plan
    }

    fn run(_: &Call, args: Message) -> Result<Decided> {
        Ok(Decided {
            verdict: Verdict::Continue(args.message),
        })
    }
}

/// The `stop_plan` operation.
struct StopPlanOp;

impl Op for StopPlanOp {
    type Args = Reason;
    type Output = Decided;
    const NAME: &str = "stop_plan";
    const DESCRIPTION: &str = "End the plan, because the task cannot be done.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).duty == Duty::Plan
    }

    fn run(_: &Call, args: Reason) -> Result<Decided> {
        Ok(Decided {
            verdict: Verdict::Stop(args.reason),
        })
    }
}

/// The `report_failure` operation.
struct ReportFailureOp;

impl Op for ReportFailureOp {
    type Args = Reason;
    type Output = Decided;
    const NAME: &str = "report_failure";
    const DESCRIPTION: &str = "End your step, because you cannot do it.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).duty == Duty::Step
    }

    fn run(_: &Call, args: Reason) -> Result<Decided> {
        Ok(Decided {
            verdict: Verdict::Stop(args.reason),
        })
    }
}

/// The `submit_review` operation.
pub(super) struct SubmitReviewOp;

impl Op for SubmitReviewOp {
    type Args = Review;
    type Output = Decided;
    const NAME: &str = "submit_review";
    const DESCRIPTION: &str = "Approve the work, or send it back.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).duty == Duty::Review
    }

    fn run(_: &Call, args: Review) -> Result<Decided> {
        Ok(Decided {
            verdict: Verdict::Review {
                approved: args.approved,
                feedback: args.feedback,
            },
        })
    }
}

impl Provenance for Decided {
    fn origin(&self) -> Origin {
        let Verdict::Plan(steps) = &self.verdict else {
            return Origin::NONE;
        };
        let moves = steps.iter().flat_map(|step| &step.moves);
        Origin::notes(moves.map(|planned| &planned.from))
    }
}
