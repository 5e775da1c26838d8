//! Which store holds an index's vectors, and how it is reached.
//!
//! The index records where its vectors are, and only [`Index::settle`] moves them. So a command run
//! without `NOTEGRAPH_STORE` still finds them, and moves nothing.

mod moving;

use std::path::PathBuf;
use std::sync::Arc;

use notegraph_vault::{Home, write_private};
use serde::Deserialize;

use crate::embedded::Embedded;
use crate::error::Result;
use crate::index::Index;
use crate::model::{Collection, Model};
use crate::postgres::{Addresses, Postgres, StoreError};
use crate::vectors::VectorStore;

/// The `[store]` section of the user's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoreSettings {
    url: String,
    embed_here: Option<bool>,
}

/// A store that is open, and the model and address that it was opened for.
pub(crate) struct Opened(Arc<Model>, String, Arc<dyn VectorStore>);

/// Where an index's vectors are, and where they belong. `None` stands for the embedded store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    /// The servers that hold them.
    pub actual: Option<String>,
    /// The servers that the settings name.
    pub wanted: Option<String>,
}

/// The user's store: `NOTEGRAPH_STORE`, else `store.url`. It may hold passwords.
pub fn store_setting(home: &Home) -> Result<String> {
    match std::env::var("NOTEGRAPH_STORE") {
        Ok(setting) if !setting.is_empty() => Ok(setting),
        _ => Ok(home.settings()?.section::<StoreSettings>("store")?.url),
    }
}

fn reach(collection: &Collection, address: &str) -> Result<Addresses> {
    let unknown = || {
        StoreError::address(format!(
            "is not set, and the vectors are at {}",
            collection.servers
        ))
    };
    Ok(Addresses::parse(address)?.ok_or_else(unknown)?)
}

impl Index {
    /// Where the vectors are, and where they belong.
    pub fn placement(&self) -> Result<Placement> {
        let wanted = Addresses::parse(&self.store_setting()?)?.map(|addresses| addresses.name());
        let servers = |model: &Arc<Model>| {
            model
                .collection
                .as_ref()
                .map(|collection| collection.servers.clone())
        };
        Ok(Placement {
            actual: self
                .snapshot()?
                .model
                .as_ref()
                .map_or(wanted.clone(), servers),
            wanted,
        })
    }

    /// Fails with the reason if the servers that hold the vectors, or are to, cannot be used.
    pub fn check_store(&self) -> Result<()> {
        let collection = self
            .snapshot()?
            .model
            .as_ref()
            .and_then(|model| model.collection.clone());
        if let Some(collection) = collection
            && !Postgres::holds(
                &reach(&collection, &self.address_of(&collection)?)?,
                collection.id,
            )?
        {
            return Err(StoreError::lost(&collection.servers).into());
        }
        Addresses::parse(&self.store_setting()?)?
            .map_or(Ok(()), |wanted| Postgres::prepare(&wanted))
    }

    /// The store of `model`'s vectors.
    pub(crate) fn vector_store(&self, model: &Arc<Model>) -> Result<Arc<dyn VectorStore>> {
        let address = model
            .collection
            .as_ref()
            .map(|collection| self.address_of(collection))
            .transpose()?;
        let address = address.unwrap_or_default();
        let mut opened = self.opened.lock().expect("no panic while opening");
        if let Some(Opened(known, at, store)) = &*opened
            && known.is_same(model)
            && *at == address
        {
            return Ok(store.clone());
        }
        let store = self.open_store(model, &address)?;
        *opened = Some(Opened(model.clone(), address, store.clone()));
        Ok(store)
    }

    /// Whether this machine works on the backlog. With a shared queue it may leave that to workers.
    pub(crate) fn embeds_backlog(&self, model: &Model) -> Result<bool> {
        let setting = || {
            self.vault()
                .home()
                .settings()?
                .section::<StoreSettings>("store")
        };
        Ok(model.collection.is_none() || setting()?.embed_here.unwrap_or(true))
    }

    fn open_store(&self, model: &Arc<Model>, address: &str) -> Result<Arc<dyn VectorStore>> {
        Ok(match &model.collection {
            None => Arc::new(Embedded::new(self.dir(), model.clone())),
            Some(collection) => Arc::new(Postgres::new(
                &reach(collection, address)?,
                collection.id,
                model.clone(),
            )),
        })
    }

    fn store_setting(&self) -> Result<String> {
        self.options
            .store
            .clone()
            .map_or_else(|| store_setting(self.vault().home()), Ok)
    }

    /// The setting if it names the collection's servers, else the address that last reached them, if any.
    fn address_of(&self, collection: &Collection) -> Result<String> {
        let setting = self.store_setting()?;
        Ok(match Addresses::parse(&setting) {
            Ok(Some(addresses)) if addresses.name() == collection.servers => setting,
            _ => std::fs::read_to_string(self.address_file(collection.id)).unwrap_or_default(),
        })
    }

    /// Keeps a collection's address beyond the index, to copy it back or drop it once the setting has changed.
    fn remember(&self, id: i64, address: &str) -> Result<()> {
        let file = self.address_file(id);
        if !std::fs::read_to_string(&file).is_ok_and(|known| known == address) {
            write_private(&file, address.as_bytes())?;
        }
        Ok(())
    }

    fn address_file(&self, id: i64) -> PathBuf {
        self.addresses_dir().join(format!("{id:x}"))
    }

    fn addresses_dir(&self) -> PathBuf {
        self.vault().data_dir().join("stores")
    }
}
