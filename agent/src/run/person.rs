//! The tool with which a model asks the person.

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_ops::{AsyncOp, Audience, Call, Effect, Events, ToolView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::LoopContext;
use super::event::QuestionKind;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Question {
    question: String,
    #[serde(default)]
    options: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Reply {
    reply: String,
}

/// The `ask_user` operation.
pub(super) struct AskUserOp;

impl AsyncOp for AskUserOp {
    type Args = Question;
    type Output = Reply;
    type Event = ();
    const NAME: &str = "ask_user";
    const DESCRIPTION: &str = "Ask the person what only they can decide.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    async fn run(call: Call, args: Question, _: Events<()>) -> Result<Reply> {
        let context = LoopContext::of(&call);
        let asked = context.job.ask(
            context.label.as_deref(),
            QuestionKind::Model,
            args.question,
            args.options,
        );
        let hint = "take the safest course, or stop, and say in your report what you need to know";
        let reply = asked
            .await?
            .ok_or_else(|| Failure::new(Code::NobodyToAsk, "nobody is there to answer", hint))?;
        Ok(Reply { reply })
    }
}

notegraph_ops::declare_origin!(Origin::NONE => Reply);
