//! What an operation is given besides its arguments: the vault, and who is asking.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use notegraph_edit::history::Access;
use notegraph_indexer::Watcher;
use notegraph_query::Engine;
use serde::Serialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::Failure;

/// What all calls in a process share.
pub struct Service {
    /// The vault's engine.
    pub engine: Arc<Engine>,
    /// What keeps its index current, in a process that stays.
    pub watcher: Option<Watcher>,
}

impl Service {
    /// Serves the index as it stands: keeping it fresh is left to the caller.
    pub fn new(engine: Arc<Engine>) -> Arc<Self> {
        Arc::new(Self {
            engine,
            watcher: None,
        })
    }

    /// Serves an index that `watcher` keeps current.
    pub fn watching(engine: Arc<Engine>, watcher: Watcher) -> Arc<Self> {
        Arc::new(Self {
            engine,
            watcher: Some(watcher),
        })
    }

    /// Fails while the vault is away, when every note would otherwise just seem to be missing.
    pub(super) fn check_vault(&self) -> Result<(), Failure> {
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
            .filter(|problem| problem.code == "vault_emptied")
            .map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Whether the text of every note has been indexed, after waiting up to `patience` for that.
    pub(super) async fn has_caught_up(&self, patience: Duration) -> bool {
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

/// Who is asking.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The vault's owner.
    Person,
    /// A model, or a program with the tools' token.
    Tool,
}

/// The id of the run that a caller's reads and edits belong to. Clones share it, so a run that one
/// call starts is the run of the connection's later calls.
#[derive(Debug, Clone, Default)]
pub struct RunSlot {
    id: Arc<Mutex<Option<String>>>,
    /// Whether the caller named the run, and so is not to be given another.
    pub(crate) was_joined: bool,
}

impl RunSlot {
    /// A slot that joins the run `id`, or that has none yet.
    pub fn joining(id: Option<String>) -> Self {
        Self {
            was_joined: id.is_some(),
            id: Arc::new(Mutex::new(id)),
        }
    }

    /// The id, to read or to set.
    pub fn lock(&self) -> MutexGuard<'_, Option<String>> {
        self.id
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// The one on whose behalf an operation runs. A front end decides it; no argument can.
#[derive(Debug, Clone)]
pub struct Caller {
    /// The person or a tool.
    pub role: Role,
    /// How far it may change the vault.
    pub access: Access,
    /// Its run.
    pub run: RunSlot,
}

impl Caller {
    /// The person, who may do anything.
    pub fn person() -> Self {
        Self {
            role: Role::Person,
            access: Access::Full,
            run: RunSlot::default(),
        }
    }

    /// A tool with no run yet.
    pub fn tool(access: Access) -> Self {
        Self {
            role: Role::Tool,
            access,
            run: RunSlot::default(),
        }
    }
}

type Listener = Arc<dyn Fn(Value) + Send + Sync>;

/// One call of an operation.
#[derive(Clone)]
pub struct Call {
    /// What it runs on.
    pub service: Arc<Service>,
    /// Who made it.
    pub caller: Caller,
    /// Cancelled when the caller no longer waits for the result.
    pub cancel: CancellationToken,
    /// Which of the agent's contexts made it, if one did.
    pub(crate) part: Option<crate::editing::Part>,
    /// The files that the person attached to the agent's task.
    pub(crate) attachments: Vec<super::Attachment>,
    /// What the person has allowed it beyond the vault.
    pub(crate) leave: crate::outside::Leave,
    listener: Option<Listener>,
}

impl Call {
    /// A call whose events nobody hears.
    pub fn new(service: Arc<Service>, caller: Caller) -> Self {
        Self {
            service,
            caller,
            cancel: CancellationToken::new(),
            part: None,
            leave: Default::default(),
            attachments: Vec::new(),
            listener: None,
        }
    }

    /// Hands each event of a streaming operation to `listener`.
    pub fn heard_by(self, listener: impl Fn(Value) + Send + Sync + 'static) -> Self {
        Self {
            listener: Some(Arc::new(listener)),
            ..self
        }
    }

    /// The vault's engine.
    pub fn engine(&self) -> &Arc<Engine> {
        &self.service.engine
    }

    pub(super) fn events<E>(&self) -> Events<E> {
        Events {
            listener: self.listener.clone(),
            event: PhantomData,
        }
    }
}

/// Where a streaming operation sends what happens before its result.
pub struct Events<E> {
    listener: Option<Listener>,
    event: PhantomData<fn(E)>,
}

impl<E: Serialize> Events<E> {
    /// Whether anybody listens.
    pub fn is_heard(&self) -> bool {
        self.listener.is_some()
    }

    /// Passes an event on, if anybody listens.
    pub fn send(&self, event: &E) {
        if let Some(listener) = &self.listener
            && let Ok(event) = super::operation::to_json(event)
        {
            listener(event);
        }
    }
}
