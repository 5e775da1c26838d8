//! The loop: one context, in which a model speaks and tools run until it has no more to ask.

use std::sync::Arc;

use notegraph_query::evidence::{DEFAULT_TOKENS, EvidenceRequest};

use super::control::locked;
use super::event::Happening;
use super::following::{follow, may_send};
use super::job::{Job, Result, stopped};
use super::prompt;
use crate::answer::gather;
use crate::conversation::{Conversation, Entry, Prompt, Question, TurnEvent};
use crate::editing::Part;
use crate::library::recall;
use crate::ops::{Access, Failure};
use crate::provider::{ChatModel, Reply, Stop, ToolSpec};

pub(super) struct Worker<'a> {
    pub job: &'a Job,
    pub conversation: &'a mut Conversation,
    pub model: Arc<dyn ChatModel>,
    /// What its events are marked with; `None` in the main conversation.
    pub label: Option<String>,
    pub part: Part,
    /// If so, the run's access decides what becomes of an edit.
    pub may_write: bool,
    pub tools: Vec<ToolSpec>,
    /// The notes that it was shown a failed citation check for.
    pub warned: Vec<String>,
    /// Whether it has used a tool whose result cannot be cited, such as a list or an edit.
    pub has_other_grounds: bool,
    /// Whether the evidence seemed to hold an answer.
    pub found: bool,
    /// The notes behind the result in hand that it does not name.
    pub drawn: Vec<String>,
    /// The files that it has asked to see in the reply in hand.
    pub shown: Vec<crate::provider::Image>,
    steps: usize,
    /// How many of the person's messages it has read.
    heard: usize,
}

impl<'a> Worker<'a> {
    /// The worker of the main conversation.
    pub fn new(
        job: &'a Job,
        conversation: &'a mut Conversation,
        model: Arc<dyn ChatModel>,
        access: Access,
    ) -> Self {
        let mut worker = Self {
            job,
            conversation,
            part: Part {
                name: format!("the agent ({})", model.id()),
                claims: None,
            },
            model,
            label: None,
            may_write: access != Access::Read,
            tools: Vec::new(),
            warned: Vec::new(),
            has_other_grounds: false,
            found: false,
            drawn: Vec::new(),
            shown: Vec::new(),
            steps: 0,
            heard: 0,
        };
        worker.tools = worker.offered();
        worker
    }

    /// A worker with a fresh context, and no more access than `access`.
    pub fn beside(
        job: &'a Job,
        conversation: &'a mut Conversation,
        model: Arc<dyn ChatModel>,
        access: Access,
        label: String,
    ) -> Self {
        let part = Part {
            name: format!("the agent's {label} ({:04x})", fastrand::u16(..)),
            claims: None,
        };
        let mut worker = Self {
            label: Some(label),
            part,
            ..Self::new(job, conversation, model, access)
        };
        worker.tools = worker.offered();
        worker
    }

    /// Hands the conversation to another model, or gives it other access.
    pub fn change(&mut self, model: Arc<dyn ChatModel>, access: Access) {
        (self.model, self.may_write) = (model, access != Access::Read);
        self.tools = self.offered();
    }

    /// The notes that its model has seen, and may see still. Whatever it writes may hold their words.
    pub fn sees(&mut self) -> Result<Vec<String>> {
        follow(self.job.vault(), self.conversation, &self.job.run)?;
        Ok(self
            .conversation
            .notes()
            .into_iter()
            .filter(|path| may_send(self.job.vault(), path))
            .collect())
    }

    pub fn tell(&self, what: Happening) {
        self.job.tell(self.label.as_deref(), what);
    }

