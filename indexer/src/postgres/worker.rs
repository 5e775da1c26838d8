//! Embeds what vaults have queued in the database, on a machine that needs no copy of them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notegraph_embed::Embedder;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::address::Addresses;
use super::partition::Partition;
use super::schema;
use super::server::{LONG, Server, wait};
use crate::batches::{EmbedOptions, Pace, embed_jobs};
use crate::error::store::Kind;
use crate::error::{Error, Problem, Result};
use crate::vectors::Row;

/// Batches under way for each server. While the database stores one, the cores work on another.
const LANES: usize = 2;
/// How long to wait when there is no work, and after a failure.
const IDLE: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(2);

/// Something that a worker did or ran into.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant says what its fields mean")]
pub enum WorkerEvent {
    /// It stored the vectors of so many passages of a vault.
    Embedded {
        vault: String,
        passages: usize,
        tokens: usize,
    },
    /// It leaves a vault's passages alone, because they need this other model.
    Refused { vault: String, model: String },
    /// It will keep trying in spite of this.
    Problem(Problem),
    /// A problem has passed.
    Recovered,
}

/// What a worker did in all.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Worked {
    /// Passages that it embedded.
    pub embedded: usize,
    /// Their model tokens.
    pub tokens: usize,
    /// The other models that queued passages needed.
    pub refused: Vec<String>,
}

/// Works off the queues of every vault in the store that uses `embedder`'s model. It waits for more
/// and outlasts a server that goes down, or with `until_empty` returns in either case.
pub fn work(
    addresses: &Addresses,
    embedder: &dyn Embedder,
    until_empty: bool,
    listener: &(dyn Fn(WorkerEvent) + Sync),
) -> Result<Worked> {
    let (worked, refused, has_failed) = Default::default();
    let worker = Worker {
        embedder,
        until_empty,
        listener,
        worked,
        refused,
        has_failed,
    };
    let servers: Vec<_> = addresses
        .0
        .iter()
        .map(|(primary, _)| Server::new(primary.clone()))
        .collect();
    std::thread::scope(|scope| {
        let lanes = servers
            .iter()
            .flat_map(|server| (0..LANES).map(move |lane| (server, lane == 0)));
        let worker = &worker;
        let lanes: Vec<_> = lanes
            .map(|(server, tells)| scope.spawn(move || worker.lane(server, tells)))
            .collect();
        lanes.into_iter().try_for_each(|lane| {
            lane.join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })?;
    Ok(worker.worked.into_inner().expect("no panic while counting"))
}

struct Worker<'a> {
    embedder: &'a dyn Embedder,
    until_empty: bool,
    listener: &'a (dyn Fn(WorkerEvent) + Sync),
    worked: Mutex<Worked>,
    /// The collections that it has said it refuses.
    refused: Mutex<FxHashSet<i64>>,
    /// Tells the other lanes to stop.
    has_failed: AtomicBool,
}

impl Worker<'_> {
    /// One lane of each server `tells` of its problems.
    fn lane(&self, server: &Server, tells: bool) -> Result<()> {
        let (claimant, mut pace) = (fastrand::i64(..), Pace::new());
        let (mut is_prepared, mut problem) = (false, None);
        while !self.has_failed.load(Ordering::Relaxed) {
            let prepared = if is_prepared {
                Ok(())
            } else {
                wait(schema::prepare(server)).map_err(Error::from)
            };
            let outcome = prepared.and_then(|()| self.round(server, claimant, &mut pace));
            is_prepared = outcome.is_ok();
            let pause = match &outcome {
                Ok(true) => Duration::ZERO,
                Ok(false) if self.until_empty => break,
                Ok(false) => IDLE,
                Err(error) if !self.until_empty && error.may_pass() => RETRY,
                Err(_) => {
                    self.has_failed.store(true, Ordering::Relaxed);
                    return outcome.map(drop);
                }
            };
            let now = outcome.as_ref().err().map(Problem::from);
            if std::mem::replace(&mut problem, now.clone()) != now && tells {
                (self.listener)(now.map_or(WorkerEvent::Recovered, WorkerEvent::Problem));
            }
            std::thread::sleep(pause);
        }
        Ok(())
    }

    /// Embeds one batch for each vault, and returns whether there was any.
    fn round(&self, server: &Server, claimant: i64, pace: &mut Pace) -> Result<bool> {
        let sql = "SELECT id, vault, model, centre FROM notegraph.collections";
        let mut found_work = false;
        for collection in wait(server.run(LONG, async |client| client.query(sql, &[]).await))? {
            let partition = Partition {
                server,
                id: collection.get(0),
            };
            let (vault, model): (String, String) = (collection.get(1), collection.get(2));
            let done = if model == self.embedder.info().id {
                self.batch(
                    partition,
                    vault,
                    &collection.get::<_, Vec<f32>>(3),
                    claimant,
                    pace,
                )
            } else {
                self.refuse(partition, vault, model).map(|()| false)
            };
            found_work |= match done {
                // Its vault has dropped it meanwhile.
                Err(Error::Store(error)) if error.kind == Kind::Lost => false,
                done => done?,
            };
        }
        Ok(found_work)
    }

    fn batch(
        &self,
        partition: Partition,
        vault: String,
        centre: &[f32],
        claimant: i64,
        pace: &mut Pace,
    ) -> Result<bool> {
        let start = Instant::now();
        let jobs = wait(partition.claim(claimant, None, pace.batch))?;
        if jobs.is_empty() {
            return Ok(false);
        }
        let embedded = embed_jobs(self.embedder, &jobs)
            .inspect_err(|_| drop(wait(partition.give_back(jobs.iter().collect()))))?;
        let rows = Row::all(&embedded.vectors, centre);
        wait(partition.finish(jobs.iter().zip(&rows).collect()))?;
        pace.follow(
            jobs.len(),
            start.elapsed(),
            EmbedOptions::default().batch_seconds * LANES as f64,
        );
        let (passages, tokens) = (jobs.len(), embedded.tokens);
        let mut worked = self.worked.lock().expect("no panic while counting");
        worked.embedded += passages;
        worked.tokens += tokens;
        (self.listener)(WorkerEvent::Embedded {
            vault,
            passages,
            tokens,
        });
        Ok(true)
    }

    fn refuse(&self, partition: Partition, vault: String, model: String) -> Result<()> {
        let mut refused = self.refused.lock().expect("no panic while refusing");
        if refused.contains(&partition.id) || wait(partition.waiting())? == 0 {
            return Ok(());
        }
        refused.insert(partition.id);
        let models = &mut self.worked.lock().expect("no panic while counting").refused;
        if !models.contains(&model) {
            models.push(model.clone());
        }
        (self.listener)(WorkerEvent::Refused { vault, model });
        Ok(())
    }
}
