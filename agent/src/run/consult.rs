//! The tool with which the agent asks other models. They have no tools themselves.

use notegraph_answer::conversation::{Conversation, Entry, Question};
use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_llm::provider::ToolSpec;
use notegraph_ops::{Access, AsyncOp, Audience, Call, Effect, Events, Role, ToolView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::context::{Duty, LoopContext};
use super::models;
use super::worker::Worker;

const ADVISER: &str = "Another assistant, at work in a person's notes, asks for your advice or for a draft. Give your own best answer.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Consultation {
    question: String,
    #[serde(default)]
    models: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Replies {
    replies: Vec<Advice>,
}

#[derive(Serialize, JsonSchema)]
struct Advice {
    model: String,
    text: Option<String>,
    error: Option<Failure>,
}

/// The models that the person has named in the settings.
fn advisers(call: &Call) -> Vec<String> {
    let listed = LoopContext::of(call)
        .job
        .settings
        .consult
        .split(',')
        .map(str::trim);
    listed
        .filter(|spec| !spec.is_empty())
        .map(str::to_owned)
        .collect()
}

async fn ask(context: &LoopContext, spec: &str, question: &str) -> Result<String> {
    let job = &context.job;
    let model = models::other(job.vault(), &job.request, spec).await?;
    let mut conversation = Conversation::unsaved();
    conversation.push(Entry::Question(Question {
        notes: context.seen.clone(),
        ..Question::new(question)
    }))?;
    let mut worker = Worker::beside(
        job,
        &mut conversation,
        model,
        Access::Read,
        Duty::Advice,
        spec.to_owned(),
    );
    Ok(worker.turn(ADVISER).await?.turn.text.trim().to_owned())
}

async fn advice(context: &LoopContext, model: String, question: &str) -> Advice {
    match ask(context, &model, question).await {
        Ok(text) => Advice {
            model,
            text: Some(text),
            error: None,
        },
        Err(failure) => Advice {
            model,
            text: None,
            error: Some(Role::Tool.redact(failure)),
        },
    }
}

/// The `consult` operation.
pub(super) struct ConsultOp;

impl AsyncOp for ConsultOp {
    type Args = Consultation;
    type Output = Replies;
    type Event = ();
    const NAME: &str = "consult";
    const DESCRIPTION: &str = "Ask other models for advice, or for drafts that you then merge. They see only your \
        question, so put in it all that they need. All are asked unless you name some.";
    const EFFECT: Effect = Effect::read(Audience::Agent).with_network();
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        !advisers(call).is_empty()
    }

    fn complete_spec(call: &Call, spec: &mut ToolSpec) {
        spec.parameters["properties"]["models"]["items"]["enum"] = json!(advisers(call));
    }

    async fn run(call: Call, args: Consultation, _: Events<()>) -> Result<Replies> {
        let mut models = advisers(&call);
        if !args.models.iter().all(|name| models.contains(name)) {
            let message = format!("the only models are {}", models.join(", "));
            return Err(Failure::new(
                Code::BadArguments,
                message,
                "name some of those, or none",
            ));
        }
        models.retain(|model| args.models.is_empty() || args.models.contains(model));
        let mut asked = Vec::new();
        for model in models {
            asked.push(advice(LoopContext::of(&call), model, &args.question));
        }
        Ok(Replies {
            replies: futures::future::join_all(asked).await,
        })
    }
}

// An adviser knows only the question, which the conversation holds already.
notegraph_ops::declare_origin!(Origin::NONE => Replies);
