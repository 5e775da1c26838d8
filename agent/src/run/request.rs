//! What the person asks of the agent, and their settings for it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::answer::Editor;
use crate::ops::{Access, Attachment};
use crate::provider::ChatChoice;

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

/// The `[agent]` section of the settings.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub(super) struct AgentSettings {
    pub access: Access,
    pub max_steps: usize,
    pub max_tokens: u64,
    pub engine: Option<String>,
    pub instructions: Option<String>,
    pub planner: Option<String>,
    pub critic: Option<String>,
    pub critic_rounds: usize,
    /// Models, between commas.
    pub consult: String,
    pub delegate: bool,
    pub collect_memories: bool,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            access: Access::Ask,
            max_steps: 40,
            max_tokens: 2_000_000,
            engine: None,
            instructions: None,
            planner: None,
            critic: None,
            critic_rounds: 2,
            consult: String::new(),
            delegate: false,
            collect_memories: false,
        }
    }
}
