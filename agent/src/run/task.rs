//! What a task is, once its slash command is expanded, and the order in which it is worked.

use notegraph_vault::Vault;
use serde_json::{Value, json};

use super::AgentRequest;
use super::following::{follow, may_send};
use super::job::{Job, Result};
use super::models::Models;
use super::plan::Plan;
use super::worker::Worker;
use crate::check::Checked;
use crate::conversation::{Conversation, Entry, Question};
use crate::editing::Part;
use crate::library::{Action, Command, Library, wiki};
use crate::ops::{self, Access, Failure};

pub(super) struct Task {
    /// What the model is told.
    pub text: String,
    /// What the person typed after a command, or else the whole task.
    pub subject: String,
    pub command: Option<Command>,
    pub plan: Option<Plan>,
}

impl Task {
    /// The task as the person typed it.
    pub fn read(request: &AgentRequest, library: &Library, vault: &Vault) -> Result<Self> {
        let typed = request.task.trim();
        if typed.is_empty() {
            return Err(Failure::new(
                "no_task",
                "the task is empty",
                "say what the agent should do",
            ));
        }
        let mut task = match library.command(vault, typed)? {
            Some((command, arguments)) => Self {
                text: command.expand(arguments),
                subject: arguments.into(),
                command: Some(command),
                plan: None,
            },
            None => Self {
                text: typed.into(),
                subject: typed.into(),
                command: None,
                plan: None,
            },
        };
        task.plan =
            (request.plan || task.action() == Some(Action::Plan)).then(|| Plan::new(&task.text));
        Ok(task)
    }

    pub fn action(&self) -> Option<Action> {
        self.command.as_ref()?.action
    }

    pub fn needs_a_model(&self) -> bool {
        matches!(
            self.action(),
            None | Some(Action::Plan | Action::WikiIngest)
        )
    }

    pub async fn work(
        mut self,
        job: &Job,
        conversation: &mut Conversation,
        models: Option<Models>,
    ) -> Result<Checked> {
        let Some(Models {
            main,
            planner,
            critic,
        }) = models
        else {
            return self.act(job, conversation).await;
        };
        let source = match self.action() {
            Some(Action::WikiIngest) => {
                wiki::require_set_up(job.engine())?;
                let path = job
                    .engine()
                    .resolve_note(self.subject.trim_matches(['[', ']', '@']))?
                    .path;
                Some(json!({"source": path, "hash": job.vault().read(&path)?.hash}))
            }
            _ => None,
        };
        let mut worker = Worker::new(job, conversation, main.clone(), job.access);
        if self.plan.is_some() {
            worker.change(planner, Access::Read);
        }
        if job.request.resume_plan.is_none() {
            let notes = self
                .command
                .and_then(|command| command.path)
                .into_iter()
                .collect();
            worker
                .open(
                    if self.subject.is_empty() {
                        &self.text
                    } else {
                        &self.subject
                    },
                    &self.text,
                    notes,
                )
                .await?;
        }
        let mut report = match self.plan.take() {
            Some(plan) => worker.oversee(plan, main.clone()).await?,
            None => worker.work().await?,
        };
        worker.change(main, job.access);
        if let Some(critic) = critic {
            report = worker.review(critic, &self.text, report).await?;
        }
        let report = worker.mend(report).await?;
        let checked = worker.conclude(report).await?;
        if let Some(source) = source.filter(|_| job.has_edited()) {
            own_edit(job, "wiki_log", source).await?;
        }
        Ok(checked)
    }

    /// Carries out a command that is code alone.
    async fn act(&self, job: &Job, conversation: &mut Conversation) -> Result<Checked> {
        let mut question = Question::new(job.request.task.trim());
        let text = match self.action() {
            Some(Action::Remember) => {
                own_edit(job, "remember", json!({"text": self.subject})).await?
            }
            Some(Action::WikiInit) => own_edit(job, "wiki_init", json!({})).await?,
            Some(Action::WikiCheck) => {
                let findings = job.blocking(wiki::check).await?;
                question.notes = super::witness::notes_named(
                    job.vault(),
                    &json!([findings, findings.to_string().replace('\n', "`")]),
                )
                .into_iter()
                .collect();
                findings.to_string()
            }
            _ => {
                follow(job.vault(), conversation, &job.run)?;
                let (before, after) =
                    conversation.compact_now(&|path| may_send(job.vault(), path))?;
                format!("The conversation took about {before} tokens, and now takes {after}.")
            }
        };
        conversation.push(Entry::Question(question))?;
        conversation.push(Entry::Answer {
            text: text.clone(),
            problems: Vec::new(),
        })?;
        Ok(Checked {
            text,
            problems: Vec::new(),
        })
    }
}

/// An edit that code makes. It is shown, approved and undone like any other.
async fn own_edit(job: &Job, operation: &str, arguments: Value) -> Result<String> {
    let part = Part {
        name: "a command".into(),
        claims: None,
    };
    let result = job
        .edit(None, &part, ops::operation(operation)?, arguments)
        .await?;
    Ok(match result["status"].as_str() {
        Some("applied") => "Written.",
        Some("partly_applied") => "Written in part.",
        Some("unchanged") => "It is there already.",
        Some("proposed") => "Proposed.",
        _ => "Not written.",
    }
    .to_owned())
}
