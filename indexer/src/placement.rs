//! Which store holds an index's vectors, and how it is reached.
//!
//! The index records where its vectors are, and only [`Writer::settle`](crate::Writer::settle) moves
//! them. So a command run without `NOTEGRAPH_STORE` still finds them, and moves nothing.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use notegraph_vault::{Home, Vault, write_private};
use serde::Deserialize;

use crate::embedded::Embedded;
use crate::error::{Result, StoreError};
use crate::model::{Collection, Model};
use crate::postgres::{Addresses, Postgres};
use crate::store::{self, Store};
use crate::vectors::VectorStore;

/// The `[store]` section of the user's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StoreSettings {
    url: String,
    embed_here: Option<bool>,
}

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

/// Opens the store of an index's vectors.
pub(crate) struct VectorStores {
    vault: Arc<Vault>,
    /// The database, which holds the queue that a store works from.
    queue: Arc<Store>,
    /// Takes the place of the user's [`store_setting`].
    setting: Option<String>,
    opened: Mutex<Option<Opened>>,
}

/// A store that is open, and the model and address that it was opened for.
struct Opened {
    model: Arc<Model>,
    address: String,
    store: Arc<dyn VectorStore>,
}

impl VectorStores {
    pub fn new(vault: Arc<Vault>, queue: Arc<Store>, setting: Option<String>) -> Self {
        Self {
            vault,
            queue,
            setting,
            opened: Mutex::default(),
        }
    }

    pub fn placement(&self) -> Result<Placement> {
        let wanted = Addresses::parse(&self.setting()?)?.map(|addresses| addresses.name());
        let actual = match self.queue.read(store::model)? {
            Some(model) => model.collection.map(|collection| collection.servers),
            None => wanted.clone(),
        };
        Ok(Placement { actual, wanted })
    }

    /// Fails with the reason if the servers that hold the vectors, or are to, cannot be used.
    pub fn check(&self) -> Result<()> {
        let model = self.queue.read(store::model)?;
        if let Some(collection) = model.and_then(|model| model.collection) {
            let addresses = reach(&collection, &self.address_of(&collection)?)?;
            if !Postgres::holds(&addresses, collection.id)? {
                return Err(StoreError::lost(&collection.servers).into());
            }
        }
        Addresses::parse(&self.setting()?)?.map_or(Ok(()), |wanted| Postgres::prepare(&wanted))
    }

    /// The store of `model`'s vectors.
    pub fn of(&self, model: &Arc<Model>) -> Result<Arc<dyn VectorStore>> {
        let address = match &model.collection {
            Some(collection) => self.address_of(collection)?,
            None => String::new(),
        };
        let mut opened = self.opened.lock().expect("no panic while opening");
        if let Some(opened) = &*opened
            && opened.model.is_same(model)
            && opened.address == address
        {
            return Ok(opened.store.clone());
        }
        let store = self.open(model, &address)?;
        *opened = Some(Opened {
            model: model.clone(),
            address,
            store: store.clone(),
        });
        Ok(store)
    }

    /// Lets go of the open store's files, so that they can be deleted on Windows too.
    pub fn close(&self) {
        self.opened.lock().expect("no panic while opening").take();
    }

    pub fn open(&self, model: &Arc<Model>, address: &str) -> Result<Arc<dyn VectorStore>> {
        let queue = self.queue.clone();
        let Some(collection) = &model.collection else {
            return Ok(Arc::new(Embedded::new(queue, model.clone())));
        };
        let addresses = reach(collection, address)?;
        let vault_name = self.vault.root().file_name().unwrap_or_default();
        Ok(Arc::new(Postgres::new(
            &addresses,
            collection.id,
            model.clone(),
            queue,
            vault_name.to_string_lossy().into_owned(),
        )))
    }

    /// Whether this machine works on the backlog. With a shared queue it may leave that to workers.
    pub fn embeds_backlog(&self, model: &Model) -> Result<bool> {
        if model.collection.is_none() {
            return Ok(true);
        }
        let settings: StoreSettings = self.vault.home().settings()?.section("store")?;
        Ok(settings.embed_here.unwrap_or(true))
    }

    pub fn setting(&self) -> Result<String> {
        let setting = self.setting.clone();
        setting.map_or_else(|| store_setting(self.vault.home()), Ok)
    }

    /// The setting if it names the collection's servers, else the address that last reached them, if any.
    pub fn address_of(&self, collection: &Collection) -> Result<String> {
        let setting = self.setting()?;
        Ok(match Addresses::parse(&setting) {
            Ok(Some(addresses)) if addresses.name() == collection.servers => setting,
            _ => std::fs::read_to_string(self.address_file(collection.id)).unwrap_or_default(),
        })
    }

    /// Keeps a collection's address beyond the index, to copy it back or drop it once the setting has changed.
    pub fn remember(&self, id: i64, address: &str) -> Result<()> {
        let file = self.address_file(id);
        if !std::fs::read_to_string(&file).is_ok_and(|known| known == address) {
            write_private(&file, address.as_bytes())?;
        }
        Ok(())
    }

    /// The folder of the remembered addresses, each in a file that is named after its collection.
    pub fn addresses_dir(&self) -> PathBuf {
        self.vault.data_dir().join("stores")
    }

    fn address_file(&self, id: i64) -> PathBuf {
        self.addresses_dir().join(format!("{id:x}"))
    }
}

fn reach(collection: &Collection, address: &str) -> Result<Addresses> {
    let servers = &collection.servers;
    let unknown = || StoreError::address(format!("is not set, and the vectors are at {servers}"));
    Ok(Addresses::parse(address)?.ok_or_else(unknown)?)
}
