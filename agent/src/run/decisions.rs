//! Wakes a run when a proposal may have been decided. The person may decide in another process.

use std::sync::Arc;
use std::time::Duration;

use notegraph_answer::Result;
use notegraph_vault::Vault;
use notify::{Config, Event, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// How often the history is looked at when the system has no file watches left.
const FALLBACK_INTERVAL: Duration = Duration::from_millis(500);

/// A watch on the folder that holds the vault's history.
pub(super) struct Decisions {
    changed: Arc<Notify>,
    _watcher: Box<dyn Watcher + Send + Sync>,
}

impl Decisions {
    pub fn watch(vault: &Vault) -> Result<Self> {
        let changed = Arc::new(Notify::new());
        let watcher = start::<RecommendedWatcher>(vault, &changed)
            .or_else(|_| start::<PollWatcher>(vault, &changed))
            .map_err(std::io::Error::other)?;
        Ok(Self {
            changed,
            _watcher: watcher,
        })
    }

    /// Returns once something has been written since the last call.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}

fn start<W: Watcher + Send + Sync + 'static>(
    vault: &Vault,
    changed: &Arc<Notify>,
) -> notify::Result<Box<dyn Watcher + Send + Sync>> {
    let changed = changed.clone();
    let on_event = move |event: notify::Result<Event>| {
        // The run's own reading of the history must not wake it.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            changed.notify_one();
        }
    };
    let mut watcher = W::new(
        on_event,
        Config::default().with_poll_interval(FALLBACK_INTERVAL),
    )?;
    watcher.watch(vault.data_dir(), RecursiveMode::Recursive)?;
    Ok(Box::new(watcher))
}
