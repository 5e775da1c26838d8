//! What must hold for any input to a parser. Each `check` panics if it does not.
//!
//! The ordinary tests include this file and run it on the seeds, so it uses no crate that they lack.

pub mod dates;
pub mod edits;
pub mod formulas;
pub mod links;
pub mod notes;
pub mod queries;
mod scratch;
mod studio;
