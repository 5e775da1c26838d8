//! Queries notes by their properties, as a database would, and runs Obsidian's Bases.
//!
//! Invariant: conditions are tested on every indexed note, and only rows that pass the gate are returned.
//! Invariant: a formula can neither write nor run past the limit on time.

mod condition;
mod deadline;
mod error;
mod files;
mod find;
mod formula;
mod plan;
mod request;
mod table;
mod tasks;
mod typed;
mod value;

pub use condition::{AMBIGUOUS_DATE_HINT, Condition};
pub use error::{Error, Result};
pub use files::{Files, Row, is_under};
pub use find::{Scope, find};
pub use request::{Filters, FindRequest, TaskState};
pub use table::{FindResults, FoundRow, Group};
pub use tasks::Tasks;
