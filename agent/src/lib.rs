//! The agent of notegraph: its loop, its tools, approval, plans and skills.
//!
//! Invariant: nothing here reads or writes a terminal. Front ends get events, and may cancel.
//! Invariant: what may be changed is decided by the run's access and the gate, never by any text.

pub mod library;
pub mod ops;
pub mod run;
#[cfg(test)]
mod tests;

pub use notegraph_answer::{Failure, Result, answer, check, conversation};
pub use notegraph_llm::{engines, provider};
pub use notegraph_ops::manual;
