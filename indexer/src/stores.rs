//! What the writer and the searchers of one index have in common: its files, and the handles on them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use notegraph_vault::Vault;

use crate::catalog::{Catalog, CatalogStore};
use crate::error::Result;
use crate::keywords::KeywordStore;
use crate::models::Models;
use crate::placement::VectorStores;
use crate::store::Store;

pub(crate) struct Stores {
    pub vault: Arc<Vault>,
    pub dir: PathBuf,
    /// The database, which the others follow.
    pub store: Arc<Store>,
    pub catalogs: CatalogStore,
    pub keywords: KeywordStore,
    pub vectors: VectorStores,
    pub models: Models,
    /// Called in a commit once its passages are queued, so that they are embedded while keywords are written.
    pub on_queued: Mutex<Option<Box<dyn Fn() + Send>>>,
}

impl Stores {
    /// The notes as of the last commit by any process.
    pub fn catalog(&self) -> Result<Arc<Catalog>> {
        self.store.read(|db| self.catalogs.open(db))
    }
}
