//! Which model embeds a vault, and the guarantee that two never mix.

use std::path::Path;
use std::sync::Arc;

use notegraph_embed::{DEFAULT_MODEL, Embedder, Endpoint, LoadOptions, ModelInfo};
use notegraph_vault::{Home, write_private};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::embedded::VectorFiles;
use crate::error::{Result, at};
use crate::index::Index;
use crate::store::{self, Commit};

/// Called with a file's name, the bytes downloaded and the bytes in all.
pub type DownloadProgress = Arc<dyn Fn(&str, u64, u64) + Send + Sync>;

/// The model that made the stored vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Changes whenever the vectors would.
    pub id: String,
    /// The point that vectors are stored relative to. Its length is the number of dimensions.
    pub centre: Vec<f32>,
    /// The typical cosine of a query to a passage on another subject.
    pub unrelated: f32,
    /// About the generation at which its store took over, which names the vector files.
    pub(crate) since: i64,
    /// Where the vectors are, if not in those files.
    pub(crate) collection: Option<Collection>,
}

/// An index's tables in PostgreSQL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Collection {
    pub id: i64,
    /// The [name](crate::Addresses::name) of its servers.
    pub servers: String,
}

impl Model {
    /// Whether both stand for the same vectors in the same store.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (self.since, &self.collection) == (other.since, &other.collection)
    }

    pub(crate) fn store(&self, db: &Connection) -> Result<()> {
        store::set_meta(db, store::MODEL, serde_json::to_string(self)?)
    }

    pub(crate) fn stored(db: &Connection) -> Result<Option<Self>> {
        let json: Option<String> = store::meta(db, store::MODEL)?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }
}

/// A model in memory, and the name that it was loaded by.
pub(crate) struct Loaded {
    spec: String,
    embedder: Arc<dyn Embedder>,
}

/// The `[embedding]` section of the user's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct EmbeddingSettings {
    model: Option<String>,
    url: Option<String>,
    key: Option<String>,
}

/// The model in the user's settings, else the default.
pub fn default_model(home: &Home) -> Result<String> {
    let settings: EmbeddingSettings = home.settings()?.section("embedding")?;
    Ok(settings.model.unwrap_or_else(|| DEFAULT_MODEL.to_owned()))
}

/// How models are loaded for the user of `home`. A missing one is downloaded.
pub fn load_options(home: &Home) -> Result<LoadOptions> {
    let EmbeddingSettings { url, key, .. } = home.settings()?.section("embedding")?;
    Ok(LoadOptions {
        endpoint: url.map(|url| Endpoint { url, key }),
        ..LoadOptions::new(home.cache.join("models"))
    })
}

impl Index {
    /// The model chosen for this vault, else the one in the user's settings, else the default.
    pub fn model_spec(&self) -> Result<String> {
        std::fs::read_to_string(self.vault().data_dir().join("model"))
            .or_else(|_| default_model(self.vault().home()))
    }

    /// Remembers `spec`, a model's id or folder, for this vault. One that does not load changes nothing.
    pub fn choose_model(&self, spec: &str) -> Result<()> {
        let spec = if Path::new(spec).is_dir() {
            std::path::absolute(spec)
                .map_err(at(spec))?
                .to_string_lossy()
                .into_owned()
        } else {
            spec.to_owned()
        };
        notegraph_embed::load(&spec, &self.load_options(true)?)?;
        Ok(write_private(
            &self.vault().data_dir().join("model"),
            spec.as_bytes(),
        )?)
    }

    /// How models are loaded for this user.
    pub fn load_options(&self, download: bool) -> Result<LoadOptions> {
        let progress = self.options.download_progress.clone();
        Ok(LoadOptions {
            download,
            progress,
            ..load_options(self.vault().home())?
        })
    }

    /// The vault's model. With `download`, one that is not on this machine is fetched.
    pub fn embedder(&self, download: bool) -> Result<Arc<dyn Embedder>> {
        if let Some(embedder) = &self.options.embedder {
            return Ok(embedder.clone());
        }
        let spec = self.model_spec()?;
        let loaded = || self.loaded.lock().expect("no panic while loading");
        if let Some(loaded) = loaded().as_ref().filter(|loaded| loaded.spec == spec) {
            return Ok(loaded.embedder.clone());
        }
        // Not under the lock, or a query would wait for a download.
        let embedder = notegraph_embed::load(&spec, &self.load_options(download)?)?;
        *loaded() = Some(Loaded {
            spec,
            embedder: embedder.clone(),
        });
        Ok(embedder)
    }

    /// The vault's model, with the stored vectors made its own: those of another model, or in files
    /// that were cut short, are dropped and all passages queued again.
    pub(crate) fn adopted_embedder(&self, download: bool) -> Result<Arc<dyn Embedder>> {
        let embedder = self.embedder(download)?;
        if self.has_vectors_of(embedder.info())? {
            return Ok(embedder);
        }
        // The files behind the name may have changed, and another process may have the newer model.
        self.loaded.lock().expect("no panic while loading").take();
        let embedder = self.embedder(download)?;
        let _lock = self.lock_placement()?;
        if !self.has_vectors_of(embedder.info())? {
            self.adopt(embedder.info())?;
            self.drop_all_but_current()?;
        }
        Ok(embedder)
    }

    fn has_vectors_of(&self, info: &ModelInfo) -> Result<bool> {
        // Read together, since a move changes both.
        let (model, rows) = self.store.read(|db| {
            Ok((
                Model::stored(db)?,
                store::meta::<u32>(db, store::VECTOR_ROWS)?,
            ))
        })?;
        Ok(model.is_some_and(|model| {
            model.id == info.id && VectorFiles::new(self.dir(), &model).rows() >= rows as usize
        }))
    }

    fn adopt(&self, info: &ModelInfo) -> Result<()> {
        let ModelInfo {
            id,
            centre,
            unrelated,
            ..
        } = info.clone();
        let model = Model {
            id,
            centre,
            unrelated,
            since: 0,
            collection: None,
        };
        let model = self.create_store(model, &mut std::iter::empty())?;
        let _lock = self.lock_commits(None)?;
        let ids: Vec<_> = self.snapshot()?.notes().map(|note| note.id).collect();
        self.store.write(|db| {
            if Model::stored(db)?.is_some() {
                db.execute_batch(
                    "DELETE FROM slots; DELETE FROM free_slots; DELETE FROM queue; DELETE FROM derived WHERE NOT durable;
                     DELETE FROM sqlite_sequence WHERE name = 'slots'; UPDATE notes SET passages = x''",
                )?;
                store::reembed(db, &ids)?;
            }
            Commit::begin(db)?.finish()?;
            [store::VECTOR_ROWS, store::SENT].iter().try_for_each(|key| store::set_meta(db, key, 0))?;
            model.store(db)
        })?;
        self.follow_store(Vec::new())
    }
}
