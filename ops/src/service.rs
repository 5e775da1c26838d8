//! What all calls in a process share.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notegraph_answer::{Code, Result};
use notegraph_indexer::Watcher;
use notegraph_query::Engine;

/// What all calls in a process share.
pub struct Service {
    /// The vault's engine.
    pub engine: Arc<Engine>,
    /// What keeps its index current, in a process that stays.
    pub watcher: Option<Watcher>,
    agent_runs: Mutex<HashSet<String>>,
}

impl Service {
    /// Serves the index as it stands: keeping it fresh is left to the caller.
    pub fn new(engine: Arc<Engine>) -> Arc<Self> {
        Arc::new(Self {
            engine,
            watcher: None,
            agent_runs: Mutex::default(),
        })
    }

    /// Serves an index that `watcher` keeps current.
    pub fn watching(engine: Arc<Engine>, watcher: Watcher) -> Arc<Self> {
        Arc::new(Self {
            engine,
            watcher: Some(watcher),
            agent_runs: Mutex::default(),
        })
    }

    /// The ids of the runs that the agent is working on.
    pub fn agent_runs(&self) -> MutexGuard<'_, HashSet<String>> {
        self.agent_runs
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails while the vault is away, when every note would otherwise just seem to be missing.
    pub(crate) fn check_vault(&self) -> Result<()> {
        let root = self.engine.vault().root();
        if !root.is_dir() {
            return Err(notegraph_vault::Error::VaultMissing(root.to_owned()).into());
        }
        // An unplugged drive can leave an empty folder behind, which only a scan tells.
        let problem = self
            .watcher
            .as_ref()
            .and_then(|watcher| watcher.state().text_problem);
        problem
            .filter(|problem| Code::named(problem.code) == Code::VaultEmptied)
            .map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Whether the text of every note has been indexed, after waiting up to `patience` for that.
    pub(crate) async fn has_caught_up(&self, patience: Duration) -> bool {
        let Some(watcher) = &self.watcher else {
            return true;
        };
        let scanned = async {
            while !watcher.has_scanned() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(patience, scanned).await.is_ok()
    }
}
