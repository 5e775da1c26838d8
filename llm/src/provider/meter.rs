//! The running total of tokens, across vaults and conversations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use futures::future::BoxFuture;
use jiff::Timestamp;
use notegraph_vault::Home;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChatModel, ChatRequest, Delta, Failure, Reply, Usage};
use crate::provider::Result;
use crate::stored::{FORMAT, append_line, open_log, read_if_present, whole_lines};

#[derive(Serialize, Deserialize)]
struct Line {
    format: u64,
    at: Timestamp,
    model: String,
    usage: Usage,
}

/// All that one model has been used for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    /// How many replies it gave.
    pub replies: u64,
    /// Their tokens.
    #[serde(flatten)]
    pub usage: Usage,
}

/// The totals of each model that has replied, by `provider:model`.
pub fn totals(home: &Home) -> Result<BTreeMap<String, Total>> {
    let mut totals = BTreeMap::<String, Total>::new();
    for line in whole_lines::<Line>(&read_if_present(&ledger(home))?.unwrap_or_default()) {
        let total = totals.entry(line.model).or_default();
        total.replies += 1;
        total.usage += line.usage;
    }
    Ok(totals)
}

fn ledger(home: &Home) -> PathBuf {
    home.data.join("tokens.jsonl")
}

/// A model whose replies are added to the [`totals`].
pub struct Metered<M> {
    model: M,
    ledger: PathBuf,
}

impl<M> Metered<M> {
    /// Counts what `model` spends in `home`.
    pub fn new(model: M, home: &Home) -> Self {
        Self {
            model,
            ledger: ledger(home),
        }
    }
}

impl<M: ChatModel> ChatModel for Metered<M> {
    fn id(&self) -> &str {
        self.model.id()
    }

    fn context_tokens(&self) -> usize {
        self.model.context_tokens()
    }

    fn learn_context_size(&self) -> BoxFuture<'_, ()> {
        self.model.learn_context_size()
    }

    fn complete<'a>(
        &'a self,
        request: &'a ChatRequest,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let reply = self.model.complete(request, on_delta).await?;
            let line = Line {
                format: FORMAT,
                at: Timestamp::now(),
                model: self.id().into(),
                usage: reply.usage,
            };
            // A reply that was paid for is worth more than its line in the totals.
            let _ = open_log(&self.ledger).map(|log| append_line(&log, &line));
            Ok(reply)
        })
    }
}
