//! Works off the queue of passages that have no vector yet.

use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder};

use super::Writer;
use crate::batches::{EmbedOptions, Pace, embed_jobs};
use crate::error::Result;
use crate::locks::Lease;
use crate::store::slots::{self, Job};
use crate::vectors::Row;

/// Counting the queue reads all of it, so one longer than this is counted only now and then.
const LONG_QUEUE: usize = 1000;
const RECOUNT_AFTER: Duration = Duration::from_secs(5);

/// How far a call of [`Writer::embed`] has come.
#[derive(Debug, Clone, Copy, Default)]
pub struct EmbedProgress {
    /// Passages that it embedded.
    pub embedded: usize,
    /// Their model tokens.
    pub tokens: usize,
    /// Passages still waiting.
    pub pending: usize,
}

impl Writer<'_> {
    /// Embeds queued passages on the current rayon pool, newest notes first, until none is left for
    /// this machine, the deadline passes or `report`, called after each batch, returns false. It returns
    /// at once if another thread or process here is embedding. What was finished before an error is kept.
    pub fn embed(
        &self,
        mut options: EmbedOptions,
        mut report: impl FnMut(EmbedProgress) -> bool,
    ) -> Result<EmbedProgress> {
        let mut progress = EmbedProgress {
            pending: self.stores.store.read(slots::pending)?,
            ..EmbedProgress::default()
        };
        let Some(_lease) = self.try_embed_lease()? else {
            return Ok(progress);
        };
        let mut pace = Pace::new();
        let mut counted = Instant::now();
        while !self.stores.catalog()?.is_empty() {
            let asked = Instant::now();
            let embedder = self.adopted_embedder(options.download)?;
            options.deadline = options.deadline.map(|deadline| deadline + asked.elapsed());
            if options
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
            {
                break;
            }
            let jobs = self.claim(None, pace.batch)?;
            if jobs.is_empty() {
                break;
            }
            let start = Instant::now();
            let embedded = embed_jobs(embedder.as_ref(), &jobs);
            progress.tokens += self.store_vectors(embedder.as_ref(), &jobs, embedded)?;
            progress.embedded += jobs.len();
            progress.pending = progress.pending.saturating_sub(jobs.len());
            if progress.pending < LONG_QUEUE || counted.elapsed() >= RECOUNT_AFTER {
                progress.pending = self.stores.store.read(slots::pending)?;
                counted = Instant::now();
            }
            if !report(progress) {
                break;
            }
            let left = options.deadline.map_or(f64::MAX, |deadline| {
                (deadline - Instant::now()).as_secs_f64()
            });
            pace.follow(jobs.len(), start.elapsed(), options.batch_seconds.min(left));
        }
        self.catch_up_vectors()?;
        progress.pending = self.stores.store.read(slots::pending)?;
        Ok(progress)
    }

    /// Becomes the one that embeds, unless another thread or process is.
    pub(crate) fn try_embed_lease(&self) -> Result<Option<Lease>> {
        Lease::try_take(&self.stores.dir.join("embed.lock"))
    }

    /// Has the store take in what commits have queued and freed.
    pub(crate) fn catch_up_vectors(&self) -> Result<()> {
        let Some(model) = self.stores.catalog()?.model.clone() else {
            return Ok(());
        };
        self.stores.vectors.of(&model)?.catch_up()
    }

    /// Up to `most` texts of the backlog, or of those `among` some slots.
    pub(crate) fn claim(&self, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>> {
        let Some(model) = self.stores.catalog()?.model.clone() else {
            return Ok(Vec::new());
        };
        let store = self.stores.vectors.of(&model)?;
        store.catch_up()?;
        if among.is_none() && !self.stores.vectors.embeds_backlog(&model)? {
            return Ok(Vec::new());
        }
        let mut jobs = store.claim(among, most)?;
        // With the short texts last, the cores finish together.
        jobs.sort_by_key(|job| std::cmp::Reverse(job.text.len()));
        Ok(jobs)
    }

    /// Stores what `embedder` made of `jobs`, as far as it is still wanted, and returns its tokens.
    pub(crate) fn store_vectors(
        &self,
        embedder: &dyn Embedder,
        jobs: &[Job],
        embedded: notegraph_embed::Result<Embedded>,
    ) -> Result<usize> {
        let model = self
            .stores
            .catalog()?
            .model
            .clone()
            .filter(|model| model.id == embedder.info().id);
        let Some(model) = model else {
            return Ok(embedded?.tokens);
        };
        let store = self.stores.vectors.of(&model)?;
        let embedded = embedded.inspect_err(|_| store.give_back(jobs))?;
        store.finish(jobs, Row::all(&embedded.vectors, &model.centre))?;
        Ok(embedded.tokens)
    }
}
