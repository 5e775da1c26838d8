//! A file of named, aligned sections that is written once and then mapped.
//!
//! Layout: the sections, a JSON table of contents, its length, and a checksum of all before it. The file
//! is a cache: one that is out of date or damaged is made again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::Pod;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Goes up whenever a section's meaning changes.
const FORMAT: u32 = 2;
const ALIGNMENT: usize = 64;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// Identifies the files that this one was made from.
    sources: String,
    /// The modification time, in seconds, that the file was given. Reading all of it for the checksum takes
    /// longer than a search, so that happens only if something has written to it since.
    sealed: u64,
    sections: HashMap<String, Range<usize>>,
}

/// A mapped file.
pub(crate) struct Prepared {
    map: Arc<Mmap>,
    path: PathBuf,
    sections: HashMap<String, Range<usize>>,
}

/// A typed part of a [`Prepared`] file.
pub(crate) struct Section<T> {
    map: Arc<Mmap>,
    range: Range<usize>,
    kind: PhantomData<T>,
}

impl<T> Section<T> {
    /// Maps all of its pages now, where the system can. That is faster than a fault for each few
    /// pages, and a CPU ignores requests to prefetch from a page that is not mapped yet.
    pub(crate) fn populate(self) -> Self {
        // An older kernel refuses the advice, and maps the pages when they are read.
        #[cfg(target_os = "linux")]
        let _ = self.map.advise_range(
            memmap2::Advice::PopulateRead,
            self.range.start,
            self.range.len(),
        );
        self
    }
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.range.clone()])
    }
}

impl Prepared {
    /// Maps what `build` wrote for `key` from these `sources`, and calls it first if need be.
    pub(crate) fn open_or_build(
        cache_dir: &Path,
        key: &str,
        sources: &[PathBuf],
        build: impl FnOnce(&mut Writer) -> Result<()> + Send,
    ) -> Result<Self> {
        let path = cache_dir.join(format!(
            "{}.v{FORMAT}.model",
            &blake3::hash(key.as_bytes()).to_hex()[..16]
        ));
        let sources = fingerprint(sources);
        if let Some(prepared) = Self::open(&path, &sources) {
            return Ok(prepared);
        }
        fs::create_dir_all(cache_dir).map_err(Error::io(cache_dir))?;
        let _lock = lock(&path.with_extension("lock"))?;
        if let Some(prepared) = Self::open(&path, &sources) {
            return Ok(prepared);
        }
        let partial = path.with_extension("partial");
        let mut writer = Writer::create(&partial, &sources)?;
        // A thread and a pool of its own: the caller's may be busy, or may pick up a job that waits for this very lock.
        let pool = rayon::ThreadPoolBuilder::new()
            .build()
            .map_err(Error::inference)?;
        let joined =
            std::thread::scope(|scope| scope.spawn(|| pool.install(|| build(&mut writer))).join());
        let built = joined
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            .and_then(|()| writer.seal());
        if let Err(error) =
            built.and_then(|()| fs::rename(&partial, &path).map_err(Error::io(&path)))
        {
            let _ = fs::remove_file(&partial);
            return Err(error);
        }
        Self::open(&path, &sources).ok_or_else(|| Error::damaged(&path, "it does not read back"))
    }

    fn open(path: &Path, sources: &str) -> Option<Self> {
        let file = File::open(path).ok()?;
        let map = map(&file).ok()?;
        let (checked, checksum) = map.split_last_chunk::<32>()?;
        let (rest, len) = checked.split_last_chunk::<4>()?;
        let table = &rest[rest.len().checked_sub(u32::from_le_bytes(*len) as usize)?..];
        let contents: Contents = serde_json::from_slice(table).ok()?;
        if contents.sources != sources {
            return None;
        }
        let sealed = UNIX_EPOCH.checked_add(Duration::from_secs(contents.sealed))?;
        if file
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            != Some(sealed)
        {
            if blake3::hash(checked) != *checksum {
                return None;
            }
            // Only copied or touched. If this fails, the next load just checks again.
            let _ = File::options()
                .write(true)
                .open(path)
                .and_then(|file| file.set_modified(sealed));
        }
        Some(Self {
            map: Arc::new(map),
            path: path.to_owned(),
            sections: contents.sections,
        })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.sections.contains_key(name)
    }

