//! The thread that makes vectors: a note that was just saved at once, and the backlog when cores are free.
//!
//! Only arithmetic runs at low priority. Locks are taken on this thread, so nothing ever waits for
//! a thread that the system has set aside.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::system::{backlog_threads, lower_thread_priority};
use super::{Reporter, WatchEvent};
use crate::batches::embed_jobs;
use crate::error::Result;
use crate::index::Index;
use crate::locks::Lease;
use crate::store::slots::Job;

/// A change to more paths than this is no person's save, and joins the backlog.
const MAX_SAVED_PATHS: usize = 16;
/// How many passages of a save are embedded at once. The rest lead the backlog.
const MAX_SAVED_PASSAGES: usize = 64;
/// Passages in a batch of the backlog, for each thread.
const BATCH: usize = 16;
/// How long a model or store that failed is left alone at first, and at most.
const RETRY: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(30));

enum Message {
    /// A commit of these paths is under way. A batch chosen now could take them into the slow lane.
    Hold(Vec<String>),
    /// Its passages are in the queue.
    Queued,
    /// It is over.
    Committed,
    Finished(
        Arc<dyn Embedder>,
        std::thread::Result<notegraph_embed::Result<Embedded>>,
    ),
    Stop,
}

/// Embeds whatever is queued, until it is dropped.
pub(super) struct Embedding(Sender<Message>);

impl Embedding {
    pub fn start(index: Arc<Index>, reporter: &Arc<Reporter>) -> Self {
        let (sender, inbox) = channel();
        let pool = ThreadPoolBuilder::new()
            .num_threads(backlog_threads())
            .start_handler(|_| lower_thread_priority());
        let queued = sender.clone();
        *index
            .stores()
            .on_queued
            .lock()
            .expect("no panic while telling") =
            Some(Box::new(move || drop(queued.send(Message::Queued))));
        let mut worker = Worker {
            index,
            reporter: reporter.clone(),
            pool: pool.build().expect("threads can be started"),
            sender: sender.clone(),
            lease: None,
            batch: Vec::new(),
            held: None,
            model: None,
            retry: None,
            told: 0,
        };
        reporter.spawn(move || {
            inbox
                .iter()
                .take_while(|message| !matches!(message, Message::Stop))
                .for_each(|next| worker.take(next));
            Ok(())
        });
        Self(sender)
    }

    /// Runs `commit`, and embeds the notes at `paths` before anything else.
    pub fn around(&self, paths: Vec<String>, commit: impl FnOnce()) {
        // These fail only if the thread has ended, which it has reported.
        let _ = self.0.send(Message::Hold(paths));
        commit();
        let _ = self.0.send(Message::Committed);
    }
}

impl Drop for Embedding {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

struct Worker {
    index: Arc<Index>,
    reporter: Arc<Reporter>,
    pool: ThreadPool,
    sender: Sender<Message>,
    /// The right to embed, held while there is work.
    lease: Option<Lease>,
    /// What the pool is working on.
    batch: Vec<Job>,
    /// The paths of the commit that is under way.
    held: Option<Vec<String>>,
    /// The name of the model that was last made ready.
    model: Option<String>,
    /// When the model last failed, and how long it is left alone.
    retry: Option<(Instant, Duration)>,
    /// How many passages it last said were pending.
    told: usize,
}

impl Worker {
    fn take(&mut self, message: Message) {
        let outcome = match message {
            Message::Stop => return,
            Message::Hold(paths) => return self.held = Some(paths),
            Message::Queued | Message::Committed => {
                let paths = if matches!(message, Message::Queued) {
                    self.held.clone()
                } else {
                    self.held.take()
                };
                if self
                    .retry
                    .is_some_and(|(failed, pause)| failed.elapsed() < pause)
                {
                    return;
                }
                self.embed_saved(&paths.unwrap_or_default())
            }
            Message::Finished(embedder, embedded) => {
                let (jobs, embedded) = (
                    std::mem::take(&mut self.batch),
                    embedded.unwrap_or_else(|p| resume_unwind(p)),
                );
                self.store(embedder.as_ref(), &jobs, embedded)
            }
        };
        let failure = outcome.and_then(|()| self.start_batch()).err();
        if failure.is_some() {
            let pause = self
                .retry
                .map_or(RETRY.0, |(_, pause)| (pause * 2).min(RETRY.1));
            self.retry = Some((Instant::now(), pause));
        }
        if self.batch.is_empty() && (failure.is_some() || self.held.is_none()) {
            self.lease = None;
        }
        // A batch that has only been started proves nothing yet.
        if failure.is_some() || self.batch.is_empty() {
            self.retry = self.retry.filter(|_| failure.is_some());
            self.reporter
                .set_problem(|state| &mut state.vector_problem, failure.as_ref());
        }
    }

