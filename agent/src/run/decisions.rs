//! Wakes a run when a proposal may have been decided. The person may decide in another process.

use std::sync::Arc;
use std::time::Duration;

use notegraph_vault::Vault;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// How often the history is looked at anyway. Some disks send no events, and watches can run out.
const FALLBACK_INTERVAL: Duration = Duration::from_secs(1);

/// A watch on the folder that holds the vault's history.
pub(super) struct Decisions {
    changed: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl Decisions {
    pub fn watch(vault: &Vault) -> Self {
        let changed = Arc::new(Notify::new());
        Self {
            _watcher: start(vault, changed.clone()).ok(),
            changed,
        }
    }

    /// Returns once something may have been written since the last call.
    pub async fn changed(&self) {
        let _ = tokio::time::timeout(FALLBACK_INTERVAL, self.changed.notified()).await;
    }
}

fn start(vault: &Vault, changed: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // The run's own reading of the history must not wake it.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            changed.notify_one();
        }
    })?;
    watcher.watch(vault.data_dir(), RecursiveMode::Recursive)?;
    Ok(watcher)
}

#[tokio::test]
async fn a_run_wakes_on_a_disk_that_sends_no_events() {
    let decisions = Decisions {
        changed: Arc::default(),
        _watcher: None,
    };
    let woken = tokio::time::timeout(FALLBACK_INTERVAL * 30, decisions.changed());
    assert!(woken.await.is_ok());
}
