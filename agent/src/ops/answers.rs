//! Evidence, answers, and saving one as a note.

use notegraph_query::TopicsRequest;
use notegraph_query::evidence::Source;
use schemars::JsonSchema;
use serde::Deserialize;

use super::conversations::saved;
use super::{Audience, Call, Events, Failure, Operation, Risk};
use crate::answer::{AnswerEvent, Answerer, AskRequest, blocking};
use crate::conversation::Conversation;
use crate::editing::{self, Edited, link_citations};
use crate::provider::{self, ChatChoice};

/// How much of a question names the note that its answer is saved in.
const NAME_CHARS: usize = 80;

#[derive(Deserialize, JsonSchema)]
struct Ask {
    #[serde(flatten)]
    request: AskRequest,
    /// The id of the conversation to go on with, or `new` to start one. Without it, nothing is saved.
    conversation: Option<String>,
    #[serde(flatten)]
    choice: ChatChoice,
}

#[derive(Deserialize, JsonSchema)]
struct Summarize {
    /// The topic's id or label.
    topic: String,
    #[serde(flatten)]
    choice: ChatChoice,
}

#[derive(Deserialize, JsonSchema)]
struct SaveAnswer {
    /// What was asked.
    question: String,
    /// The answer, as `ask` gave it.
    answer: String,
    /// The sources that came with it.
    sources: Vec<Source>,
    /// Where to save it; a name is made from the question if left out.
    path: Option<String>,
}

pub(super) fn all() -> Vec<Operation> {
    let save = "Save an answer as a note that links its sources.";
    let save =
        Operation::blocking("save_answer", Audience::Person, save, save_answer).risking(Risk::Add);
    vec![evidence(), ask(), summarize_topic(), save]
}

fn answerer(call: &Call, choice: &ChatChoice) -> Result<Answerer, Failure> {
    Ok(Answerer {
        engine: call.engine().clone(),
        model: provider::connect(call.engine().vault().home(), choice)?,
        cancel: call.cancel.clone(),
    })
}

fn evidence() -> Operation {
    let description = "Gather the passages that answer a question, across notes, in one call. Start here for any \
        question about the vault, \"what did I write last week\" and \"what are my notes about\" included. Cite \
        them by id, as [S1]. If not `found`, the vault may hold no answer.";
    Operation::blocking(
        "evidence",
        Audience::Models,
        description,
        |call, request| Ok(call.engine().evidence(&request)?),
    )
    .tool_omits(&["basis"])
}

/// It is the person's, because it spends their tokens, may name an endpoint, and says when a note is hidden.
fn ask() -> Operation {
    let description = "Answer a question from the vault, with checked citations: by the chosen model, or else by quoting.";
    Operation::streaming(
        "ask",
        Audience::Person,
        description,
        |call, ask: Ask, events: Events<AnswerEvent>| async move {
            let answerer = answerer(&call, &ask.choice)?;
            let mut conversation = match ask.conversation.as_deref() {
                None => Conversation::unsaved(),
                Some("new") => saved(&call).create(),
                Some(id) => saved(&call).open(id)?,
            };
            Ok(answerer
                .ask(&mut conversation, &ask.request, &mut |event| {
                    events.send(&event)
                })
                .await?)
        },
    )
}

fn summarize_topic() -> Operation {
    let description =
        "A cited overview of a topic by the chosen model, kept until the topic changes.";
    Operation::streaming(
        "summarize_topic",
        Audience::Person,
        description,
        |call, asked: Summarize, events: Events<AnswerEvent>| async move {
            let request = TopicsRequest {
                topic: Some(asked.topic),
                ..TopicsRequest::default()
            };
            let topic = blocking(call.engine(), move |engine| engine.topics(&request))
                .await?
                .topics
                .remove(0);
            Ok(answerer(&call, &asked.choice)?
                .summarize(&topic.id, &topic.notes, &mut |event| events.send(&event))
                .await?)
        },
    )
}

fn save_answer(
    call: &Call,
    SaveAnswer {
        question,
        answer,
        sources,
        path,
    }: SaveAnswer,
) -> Result<Edited, Failure> {
    if answer.trim().is_empty() {
        return Err(Failure::new(
            "nothing_to_do",
            "there is no answer to save",
            "ask something first",
        ));
    }
    let words = question.split(|c: char| !c.is_alphanumeric() && !"'’-,".contains(c));
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let name: String = name.chars().take(NAME_CHARS).collect();
    let path = path.unwrap_or_else(|| format!("Answers/{}", name.trim_end()));
    let vault = call.engine().vault();
    let text = link_citations(vault, &path, &answer, &sources);
    let text = format!("> {}\n\n{text}", question.trim().replace('\n', "\n> "));
    // A model wrote these words, so a remote embed or a script among them needs approval as ever.
    let mut call = call.clone();
    let run = editing::run_of(&call, &format!("Save the answer as {path}"))?;
    call.caller.role = super::Role::Tool;
    call.caller.access = run.access;
    call.part = Some(editing::Part {
        name: "a saved answer".into(),
        claims: None,
    });
    editing::write(&call, "", |draft| {
        Ok(draft.create(&path, &text).map(drop)?)
    })
}
