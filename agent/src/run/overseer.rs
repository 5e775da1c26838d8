//! Long jobs. A read-only planner holds the main conversation and oversees; each step gets a fresh one.

use std::sync::Arc;

use notegraph_edit::history::History;
use serde_json::json;

use super::event::{Happening, QuestionKind, StepState};
use super::job::{Result, is_yes, stopped};
use super::opinions::verdict;
use super::plan::{KEY, Plan, steps_in};
use super::worker::Worker;
use crate::conversation::Conversation;
use crate::ops::Failure;
use crate::provider::ChatModel;

/// How often a plan may be made anew once it is under way.
const MAX_REPLANS: usize = 3;
/// How often the person may send one plan back.
const MAX_REVISIONS: usize = 5;

const FORM: &str = "Reply with a numbered list of at most 20 steps, and nothing after it. Each step is carried out by a \
    helper who can edit, and who knows only the task and the list: name the notes, and say what the step must leave behind.";
const OVERSEEING: &str = "Check the notes if in doubt. Start your reply with one word. CONTINUE, then what the next helper \
    should know or, if no step is left, your report to the person. REPLAN, then a numbered list of the steps that should \
    replace those left. STOP, then why the task cannot be done.";

impl Worker<'_> {
    /// Carries `plan` out with helpers on `model`, making it first if it has no steps. Returns the report.
    pub async fn oversee(&mut self, mut plan: Plan, model: Arc<dyn ChatModel>) -> Result<String> {
        self.has_other_grounds = true;
        if plan.steps.is_empty() {
            let reply = self
                .work_on(format!(
                    "Do not do this yet: plan it. Explore the notes, and ask what is unclear. {FORM}"
                ))
                .await?;
            self.adopt(&mut plan, reply).await?;
        }
        while let Some(at) = plan.next() {
            if self.withheld()? > plan.withheld {
                let reply = self
                    .work_on(format!(
                        "A note has been withdrawn. See what is left of the task, and plan that anew. {FORM}"
                    ))
                    .await?;
                plan.steps.clear();
                self.replan(&mut plan, reply).await?;
            } else if !plan.approved {
                self.seek_approval(&mut plan).await?;
            } else {
                let report = self.carry_out(&mut plan, at, model.clone()).await?;
                let left = plan.steps.len() - at - 1;
                let reply = self.work_on(format!("Step {} has ended. Its helper reports:\n{report}\n\nSteps left: {left}. {OVERSEEING}", at + 1)).await?;
                match verdict(&reply) {
                    (word, _) if word == "REPLAN" => {
                        self.replan(&mut plan, verdict(&reply).1.to_owned()).await?
                    }
                    (word, rest) if word == "CONTINUE" => {
                        plan.learned = if rest.is_empty() {
                            report
                        } else {
                            rest.to_owned()
                        }
                    }
                    (word, _) if word != "STOP" && plan.steps[at].state == StepState::Done => {
                        plan.learned.clone_from(&reply)
                    }
                    _ => {
                        let message =
                            format!("the overseer ended the plan after step {}: {reply}", at + 1);
                        return Err(Failure::new(
                            "plan_stopped",
                            message,
                            "keep what was done, or undo the run",
                        ));
                    }
                }
            }
        }
        Ok(plan.learned)
    }

    fn withheld(&mut self) -> Result<usize> {
        let seen = self.sees()?.len();
        Ok(self.conversation.notes().len() - seen)
    }

    fn keep(&self, plan: &Plan) -> Result<()> {
        History::of(self.job.vault()).update(&self.job.run, |run| {
            drop(run.extra.insert(KEY.into(), json!(plan)))
        })?;
        self.tell(Happening::Plan {
            steps: plan.steps.clone(),
        });
        Ok(())
    }

    /// Puts the steps in `reply` in place of those not yet begun. A malformed reply gets one more try.
    async fn adopt(&mut self, plan: &mut Plan, reply: String) -> Result<()> {
        let steps = match steps_in(&reply) {
            Ok(steps) => steps,
            Err(failure) => {
                self.job.notice(format!("Asking again, since {failure}."));
                steps_in(&self.work_on(format!("That cannot be used. {FORM}")).await?)?
            }
        };
        plan.steps.truncate(plan.next().unwrap_or(plan.steps.len()));
        plan.steps.extend(steps);
        (plan.approved, plan.withheld) = (self.job.request.approve_plan, self.withheld()?);
        self.keep(plan)
    }

    async fn replan(&mut self, plan: &mut Plan, reply: String) -> Result<()> {
        plan.replans += 1;
        plan.learned.clear();
        if plan.replans > MAX_REPLANS {
            let message = format!("the plan has been made anew {MAX_REPLANS} times");
            return Err(Failure::new(
                "replan_limit",
                message,
                "keep what was done, or undo the run",
            ));
        }
        self.adopt(plan, reply).await
    }

    async fn seek_approval(&mut self, plan: &mut Plan) -> Result<()> {
        for _ in 0..=MAX_REVISIONS {
            let (text, options) = (
                "Carry out this plan? Or say what to change.".into(),
                vec!["yes".into(), "no".into()],
            );
            let waits = || {
                Failure::new(
                    "plan_waits",
                    "the plan waits for approval",
                    "resume it to approve it",
                )
            };
            let reply = self
                .job
                .ask(None, QuestionKind::Plan, text, options)
                .await?
                .ok_or_else(waits)?;
            if is_yes(&reply) {
                plan.approve();
                return Ok(());
            } else if matches!(reply.trim().to_lowercase().as_str(), "n" | "no") {
                break;
            }
            let reply = self
                .work_on(format!(
                    "The person wants the plan changed: {reply}\n\n{FORM}"
                ))
                .await?;
            self.adopt(plan, reply).await?;
        }
        Err(stopped())
    }

    /// Runs one step, and returns its report. Its failure is for the overseer to deal with.
    async fn carry_out(
        &mut self,
        plan: &mut Plan,
        at: usize,
        model: Arc<dyn ChatModel>,
    ) -> Result<String> {
        let (brief, notes, mut conversation) =
            (plan.brief(at), self.sees()?, Conversation::unsaved());
        plan.steps[at].state = StepState::Running;
        self.keep(plan)?;
        let mut helper = Worker::beside(
            self.job,
            &mut conversation,
            model,
            self.job.access,
            format!("step {}", at + 1),
        );
        let report = match helper.report_on(&plan.steps[at].text, &brief, notes).await {
            Ok(report) => {
                self.draws_on(conversation.notes())?;
                report
            }
            Err(failure) if matches!(failure.code, "cancelled" | "token_limit") => {
                return Err(failure);
            }
            Err(failure) => {
                self.job
                    .notice(format!("Step {} failed: {failure}", at + 1));
                format!("FAILED: {}", failure.shown_to(crate::ops::Role::Tool))
            }
        };
        plan.steps[at].state = if verdict(&report).0 == "FAILED" {
            StepState::Failed
        } else {
            StepState::Done
        };
        self.keep(plan).map(|()| report)
    }
}
