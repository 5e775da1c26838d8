//! Works off the queue of passages that have no vector yet.

use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder};

use crate::error::Result;
use crate::index::Index;
use crate::locks::Lease;
use crate::store::slots::Job;
use crate::vectors::Row;

/// Seconds that a batch may grow to. Longer ones waste less at their ends, where cores finish
/// unevenly, but a kill loses more.
const LONG_BATCH_SECONDS: f64 = 1.5;

/// How long and in what steps to embed.
#[derive(Debug, Clone, Copy)]
pub struct EmbedOptions {
    /// Whether a model that is not on this machine is downloaded.
    pub download: bool,
    /// No batch starts after this. The time that the model takes to download and load is added to it.
    pub deadline: Option<Instant>,
    /// About how long a batch takes, and so how long a note saved meanwhile waits for its turn.
    pub batch_seconds: f64,
}

impl Default for EmbedOptions {
    fn default() -> Self {
        Self {
            download: true,
            deadline: None,
            batch_seconds: LONG_BATCH_SECONDS,
        }
    }
}

/// How far a call of [`Index::embed`] has come.
#[derive(Debug, Clone, Copy, Default)]
pub struct EmbedProgress {
    /// Passages that it embedded.
    pub embedded: usize,
    /// Their model tokens.
    pub tokens: usize,
    /// Passages still waiting.
    pub pending: usize,
}

/// Sizes each batch by how fast the last one went.
pub(crate) struct Pace {
    pub batch: usize,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            batch: rayon::current_num_threads() * 2,
        }
    }

    /// Aims at `seconds` for the next batch, after one of `passages` that took `time`.
    pub fn follow(&mut self, passages: usize, time: Duration, seconds: f64) {
        let (threads, per_second) = (
            rayon::current_num_threads(),
            passages as f64 / time.as_secs_f64(),
        );
        self.batch = ((per_second * seconds) as usize)
            .clamp(threads, (self.batch * 4).min(4096).max(threads));
    }
}

/// The vectors of `jobs`, in their order.
pub(crate) fn embed_jobs(
    embedder: &dyn Embedder,
    jobs: &[Job],
) -> notegraph_embed::Result<Embedded> {
    embedder.embed_passages(&jobs.iter().map(|job| job.text.as_str()).collect::<Vec<_>>())
}

impl Index {
    /// Embeds queued passages on the current rayon pool, newest notes first, until none is left for
    /// this machine, the deadline passes or `report`, called after each batch, returns false. It returns
    /// at once if another thread or process here is embedding. What was finished before an error is kept.
    pub fn embed(
        &self,
        mut options: EmbedOptions,
        mut report: impl FnMut(EmbedProgress) -> bool,
    ) -> Result<EmbedProgress> {
        let mut progress = EmbedProgress {
            pending: self.pending()?,
            ..EmbedProgress::default()
        };
        let Some(_lease) = self.try_embed_lease()? else {
            return Ok(progress);
        };
        let (mut pace, mut counted) = (Pace::new(), Instant::now());
        while !self.snapshot()?.is_empty() {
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
            // Counting reads the whole queue, which is too much for each short batch of a long one.
            if progress.pending < 1000 || counted.elapsed().as_secs() >= 5 {
                (progress.pending, counted) = (self.pending()?, Instant::now());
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
        progress.pending = self.pending()?;
        Ok(progress)
    }

    /// Becomes the one that embeds, unless another thread or process is.
    pub(crate) fn try_embed_lease(&self) -> Result<Option<Lease>> {
        Lease::try_take(&self.dir().join("embed.lock"))
    }

    /// Has the store take in what commits have queued and freed.
    pub(crate) fn catch_up_vectors(&self) -> Result<()> {
        let Some(model) = self.snapshot()?.model.clone() else {
            return Ok(());
        };
        self.vector_store(&model)?.catch_up(self)
    }

    /// Up to `most` texts of the backlog, or of those `among` some slots.
    pub(crate) fn claim(&self, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>> {
        let Some(model) = self.snapshot()?.model.clone() else {
            return Ok(Vec::new());
        };
        let store = self.vector_store(&model)?;
        store.catch_up(self)?;
        if among.is_none() && !self.embeds_backlog(&model)? {
            return Ok(Vec::new());
        }
        let mut jobs = store.claim(self, among, most)?;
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
            .snapshot()?
            .model
            .clone()
            .filter(|model| model.id == embedder.info().id);
        let Some(model) = model else {
            return Ok(embedded?.tokens);
        };
        let store = self.vector_store(&model)?;
        let embedded = embedded.inspect_err(|_| store.give_back(jobs))?;
        store.finish(self, jobs, Row::all(&embedded.vectors, &model.centre))?;
        Ok(embedded.tokens)
    }
}
