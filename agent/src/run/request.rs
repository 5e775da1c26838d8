//! What the person asks of the agent.

use notegraph_answer::answer::Editor;
use notegraph_llm::provider::ChatChoice;
use notegraph_ops::{Access, Attachment};
use schemars::JsonSchema;
use serde::Deserialize;

/// A task for the agent. It comes from the person, never from a tool or a note.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentRequest {
    /// What to do, in any language. It may start with a slash command.
    pub task: String,
    /// What the agent may change; `ask`, or the setting `agent.access`, if left out.
    pub access: Option<Access>,
    /// The id or name of the conversation to go on with. Without it, one is started.
    pub conversation: Option<String>,
    /// The model; the one in the settings if left out.
    #[serde(flatten)]
    pub choice: ChatChoice,
    /// How many replies a model may give before the person is asked; 0 for no limit.
    pub max_steps: Option<usize>,
    /// Run on this installed coding agent, as `NAME` or `NAME:MODEL`, and not on a chat model.
    pub engine: Option<String>,
    /// The instruction set to follow, or `none`.
    pub instructions: Option<String>,
    /// Make a plan first, and carry it out step by step once it is approved.
    pub plan: bool,
    /// Approve every plan of this run unseen. Its edits still need what `access` says.
    pub approve_plan: bool,
    /// In place of a task, the id of a run whose plan is to go on.
    pub resume_plan: Option<String>,
    /// The model that plans and oversees, as `PROVIDER:MODEL` or `engine:NAME`.
    pub planner: Option<String>,
    /// The model that reviews the result, in the same form; or `same`, or `none`.
    pub critic: Option<String>,
    /// Whether the agent may hand out subtasks.
    pub delegate: Option<bool>,
    /// The editor that the person is in, which the agent can then ask to open a note or run a command.
    pub editor: Option<Editor>,
    /// Files from outside the vault, which the agent may import or look at.
    pub attachments: Vec<Attachment>,
}
