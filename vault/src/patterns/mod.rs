//! Patterns that name files: those that hide notes, and those that rank them lower.

mod globs;
mod list;
mod readings;

pub(crate) use globs::Globs;
pub(crate) use list::{items, pattern, pattern_list};