    /// Gathers evidence on `subject`, and puts it before the model with `text`, which draws on `notes`.
    pub async fn open(&mut self, subject: &str, text: &str, mut notes: Vec<String>) -> Result<()> {
        let tokens = (self.model.context_tokens() / 8).clamp(200, DEFAULT_TOKENS);
        let wanted = EvidenceRequest {
            tokens: Some(tokens),
            ..EvidenceRequest::new(subject)
        };
        follow(self.job.vault(), self.conversation, &self.job.run)?;
        let editor = self.job.request.editor.as_ref();
        let (evidence, question) =
            gather(self.job.engine(), self.conversation, wanted, editor).await?;
        if let Some(reason) = &evidence.meaning_missing {
            self.job.notice(format!(
                "Search by meaning failed, so only keywords were used: {reason}"
            ));
        }
        self.found = evidence.found;
        self.tell(Happening::Evidence {
            sources: evidence.sources,
        });
        let subject = subject.to_owned();
        let (memory, remembered) = self
            .job
            .blocking(move |engine| recall(engine, &subject))
            .await;
        let context = [
            format!("Today is {}.", jiff::Zoned::now().date()),
            question.context,
            memory,
        ];
        let attached = self
            .job
            .request
            .attachments
            .iter()
            .map(|file| format!("The person attached `{}`.", file.name));
        let context: Vec<_> = context
            .into_iter()
            .chain(attached)
            .filter(|part| !part.is_empty())
            .collect();
        let instructing = self.job.instructions.iter().map(|(path, _)| path.clone());
        notes.extend(
            question
                .notes
                .into_iter()
                .chain(remembered)
                .chain(instructing),
        );
        let question = Question {
            text: text.to_owned(),
            context: context.join("\n"),
            notes,
            ..question
        };
        Ok(self.conversation.push(Entry::Question(question))?)
    }

    /// Says something to the model in notegraph's own name, and has it work on.
    pub async fn work_on(&mut self, feedback: String) -> Result<String> {
        self.conversation.push(Entry::Feedback(feedback))?;
        self.work().await
    }

    /// Goes on until the model speaks without calling a tool, and returns those words.
    pub async fn work(&mut self) -> Result<String> {
        loop {
            self.count_step().await?;
            for (text, is_new) in self.job.control.messages_after(self.heard) {
                self.heard += 1;
                self.conversation
                    .push(Entry::Feedback(format!("The person adds: {text}")))?;
                if is_new {
                    self.tell(Happening::Message { text });
                }
            }
            let Reply { turn, stop, .. } =
                self.turn(&prompt::system(self.job, self.may_write)).await?;
            match stop {
                Stop::ToolCalls => self.use_tools(&turn.calls).await?,
                Stop::End if !self.job.control.undelivered().is_empty() => {}
                Stop::End => return Ok(turn.text.trim().to_owned()),
                Stop::Length => {
                    let hint = "raise chat.max_output_tokens or chat.context_tokens, and go on with `--continue`";
                    return Err(Failure::new(
                        "reply_too_long",
                        "the model ran out of room in its reply",
                        hint,
                    ));
                }
                Stop::Refused => {
                    return Err(Failure::new(
                        "refused",
                        "the provider declined to go on",
                        "reword the task",
                    ));
                }
            }
        }
    }

    async fn count_step(&mut self) -> Result<()> {
        let limit = self
            .job
            .request
            .max_steps
            .unwrap_or(self.job.settings.max_steps);
        if self.job.control.cancel.is_cancelled() {
            return Err(stopped());
        }
        if limit > 0 && self.steps > 0 && self.steps.is_multiple_of(limit) {
            let hint = "go on with `--continue`, or raise `--max-steps`";
            let reached = Failure::new(
                "step_limit",
                format!("The agent has taken {} steps", self.steps),
                hint,
            );
            self.job.lift(self.label.as_deref(), reached).await?;
        }
        self.steps += 1;
        Ok(())
    }

    /// One request to the model.
    pub async fn turn(&mut self, system: &str) -> Result<Reply> {
        let Self { job, label, .. } = &*self;
        let (job, label) = (*job, label.clone());
        job.check_tokens(label.as_deref()).await?;
        job.check_model()?;
        // The task of a fresh context was written by a model, and cannot be sent without the notes behind it.
        if self.sees()?.len() < self.conversation.notes().len() && label.is_some() {
            let message = "a note that this part of the work drew on is now hidden or gone";
            return Err(Failure::new(
                "withheld",
                message,
                "start it again without that note",
            ));
        }
        let visible = |path: &str| may_send(job.vault(), path);
        let prompt = Prompt {
            model: &*self.model,
            system,
            tools: &self.tools,
            visible: &visible,
            cancel: &job.control.cancel,
        };
        let mut relay = |event| {
            let what = match event {
                TurnEvent::Notice(text) => Happening::Notice { text },
                TurnEvent::Text(text) => Happening::Text { text },
                TurnEvent::Thinking(text) => Happening::Thinking { text },
                TurnEvent::Restart(reason) => Happening::Restart { reason },
            };
            job.tell(label.as_deref(), what);
        };
        let reply = self.conversation.next_turn(prompt, &mut relay).await?;
        *locked(&job.usage) += reply.usage;
        Ok(reply)
    }
}
