//! The default store: vectors in memory-mapped files with one row per slot, and the queue in SQLite.

mod files;
mod scan;

use std::path::Path;
use std::sync::{Arc, Mutex};

pub(crate) use files::VectorFiles;
use scan::Mapped;

use crate::error::Result;
use crate::index::Index;
use crate::model::Model;
use crate::store;
use crate::store::slots::{self, Job};
use crate::vectors::{Batch, Reader, Row, VectorStore, cosine};

/// The store in the index's own folder.
pub(crate) struct Embedded {
    model: Arc<Model>,
    files: VectorFiles,
    mapped: Mutex<Option<Arc<Mapped>>>,
}

impl Embedded {
    pub fn new(index_dir: &Path, model: Arc<Model>) -> Self {
        Self {
            files: VectorFiles::new(index_dir, &model),
            model,
            mapped: Mutex::default(),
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
    fn catch_up(&self, _: &Index) -> Result<()> {
        Ok(())
    }

    fn claim(&self, index: &Index, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>> {
        index.store.read(|db| match among {
            Some(slots) => slots::jobs_among(db, slots, most),
            None => slots::next_jobs(db, most),
        })
    }

    fn finish(&self, index: &Index, jobs: &[Job], rows: Vec<Row>) -> Result<()> {
        let _lock = index.lock_commits(None)?;
        index.write_for(&self.model, |db| {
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

    fn create(&self, _: &Index, batches: &mut dyn Iterator<Item = Result<Batch>>) -> Result<()> {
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

    fn audit(&self, index: &Index) -> Result<()> {
        let _lock = index.lock_commits(None)?;
        let (mapped, centre_square) = (
            self.mapped()?,
            cosine(&self.model.centre, &self.model.centre),
        );
        let is_held = |slot, _| {
            mapped
                .as_ref()
                .is_some_and(|mapped| mapped.is_sound(slot, centre_square))
        };
        index.write_for(&self.model, |db| store::requeue(db, is_held))?;
        index.follow_store(Vec::new())
    }

    fn reader(&self, _: bool) -> Result<Option<Arc<dyn Reader>>> {
        Ok(self.mapped()?.map(|mapped| mapped as _))
    }
}
