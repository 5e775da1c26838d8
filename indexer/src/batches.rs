//! How queued passages are handed to the model: in batches of about the same duration.

use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder};

use crate::store::slots::Job;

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
