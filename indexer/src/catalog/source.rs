//! Opens the catalog of a generation, and keeps its base from falling far behind.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rusqlite::Connection;

use super::base::Base;
use super::{Catalog, build};
use crate::error::{Result, at};
use crate::files::{CheckedFiles, sweep};
use crate::store::{self, Store};

const FILE_PREFIX: &str = "catalog-";
/// A new base is written when more notes than this have changed since the last, and more than one
/// in [`OVERLAY_SHARE`]. Each of them costs a new process a few microseconds.
const OVERLAY_NOTES: usize = 128;
const OVERLAY_SHARE: usize = 100;

/// The catalogs of one index.
pub(crate) struct CatalogStore {
    dir: PathBuf,
    checked: CheckedFiles,
    latest: Mutex<Latest>,
}

/// The catalog that this process last opened, and the name of the base that it asked for.
#[derive(Default)]
struct Latest {
    base_name: String,
    catalog: Arc<Catalog>,
}

impl CatalogStore {
    pub fn new(index_dir: &Path) -> Self {
        Self {
            dir: index_dir.to_owned(),
            checked: CheckedFiles::new(index_dir),
            latest: Mutex::default(),
        }
    }

    /// The catalog of the generation that `db` is at. A transaction that has not read anything yet
    /// is at the newest, and so never older than the catalog that is kept here.
    pub fn open(&self, db: &Connection) -> Result<Arc<Catalog>> {
        let mut latest = self.latest.lock().expect("no panic while catching up");
        let generation: i64 = store::meta(db, store::GENERATION)?;
        let base_name: String = store::meta(db, store::CATALOG)?;
        let is_same_line = base_name == latest.base_name
            && store::meta::<i64>(db, store::CLEARED)? <= latest.catalog.generation;
        if is_same_line && generation == latest.catalog.generation {
            return Ok(latest.catalog.clone());
        }
        if !is_same_line {
            let mut catalog = self.on_base(&base_name);
            catalog.catch_up(db)?;
            latest.catalog = Arc::new(catalog);
            latest.base_name = base_name;
        } else {
            Arc::make_mut(&mut latest.catalog).catch_up(db)?;
        }
        Ok(latest.catalog.clone())
    }

    /// Without its base, a catalog is read from the database whole.
    fn on_base(&self, name: &str) -> Catalog {
        let base = self.base(name);
        Catalog {
            generation: base.as_ref().map_or(0, |base| base.generation),
            totals: base.as_ref().map(|base| base.totals).unwrap_or_default(),
            base: base.map(Arc::new),
            ..Catalog::default()
        }
    }

    fn base(&self, name: &str) -> Option<Base> {
        let path = (!name.is_empty()).then(|| self.dir.join(name))?;
        Base::open(&path, &self.checked)
    }

    /// Whether so many notes are missing from the base that a new one is worth writing.
    pub fn is_behind(&self, db: &Connection) -> Result<bool> {
        let latest = self.latest.lock().expect("no panic while catching up");
        let base_name: String = store::meta(db, store::CATALOG)?;
        let base = match base_name == latest.base_name {
            true => latest.catalog.base.clone(),
            false => self.base(&base_name).map(Arc::new),
        };
        let generation = base.as_ref().map_or(0, |base| base.generation);
        let notes = base.map_or(0, |base| base.totals.notes);
        Ok(store::changes_since(db, generation)? > OVERLAY_NOTES.max(notes / OVERLAY_SHARE))
    }

    /// Writes a base for the newest generation. The caller holds the commit lock.
    ///
    /// Returns whether all older ones are gone.
    pub fn rewrite(&self, store: &Store) -> Result<bool> {
        let name = format!("{FILE_PREFIX}{:016x}", fastrand::u64(..));
        let path = self.dir.join(&name);
        std::fs::write(&path, store.read(build::build)?).map_err(at(path))?;
        store.write(|db| store::set_meta(db, store::CATALOG, &name))?;
        // This process lets go of the old file, which it could not otherwise delete on Windows.
        store.read(|db| self.open(db))?;
        Ok(sweep(&self.dir, |file| {
            file.starts_with(FILE_PREFIX) && file != name
        }))
    }
}
