//! The thread that reads documents, so that none holds up a note's save.

use std::sync::Arc;

use super::Reporter;
use crate::index::Index;

/// Reads whatever documents wait, until it is dropped.
#[derive(Default)]
pub(super) struct Reading(Arc<()>);

impl Reading {
    /// Starts the thread, unless it is running or has nothing to do.
    pub fn resume(&self, index: &Arc<Index>, reporter: &Arc<Reporter>) {
        // The thread holds the one weak reference, by which it also learns that the watcher has gone.
        if Arc::weak_count(&self.0) > 0
            || !index.pending_documents().is_ok_and(|pending| pending > 0)
        {
            return;
        }
        let (watcher, index, told) = (Arc::downgrade(&self.0), index.clone(), reporter.clone());
        reporter.spawn(move || {
            if let Err(error) = index.writer().extract(|_, _| watcher.strong_count() > 0) {
                told.set_problem(|state| &mut state.text_problem, Some(&error));
            }
            Ok(())
        });
    }
}
