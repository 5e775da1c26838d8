//! Connections to one server, with a limit on every wait.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};

use super::address::{Address, Protection};
use super::tls;
use crate::error::store::{Kind, Result, StoreError};

/// How long to wait for a connection, for a search, for other statements, and for an index to be built.
const CONNECTING: Duration = Duration::from_secs(3);
pub(super) const BRIEF: Duration = Duration::from_secs(5);
pub(super) const LONG: Duration = Duration::from_secs(120);
pub(super) const BUILDING: Duration = Duration::from_secs(7 * 24 * 3600);
/// The most connections from one process.
const MAX_CONNECTIONS: usize = 8;
/// A server that kept a caller waiting in vain is left alone for three times as long, and at most this.
const MAX_REST: Duration = Duration::from_secs(15);

/// Every statement of ours has an index to go by, which fresh tables' statistics would talk the planner out of.
/// Iterative scans let a filter apply before the limit.
const SESSION: &str = "SET enable_seqscan = off; SET jit = off; SET hnsw.ef_search = 400; \
    SET hnsw.iterative_scan = relaxed_order; SET hnsw.max_scan_tuples = 50000; SET hnsw.scan_mem_multiplier = 8";

/// Moves the connections' bytes. The engine itself stays synchronous.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build();
    runtime.expect("threads can be started")
});

/// Waits for `work` on this thread, which may be one of another runtime.
pub(super) fn wait<T>(work: impl Future<Output = T>) -> T {
    let _context = RUNTIME.enter();
    futures::executor::block_on(tokio::task::unconstrained(work))
}

pub(super) struct Server {
    pub name: String,
    address: Address,
    idle: Mutex<Vec<Client>>,
    turns: Semaphore,
    /// Until when callers get this failure at once.
    resting: Mutex<Option<(Instant, StoreError)>>,
}

impl Server {
    pub fn new(address: Address) -> Self {
        let (idle, resting) = Default::default();
        Self {
            name: address.name(),
            address,
            idle,
            turns: Semaphore::new(MAX_CONNECTIONS),
            resting,
        }
    }

    /// Runs `work` on a connection of its own. One that fails or outlasts `patience` is closed, which
    /// rolls back what it began.
    pub async fn run<T>(
        &self,
        patience: Duration,
        work: impl AsyncFnOnce(&Client) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let _turn = self.turns.acquire().await;
        let resting = self.resting.lock().expect("no panic while resting").clone();
        if let Some((_, error)) = resting.filter(|(until, _)| Instant::now() < *until) {
            return Err(error);
        }
        let idle = || self.idle.lock().expect("no panic while pooling");
        let open = std::iter::from_fn(|| idle().pop()).find(|client| !client.is_closed());
        let client = match open {
            Some(client) => client,
            None => self.connect().await?,
        };
        let result = self.within(patience, work(&client)).await?;
        idle().push(client);
        Ok(result)
    }

    pub fn error(&self, kind: Kind, reason: impl std::fmt::Display) -> StoreError {
        StoreError::at(&self.name, kind, reason)
    }

    async fn connect(&self) -> Result<Client> {
        let Address {
            host,
            port,
            database,
            user,
            password,
            ..
        } = &self.address;
        let mut config = Config::new();
        config
            .host(host)
            .port(*port)
            .dbname(database)
            .application_name("notegraph");
        config
            .keepalives_idle(Duration::from_secs(30))
            .ssl_mode(match self.address.protection() {
                Protection::Disable => SslMode::Disable,
                Protection::Prefer => SslMode::Prefer,
                _ => SslMode::Require,
            });
        if !user.is_empty() {
            config.user(user);
        }
        if let Some(password) = password {
            config.password(password);
        }
        let tls = tls::connector(&self.address).map_err(|error| self.error(Kind::Tls, error))?;
        let open = async {
            let (client, connection) = config.connect(tls).await?;
            tokio::spawn(connection);
            client.batch_execute(SESSION).await.map(|()| client)
        };
        self.within(CONNECTING, open).await
    }

    async fn within<T>(
        &self,
        patience: Duration,
        work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        let Ok(done) = tokio::time::timeout(patience, work).await else {
            let error = self.error(
                Kind::Unreachable,
                format!("no answer in {} s", patience.as_secs()),
            );
            let until = Instant::now() + MAX_REST.min(patience * 3);
            *self.resting.lock().expect("no panic while resting") = Some((until, error.clone()));
            return Err(error);
        };
        done.map_err(|error| StoreError::of(&self.name, &error))
    }
}
