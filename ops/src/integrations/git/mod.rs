//! Git, where the vault is the repository.
//!
//! Invariant: a tool is told no name, text or message that stems from a hidden note, in any revision.
//! Invariant: the repository's own settings and hooks run no program until the person trusts them.
//! Invariant: nothing here discards a change, forces a push or leaves a merge half-done.

mod change;
mod repo;
mod screen;
mod view;

pub use self::change::after_run;
use self::change::{GitChangeOp, GitTrustOp};
use self::view::GitOp;
use crate::Operation;

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<GitOp>(),
        Operation::of::<GitChangeOp>(),
        Operation::of::<GitTrustOp>(),
    ]
}
