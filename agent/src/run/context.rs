//! What the loop passes to the tools that need the run or the person.

use std::sync::Arc;

use notegraph_llm::provider::ChatModel;
use notegraph_ops::Call;

use super::job::Job;

/// What a context is there for, which decides its tools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    /// The person's task, in the main conversation.
    Task,
    /// Making a plan and overseeing it.
    Plan,
    /// One step of a plan.
    Step,
    Subtask,
    Review,
    Advice,
}

/// The context in which a model has called a tool.
pub(super) struct LoopContext {
    pub job: Arc<Job>,
    pub model: Arc<dyn ChatModel>,
    pub duty: Duty,
    /// What its events are marked with; `None` in the main conversation.
    pub label: Option<String>,
    pub may_write: bool,
    /// The notes that the model has seen. Whatever it has written may hold their words.
    pub seen: Vec<String>,
}

impl LoopContext {
    /// The context of a call that the loop has made. Nobody else is offered the loop's tools.
    pub fn of(call: &Call) -> &Self {
        let context = call
            .loop_context
            .as_ref()
            .and_then(|context| context.downcast_ref());
        context.expect("only the loop calls its own tools")
    }
}
