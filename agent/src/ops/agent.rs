//! Running the agent, and talking to it while it runs. All of it is the person's.

use notegraph_edit::history::History;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Audience, Call, Events, Failure, Operation, Risk};
use crate::run::{self, AgentEvent, AgentRequest, Control};

#[derive(Deserialize, JsonSchema)]
struct Running {
    /// The run's id, from its `started` event.
    run: String,
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    /// The run's id.
    run: String,
    /// What to tell the agent.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// The run's id.
    run: String,
    /// The id of the `question` event.
    question: usize,
    /// One of its options, or any other words.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct NewAccess {
    /// The run's id.
    run: String,
    /// What it may change from now on.
    access: Access,
}

#[derive(Serialize, JsonSchema)]
struct AccessNow {
    /// What the run may change. One that began with `read` has no writing tools, and keeps that.
    access: Access,
}

/// The run has been told.
#[derive(Serialize, JsonSchema)]
struct Delivered {}

fn set_access(call: &Call, NewAccess { run, access }: NewAccess) -> Result<AccessNow, Failure> {
    let access = if run::live(&run)?.has_writing_tools() {
        access
    } else {
        Access::Read
    };
    let history = History::of(call.engine().vault());
    history.update(&run, |run| run.access = access)?;
    Ok(AccessNow { access })
}

pub(super) fn all() -> Vec<Operation> {
    use Audience::Person;
    let description = "Have the agent do a task. Each `approval` event waits for `approve` or `reject`, and each \
        `question` for `agent_reply`. Without a stream of events nobody is asked, and proposals are kept.";
    vec![
        Operation::streaming(
            "agent",
            Person,
            description,
            |call, request: AgentRequest, events: Events<AgentEvent>| async move {
                let control = Control::new(call.cancel.clone(), events.is_heard());
                run::run(call.service, request, control, move |event| {
                    events.send(&event)
                })
                .await
            },
        )
        .risking(Risk::Change),
        Operation::blocking(
            "agent_send",
            Person,
            "Queue a message for the agent's next step.",
            |_, Message { run, text }| {
                run::live(&run)?.send(text);
                Ok(Delivered {})
            },
        ),
        Operation::blocking(
            "agent_reply",
            Person,
            "Answer the agent's question.",
            |_,
             Reply {
                 run,
                 question,
                 text,
             }| {
                run::live(&run)?
                    .reply(question, text)
                    .map(|()| Delivered {})
            },
        ),
        Operation::blocking(
            "agent_access",
            Person,
            "Change what the agent may do, from its next call on.",
            set_access,
        ),
        Operation::blocking(
            "agent_stop",
            Person,
            "Stop the agent. What it has done stays, and can be undone.",
            |_, Running { run }| {
                run::live(&run)?.stop();
                Ok(Delivered {})
            },
        ),
    ]
}
