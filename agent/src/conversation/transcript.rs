//! A conversation as the person reads it: questions and answers, without the steps between.

use std::fmt::Write;

use jiff::Timestamp;
use notegraph_query::evidence::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Conversation, Entry};
use crate::check::{Problem, cited_ids};
use crate::provider::Usage;

/// How much of its first question names a conversation that was given no name.
const NAME_CHARS: usize = 60;

/// A conversation in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// What to resume it by.
    pub id: String,
    /// The name that it was given, or the start of its first question.
    pub name: String,
    /// When it began.
    #[schemars(with = "String")]
    pub created: Timestamp,
    /// When it was last added to.
    #[schemars(with = "String")]
    pub updated: Timestamp,
    /// How many questions it holds.
    pub questions: usize,
    /// The tokens that it has cost.
    pub usage: Usage,
}

/// A question and its answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    /// As the person typed it.
    pub question: String,
    /// Empty if it failed or was stopped.
    pub answer: String,
    /// The model that answered; none for a quoted answer.
    pub model: Option<String>,
    /// The passages that the answer cites.
    pub sources: Vec<Source>,
    /// What the check found.
    pub problems: Vec<Problem>,
}

/// A whole conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Transcript {
    /// Its id, name and totals.
    #[serde(flatten)]
    pub summary: Summary,
    /// Oldest first.
    pub exchanges: Vec<Exchange>,
}

impl Conversation {
    /// The questions and answers so far. This is for the person: it is not filtered by the gate.
    pub fn transcript(&self) -> Transcript {
        let mut exchanges: Vec<Exchange> = Vec::new();
        for entry in self.entries() {
            match (entry, exchanges.last_mut()) {
                (Entry::Question(question), _) => {
                    exchanges.push(Exchange {
                        question: question.text.clone(),
                        ..Exchange::default()
                    });
                }
                (Entry::Reply { model, .. }, Some(exchange)) => {
                    exchange.model = Some(model.clone())
                }
                (Entry::Answer { text, problems }, Some(exchange)) => {
                    exchange.sources = cited_ids(text)
                        .iter()
                        .filter_map(|id| self.source(id))
                        .cloned()
                        .collect();
                    (exchange.answer, exchange.problems) = (text.clone(), problems.clone());
                }
                _ => {}
            }
        }
        let opening = exchanges.first().map_or("", |exchange| &exchange.question);
        let opening = opening.split_whitespace().collect::<Vec<_>>().join(" ");
        let summary = Summary {
            id: self.id.clone(),
            name: self
                .name
                .clone()
                .unwrap_or_else(|| opening.chars().take(NAME_CHARS).collect()),
            created: self.created,
            updated: self
                .entries
                .last()
                .map_or(self.created, |stamped| stamped.at),
            questions: exchanges.len(),
            usage: self.usage(),
        };
        Transcript { summary, exchanges }
    }
}

impl Transcript {
    /// As a Markdown note, whose sources are links.
    pub fn to_markdown(&self) -> String {
        let mut note = format!("# {}\n", self.summary.name);
        for exchange in &self.exchanges {
            let answer = if exchange.answer.is_empty() {
                "(No answer.)"
            } else {
                &exchange.answer
            };
            let _ = write!(
                note,
                "\n> {}\n\n{answer}\n",
                exchange.question.replace('\n', "\n> ")
            );
            if !exchange.sources.is_empty() {
                note.push('\n');
            }
            for source in &exchange.sources {
                let _ = writeln!(
                    note,
                    "- [{}] {}, line {}",
                    source.id,
                    source.link(),
                    source.line
                );
            }
        }
        note
    }
}