    fn embed_saved(&mut self, paths: &[String]) -> Result<()> {
        if paths.is_empty() || paths.len() > MAX_SAVED_PATHS {
            return Ok(());
        }
        let Some(embedder) = self.embedder()? else {
            return Ok(());
        };
        let catalog = self.index.catalog()?;
        let notes = paths.iter().filter_map(|path| catalog.note_at(path));
        let mut wanted: Vec<u32> = notes.flat_map(|note| note.slots()).collect();
        drop(catalog);
        wanted.retain(|slot| self.batch.iter().all(|job| job.slot != *slot));
        let jobs = self
            .index
            .writer()
            .claim(Some(&wanted), MAX_SAVED_PASSAGES)?;
        if jobs.is_empty() {
            return Ok(());
        }
        self.store(
            embedder.as_ref(),
            &jobs,
            embed_jobs(embedder.as_ref(), &jobs),
        )
    }

    fn start_batch(&mut self) -> Result<()> {
        if self.held.is_some() || !self.batch.is_empty() {
            return Ok(());
        }
        let Some(embedder) = self.embedder()? else {
            return Ok(());
        };
        self.batch = self
            .index
            .writer()
            .claim(None, BATCH * self.pool.current_num_threads())?;
        if self.batch.is_empty() {
            // Workers elsewhere may have done some.
            return self.tell(0);
        }
        let (jobs, sender) = (self.batch.clone(), self.sender.clone());
        self.pool.spawn(move || {
            let embedded = catch_unwind(AssertUnwindSafe(|| embed_jobs(embedder.as_ref(), &jobs)));
            let _ = sender.send(Message::Finished(embedder, embedded));
        });
        Ok(())
    }

    /// The model, if there is work for it that no other process is doing.
    fn embedder(&mut self) -> Result<Option<Arc<dyn Embedder>>> {
        if self.lease.is_none() {
            let model = Some(self.index.models().spec()?);
            if (model == self.model && self.index.pending()? == 0)
                || self.index.catalog()?.is_empty()
            {
                // A store may still have to remove some.
                return self.index.writer().catch_up_vectors().map(|()| None);
            }
            self.lease = self.index.writer().try_embed_lease()?;
            self.model = model.filter(|_| self.lease.is_some());
        }
        let embedder = self
            .lease
            .as_ref()
            .map(|_| self.index.writer().adopted_embedder(true))
            .transpose();
        embedder.inspect_err(|_| self.model = None)
    }

    fn store(
        &mut self,
        embedder: &dyn Embedder,
        jobs: &[Job],
        embedded: notegraph_embed::Result<Embedded>,
    ) -> Result<()> {
        self.index
            .writer()
            .store_vectors(embedder, jobs, embedded)?;
        self.retry = None;
        self.reporter
            .set_problem(|state| &mut state.vector_problem, None);
        self.tell(jobs.len())
    }

    fn tell(&mut self, embedded: usize) -> Result<()> {
        let pending = self.index.pending()?;
        if std::mem::replace(&mut self.told, pending) != pending || embedded > 0 {
            self.reporter
                .tell(WatchEvent::Embedded { embedded, pending });
        }
        Ok(())
    }
}
