//! Chat providers and coding agents, behind the trait [`ChatModel`](provider::ChatModel).
//!
//! Invariant: no text leaves the machine until the person has chosen a provider.
//! Invariant: nothing here reads a note or a terminal.

pub mod child;
pub mod engines;
pub mod json;
pub mod provider;
pub mod stored;

/// The most bytes that a front end, or the relay of an engine, accepts as one request.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
