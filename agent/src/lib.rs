//! Operations, cited answers and the editing agent of notegraph.
//!
//! Invariant: nothing here reads or writes a terminal. Front ends get events, and may cancel.
//! Invariant: no text leaves the machine until the person has chosen a provider.

pub mod answer;
pub mod check;
mod child;
pub mod conversation;
mod editing;
pub mod engines;
mod error;
mod json;
pub mod library;
pub mod manual;
pub mod ops;
mod outside;
pub mod provider;
pub mod run;
mod stored;

pub use error::{Error, Result};
