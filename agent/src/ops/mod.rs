//! Operations, each defined once. HTTP, MCP and the agent's tools are derived from [`operations`].
//!
//! Invariant: a tool cannot find or call an operation that is for the person alone.
//! Invariant: no argument of a tool names a provider's endpoint, a command or a path outside the vault.

mod agent;
mod answers;
mod app;
mod call;
mod conversations;
mod detached;
mod documents;
mod edits;
mod failure;
mod graph;
mod library;
mod models;
mod notes;
mod operation;
mod outside;
mod runs;
mod schema;
#[cfg(test)]
mod tests;
mod upkeep;

use std::sync::LazyLock;

pub use call::{Access, Call, Caller, Events, Role, RunSlot, Service};
pub use documents::Attachment;
pub use failure::Failure;
pub use operation::{Audience, Nothing, Operation, Risk};
pub use runs::ShownProposal;

/// The most that a front end accepts as one request.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;

/// Every operation, in the order in which they are listed.
pub fn operations() -> &'static [Operation] {
    static ALL: LazyLock<Vec<Operation>> = LazyLock::new(|| {
        let subjects = [
            notes::all,
            answers::all,
            graph::all,
            upkeep::all,
            conversations::all,
            models::all,
            documents::all,
            edits::all,
            runs::all,
            agent::all,
            library::all,
            outside::all,
            app::all,
            detached::all,
        ];
        subjects.into_iter().flat_map(|all| all()).collect()
    });
    &ALL
}

/// The operations that a model is offered when it acts for `caller`.
pub fn tools(caller: &Caller) -> impl Iterator<Item = &'static Operation> + use<> {
    let may_write = caller.access != Access::Read;
    operations()
        .iter()
        .filter(move |op| op.audience == Audience::Models && (may_write || op.risk == Risk::Read))
}

/// The operation called `name`.
pub fn operation(name: &str) -> Result<&'static Operation, Failure> {
    operations()
        .iter()
        .find(|op| op.name == name)
        .ok_or_else(|| {
            let open = operations()
                .iter()
                .filter(|op| op.audience != Audience::Person);
            Failure::unknown_operation(name, open)
        })
}

/// The tool called `name`, for a model that acts for `caller`.
pub fn tool(name: &str, caller: &Caller) -> Result<&'static Operation, Failure> {
    let found = operations()
        .iter()
        .find(|op| op.name == name && op.audience == Audience::Models);
    found.ok_or_else(|| Failure::unknown_operation(name, tools(caller)))
}
