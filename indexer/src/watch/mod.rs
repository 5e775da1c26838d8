//! Keeps an index current while notes are saved.
//!
//! One thread commits text and another makes vectors. Of all the watchers of a vault, in whatever
//! process, one holds the lease and does that; the others stand by to take over.
//!
//! Invariant: events are only hints of where to look. What changed is decided by a scan.

mod documents;
mod hints;
mod report;
mod system;
#[cfg(test)]
mod tests;
mod text;
mod vectors;

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use hints::Hint;
use report::Reporter;
pub use report::{WatchEvent, WatchMode, WatchState};

use crate::index::Index;

/// How to watch.
#[derive(Debug, Clone, Copy, Default)]
pub struct WatchOptions {
    /// Scans every few seconds, and does not ask the system for events.
    pub poll: bool,
}

/// Keeps an index current until it is dropped.
pub struct Watcher {
    hints: Sender<Hint>,
    reporter: Arc<Reporter>,
}

impl Watcher {
    /// Starts watching and returns at once. `listener` is called on the watcher's own threads.
    pub fn start(
        index: Arc<Index>,
        options: WatchOptions,
        listener: impl Fn(WatchEvent) + Send + Sync + 'static,
    ) -> Self {
        let (hints, inbox) = channel();
        let reporter = Arc::new(Reporter::new(listener));
        let watcher = Self {
            hints: hints.clone(),
            reporter: reporter.clone(),
        };
        watcher
            .reporter
            .spawn(move || text::keep(index, options, (hints, inbox), reporter));
        watcher
    }

    /// What it is doing.
    pub fn state(&self) -> WatchState {
        self.reporter.state()
    }

    /// Whether it has been through the text of what changed before it started.
    pub fn has_scanned(&self) -> bool {
        self.state().mode != WatchMode::Starting
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // Not waited for: it may be in a download, and an index survives being left at any point.
        let _ = self.hints.send(Hint::Stop);
    }
}
