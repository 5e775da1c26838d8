//! Chat models behind one trait.
//!
//! Invariant: nothing here contacts a server that the person did not choose.
//! Invariant: a key goes only to the host that it was set up for, and is in no error or `Debug` output.
//! Invariant: a reply is returned only if the server said why it stopped, so no cut-off tool call is run.

mod catalog;
mod client;
mod config;
mod context_size;
mod error;
mod failure;
mod frames;
mod http;
mod keys;
mod message;
mod meter;
mod retry;
#[cfg(any(test, feature = "scripted"))]
pub mod scripted;
#[cfg(test)]
mod service_tests;
mod setup;
mod sink;
#[cfg(test)]
mod tests;
mod ticket;
mod wire;

use std::sync::Arc;

pub use catalog::{PROVIDERS, Protocol, Provider};
pub use client::HttpModel;
pub use config::{ChatChoice, ChatSettings, Endpoint, Thinking, ip_address};
pub use error::{Error, Result};
pub use failure::{Failure, FailureKind};
use futures::future::BoxFuture;
pub use http::client_builder;
pub use keys::{Key, KeySource, Keys};
pub use message::{
    ChatRequest, Delta, Image, Message, Replay, Reply, Stop, ToolCall, ToolResult, ToolSpec, Turn,
    Usage,
};
pub use meter::{Metered, Total, totals};
use notegraph_vault::Home;
pub use retry::{Attempt, retry};
pub use setup::{Setup, Trial};
pub use ticket::Ticket;
pub use tokio_util::sync::CancellationToken;
pub(crate) use wire::anthropic_usage;

/// A model that continues a conversation.
pub trait ChatModel: Send + Sync {
    /// `provider:model`, as the person would type it.
    fn id(&self) -> &str;

    /// How many tokens a request and its reply may hold together.
    fn context_tokens(&self) -> usize;

    /// Asks the server for the size of the model's context, where that is only a guess so far.
    fn learn_context_size(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// Asks for the next turn, reporting it piece by piece through `on_delta`.
    ///
    /// Passing faults are retried, each announced by a [`Delta::Retry`]. Dropping the future closes
    /// the connection, which is how a caller cancels.
    fn complete<'a>(
        &'a self,
        request: &'a ChatRequest,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Reply, Failure>>;
}

/// The model that the person chose, with its tokens counted; `None` if they chose none. Sends nothing.
pub fn connect(home: &Home, choice: &ChatChoice) -> Result<Option<Arc<dyn ChatModel>>> {
    let Some(endpoint) = Endpoint::chosen(home, choice)? else {
        return Ok(None);
    };
    Ok(Some(Arc::new(Metered::new(
        HttpModel::new(endpoint)?,
        home,
    ))))
}
