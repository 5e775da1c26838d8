//! Tending a vault: tags, merging and splitting, edits of many notes, daily notes, links and the review.
//!
//! Invariant: an edit of many notes is never made unseen. The person gets a preview to confirm, unless
//! they have said yes beforehand, and a tool's edit waits for approval.

pub mod daily;
pub mod links;
pub mod many;
pub mod restructuring;
pub mod review;
pub mod tags;
mod template;
mod writing;

pub use writing::WriteOptions;

use crate::Operation;

pub(crate) fn all() -> Vec<Operation> {
    let subjects = [
        tags::all,
        restructuring::all,
        many::all,
        daily::all,
        links::all,
        review::all,
    ];
    subjects.into_iter().flat_map(|all| all()).collect()
}
