//! Scratch vaults and an embedder that needs no model, for tests.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use notegraph_embed::{Embedded, Embedder, ModelInfo};
use notegraph_text::words;
use notegraph_vault::{Home, Scope, Vault};

use crate::{EmbedOptions, Index, Options, normalise};

const DIMENSIONS: usize = 256;

/// Embeds a text as its hashed bag of words, and records what it was given.
pub struct WordEmbedder {
    info: ModelInfo,
    /// Every passage embedded so far.
    pub seen: Mutex<Vec<String>>,
    /// It fails once it has seen this many passages, and at zero it fails queries too.
    pub fail_after: AtomicUsize,
}

impl WordEmbedder {
    /// An embedder whose vectors differ from those of any other `id`.
    pub fn new(id: &str) -> Arc<Self> {
        let info = ModelInfo {
            id: id.into(),
            dimensions: DIMENSIONS,
            max_tokens: 512,
            centre: vec![0.0; DIMENSIONS],
            unrelated: 0.0,
        };
        Arc::new(Self {
            info,
            seen: Mutex::default(),
            fail_after: AtomicUsize::new(usize::MAX),
        })
    }

    /// Takes the passages embedded since the last call.
    pub fn take_seen(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().expect("no test panicked"))
    }

    fn vector(&self, text: &str, seen: usize) -> notegraph_embed::Result<Vec<f32>> {
        if seen >= self.fail_after.load(Ordering::Relaxed) {
            return Err(notegraph_embed::Error::Inference {
                reason: "told to fail".into(),
            });
        }
        let mut vector = vec![0.0; DIMENSIONS];
        for word in words(text) {
            let hash = blake3::hash(format!("{} {}", self.info.id, word.term).as_bytes());
            for &[at, sign] in &hash.as_bytes().as_chunks().0[..4] {
                vector[usize::from(at)] += if sign < 128 { 1.0 } else { -1.0 };
            }
        }
        normalise(&mut vector);
        Ok(vector)
    }
}

impl Embedder for WordEmbedder {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn embed_passages(&self, texts: &[&str]) -> notegraph_embed::Result<Embedded> {
        let mut seen = self.seen.lock().expect("no test panicked");
        let vectors = texts
            .iter()
            .enumerate()
            .map(|(at, text)| self.vector(text, seen.len() + at));
        let vectors = vectors.collect::<notegraph_embed::Result<_>>()?;
        seen.extend(texts.iter().map(|text| (*text).to_owned()));
        Ok(Embedded {
            vectors,
            tokens: texts.iter().map(|text| words(text).len()).sum(),
        })
    }

    fn embed_query(&self, text: &str) -> notegraph_embed::Result<Vec<f32>> {
        self.vector(text, 0)
    }
}

/// A vault and a home folder that are removed when this is dropped. Its methods panic on failure.
pub struct Scratch {
    dir: tempfile::TempDir,
    /// The embedder of the indexes that it opens.
    pub embedder: Arc<WordEmbedder>,
    /// Their store's address: at first `NOTEGRAPH_TEST_STORE`, so that one suite runs on either store.
    pub store: String,
}

impl Scratch {
    /// A vault with these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Self {
            dir: tempfile::tempdir().expect("a scratch folder"),
            embedder: WordEmbedder::new("words"),
            store: std::env::var("NOTEGRAPH_TEST_STORE").unwrap_or_default(),
        };
        std::fs::create_dir_all(scratch.root().join(".obsidian")).expect("a vault folder");
        files
            .iter()
            .for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    /// The vault's folder.
    pub fn root(&self) -> PathBuf {
        self.dir.path().join("vault")
    }

    /// The folder that holds cache, data and settings.
    pub fn home_dir(&self) -> PathBuf {
        self.dir.path().join("home")
    }

    /// The home at [`home_dir`](Self::home_dir).
    pub fn home(&self) -> Home {
        Home::at(self.home_dir())
    }

    /// Options with [`embedder`](Self::embedder) and [`store`](Self::store).
    pub fn options(&self) -> Options {
        Options {
            embedder: Some(self.embedder.clone()),
            store: Some(self.store.clone()),
            download_progress: None,
        }
    }

    /// Writes a file of the vault.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.place(path), bytes).expect("a writable vault");
    }

    /// Moves a file or folder of the vault. Like an editor, it waits if Windows says that one is open.
    pub fn rename(&self, from: &str, to: &str) {
        notegraph_vault::disk::rename(&self.root().join(from), &self.place(to))
            .expect("a movable file");
    }

    /// Deletes a file of the vault.
    pub fn remove(&self, path: &str) {
        std::fs::remove_file(self.root().join(path)).expect("a file to remove");
    }

    /// Opens the index, and brings its text and vectors up to date.
    pub fn index(&self) -> Index {
        self.index_in(&self.home())
    }

    /// The [`dump`](Index::dump) of an index built from nothing.
    pub fn fresh_dump(&self) -> String {
        let home = tempfile::tempdir().expect("a scratch folder");
        self.index_in(&Home::at(home.path()))
            .dump()
            .expect("a readable index")
    }

    /// The files under the home folder that hold `marker`.
    pub fn home_files_with(&self, marker: &str) -> Vec<PathBuf> {
        files_with(&self.home_dir(), marker)
    }

    /// Opens the index as it is.
    pub fn open(&self) -> Index {
        self.open_in(&self.home())
    }

    fn open_in(&self, home: &Home) -> Index {
        let vault = Vault::open(&self.root(), home).expect("a vault");
        Index::open(Arc::new(vault), self.options()).expect("an index")
    }

    fn index_in(&self, home: &Home) -> Index {
        let index = self.open_in(home);
        index.writer().update(Scope::Release).expect("an update");
        index.writer().extract(|_, _| true).expect("documents");
        index.writer().settle().expect("a store");
        index
            .writer()
            .embed(EmbedOptions::default(), |_| true)
            .expect("vectors");
        index
    }

    fn place(&self, path: &str) -> PathBuf {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().expect("a path in the vault"))
            .expect("a writable vault");
        path
    }
}

/// Waits until `holds`, and panics if it has not within 50 seconds.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 50, "it did not come to pass");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

fn files_with(path: &Path, marker: &str) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flatten()
            .flat_map(|entry| files_with(&entry.path(), marker))
            .collect(),
        Err(_) => {
            let bytes = std::fs::read(path).unwrap_or_default();
            Vec::from_iter(memchr::memmem::find(&bytes, marker.as_bytes()).map(|_| path.to_owned()))
        }
    }
}
