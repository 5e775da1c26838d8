//! The default store: vectors in memory-mapped files with one row per slot, and the queue in SQLite.

mod files;
mod scan;

use std::cell::OnceCell;
use std::sync::{Arc, Mutex};

pub(crate) use files::VectorFiles;
use scan::Mapped;

use crate::error::Result;
use crate::model::Model;
use crate::store::slots::{self, Job};
use crate::store::{self, Store};
use crate::vectors::{Batch, Reader, Requeue, Row, VectorStore, cosine};

/// The store in the index's own folder.
pub(crate) struct Embedded {
    queue: Arc<Store>,
    model: Arc<Model>,
    files: VectorFiles,
    mapped: Mutex<Option<Arc<Mapped>>>,
}

impl Embedded {
    pub fn new(queue: Arc<Store>, model: Arc<Model>) -> Self {
        Self {
            files: VectorFiles::new(queue.dir(), &model),
            mapped: Mutex::default(),
            queue,
            model,
        }
    }

    fn mapped(&self) -> Result<Option<Arc<Mapped>>> {
        let mut mapped = self.mapped.lock().expect("no panic while mapping");
        if mapped
            .as_ref()
            .is_none_or(|mapped| mapped.rows != self.files.rows())
        {
            *mapped = self.files.map()?.map(Arc::new);
        }
        Ok(mapped.clone())
    }
}

impl VectorStore for Embedded {
    /// The queue is SQLite's own, and a commit wipes the rows that it frees.
    fn catch_up(&self) -> Result<()> {
        Ok(())
    }

    fn claim(&self, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>> {
        self.queue.read(|db| match among {
            Some(slots) => slots::jobs_among(db, slots, most),
            None => slots::next_jobs(db, most),
        })
    }

    fn finish(&self, jobs: &[Job], rows: Vec<Row>) -> Result<()> {
        let _lock = self.queue.lock_commits(None)?;
        self.queue.write_for(&self.model, |db| {
            let mut wanted = Vec::new();
            for (job, row) in jobs.iter().zip(&rows) {
                if slots::finish(db, job)? {
                    wanted.push((job.slot, row));
                }
            }
            // The rows reach the disk before the queue forgets them.
            store::set_meta(db, store::VECTOR_ROWS, self.files.write(&wanted)? as i64)
        })
    }

    fn create(&self, batches: &mut dyn Iterator<Item = Result<Batch>>) -> Result<()> {
        for batch in batches {
            self.files.write(
                &batch?
                    .iter()
                    .map(|(slot, _, row)| (*slot, row))
                    .collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn audit(&self, requeue: &mut Requeue) -> Result<()> {
        let centre_square = cosine(&self.model.centre, &self.model.centre);
        // Files that cannot be mapped are an error, and not a loss of every vector.
        self.mapped()?;
        // Mapped again at the first test, under the commit lock, since the files may have grown.
        let mapped = OnceCell::new();
        requeue(&mut |slot, _| {
            let mapped = mapped.get_or_init(|| self.mapped().ok().flatten());
            mapped
                .as_ref()
                .is_some_and(|it| it.is_sound(slot, centre_square))
        })
    }

    fn reader(&self, _: bool) -> Result<Option<Arc<dyn Reader>>> {
        Ok(self.mapped()?.map(|mapped| mapped as _))
    }
}