    pub(crate) fn section<T: Pod>(&self, name: &str) -> Result<Section<T>> {
        let fits = |range: &&Range<usize>| {
            self.map
                .get((*range).clone())
                .is_some_and(|bytes| bytemuck::try_cast_slice::<u8, T>(bytes).is_ok())
        };
        let range = self.sections.get(name).filter(fits);
        let range = range
            .ok_or_else(|| Error::damaged(&self.path, format!("it lacks `{name}`")))?
            .clone();
        Ok(Section {
            map: Arc::clone(&self.map),
            range,
            kind: PhantomData,
        })
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.section(name)?)
            .map_err(|error| Error::damaged(&self.path, error))
    }
}

/// A prepared file that is being written.
pub(crate) struct Writer {
    file: File,
    path: PathBuf,
    len: usize,
    checksum: blake3::Hasher,
    contents: Contents,
}

impl Writer {
    fn create(path: &Path, sources: &str) -> Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(true)
            .open(path);
        Ok(Self {
            file: file.map_err(Error::io(path))?,
            path: path.to_owned(),
            len: 0,
            checksum: blake3::Hasher::new(),
            contents: Contents {
                sources: sources.to_owned(),
                ..Contents::default()
            },
        })
    }

    pub(crate) fn add<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.append(&[0; ALIGNMENT][..self.len.wrapping_neg() % ALIGNMENT])?;
        let start = self.len;
        self.append(bytemuck::cast_slice(values))?;
        self.contents
            .sections
            .insert(name.to_owned(), start..self.len);
        Ok(())
    }

    pub(crate) fn add_json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.add(name, &serde_json::to_vec(value).map_err(Error::inference)?)
    }

    /// The sections written so far.
    pub(crate) fn preview(&self) -> Result<Prepared> {
        let map = Arc::new(map(&self.file).map_err(Error::io(&self.path))?);
        Ok(Prepared {
            map,
            path: self.path.clone(),
            sections: self.contents.sections.clone(),
        })
    }

    /// Lets `work` write sections and [`Self::preview`] them, and then takes them out of the file again. What
    /// it previews must not outlive it.
    pub(crate) fn draft<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = (
            self.len,
            self.checksum.clone(),
            self.contents.sections.clone(),
        );
        let result = work(self)?;
        (self.len, self.checksum, self.contents.sections) = before;
        let len = self.len as u64;
        self.file
            .set_len(len)
            .and_then(|()| self.file.seek(SeekFrom::Start(len)))
            .map_err(Error::io(&self.path))?;
        Ok(result)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        self.len += bytes.len();
        self.file.write_all(bytes).map_err(Error::io(&self.path))
    }

    fn seal(mut self) -> Result<()> {
        // A minute back, so that no later write gets the same time, and even, which every file system keeps.
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        self.contents.sealed = now.saturating_sub(60) & !1;
        let table = serde_json::to_vec(&self.contents).map_err(Error::inference)?;
        self.append(&table)?;
        self.append(&(table.len() as u32).to_le_bytes())?;
        let checksum = self.checksum.finalize();
        self.append(checksum.as_bytes())?;
        let sealed = UNIX_EPOCH + Duration::from_secs(self.contents.sealed);
        self.file
            .sync_all()
            .and_then(|()| self.file.set_modified(sealed))
            .map_err(Error::io(&self.path))
    }
}

fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: no bytes change while they are mapped. A finished file is only ever replaced whole.
    unsafe { Mmap::map(file) }
}

/// Changes when one of the files does, appears or goes.
fn fingerprint(files: &[PathBuf]) -> String {
    let mut hasher = blake3::Hasher::new();
    for file in files {
        let state = fs::metadata(file)
            .ok()
            .map(|metadata| (metadata.len(), metadata.modified().ok()));
        hasher.update(format!("{file:?}{state:?}").as_bytes());
    }
    hasher.finalize().to_string()
}

/// Waits until no other process or thread holds `path`, and holds it until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(path)
        .map_err(Error::io(path))?;
    file.lock().map_err(Error::io(path))?;
    Ok(file)
}
