//! Finds a model's files: in a folder, in the Hugging Face cache, or on the hub.
//!
//! Downloads are plain HTTPS requests into the cache's usual layout, so other tools share the files. The
//! hub's own client is not used because it has no timeouts and reports telemetry unless the environment of
//! the whole process forbids it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};

use crate::error::root_cause;
use crate::{Error, LoadOptions, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the hub may stay silent, before an answer or within one.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// The files that a back end reads.
pub(crate) struct Wanted<'a> {
    pub(crate) required: &'a [&'a str],
    pub(crate) optional: &'a [&'a str],
}

impl Wanted<'_> {
    pub(crate) fn paths(&self, folder: &Path) -> Vec<PathBuf> {
        self.required
            .iter()
            .chain(self.optional)
            .map(|file| folder.join(file))
            .collect()
    }
}

/// Calls `open` on the folder that holds the files of `spec`. If it finds a downloaded file damaged, that
/// file is fetched again, once.
pub(crate) fn open<T>(
    spec: &str,
    wanted: &Wanted,
    options: &LoadOptions,
    open: impl Fn(&Path) -> Result<T>,
) -> Result<T> {
    if !is_id(spec) {
        return open(&folder(spec, wanted)?);
    }
    let repository = Repository {
        id: spec,
        hub: &options.hub_url,
        root: options
            .hub_cache
            .join(format!("models--{}", spec.replace('/', "--"))),
    };
    let may_download = options.download && !is_offline();
    let cached = repository.snapshot().filter(|(_, folder)| {
        wanted
            .required
            .iter()
            .all(|file| folder.join(file).is_file())
    });
    let folder = match cached {
        Some((commit, folder)) => {
            if may_download
                && wanted
                    .optional
                    .iter()
                    .any(|file| !repository.knows(&commit, file))
            {
                // Another tool fetched part of the model. Without a network, that part has to do.
                let _ = repository.download(wanted, options, None);
            }
            folder
        }
        None if Path::new(spec).is_dir() => return open(&folder(spec, wanted)?),
        None if may_download => repository.download(wanted, options, None)?,
        None => {
            return Err(Error::NotDownloaded {
                model: spec.to_owned(),
            });
        }
    };
    let mut fetched = Vec::new();
    loop {
        match open(&folder) {
            Err(Error::Damaged { path, .. }) if may_download && !fetched.contains(&path) => {
                repository.download(wanted, options, Some(&path))?;
                fetched.push(path);
            }
            result => return result,
        }
    }
}

fn folder(spec: &str, wanted: &Wanted) -> Result<PathBuf> {
    let unknown = |reason| Error::UnknownModel {
        model: spec.to_owned(),
        reason,
    };
    let folder = fs::canonicalize(spec)
        .map_err(|_| unknown("it is neither a folder nor a model id".to_owned()))?;
    match wanted
        .required
        .iter()
        .find(|file| !folder.join(file).is_file())
    {
        Some(file) => Err(unknown(format!("the folder has no {file}"))),
        None => Ok(folder),
    }
}

fn is_id(spec: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    spec.split_once('/')
        .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

/// An environment variable, unless it is empty.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

pub(crate) fn default_url() -> String {
    variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned())
}

pub(crate) fn default_cache() -> PathBuf {
    let path = |name| variable(name).map(PathBuf::from);
    path("HF_HUB_CACHE")
        .or_else(|| path("HF_HOME").map(|home| home.join("hub")))
        .unwrap_or_else(|| {
            let caches = path("XDG_CACHE_HOME")
                .unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"));
            caches.join("huggingface/hub")
        })
}

/// One model's part of the cache.
struct Repository<'a> {
    id: &'a str,
    hub: &'a str,
    root: PathBuf,
}

impl Repository<'_> {
    /// The commit that the cache has of the main branch, and its folder.
    fn snapshot(&self) -> Option<(String, PathBuf)> {
        let commit = fs::read_to_string(self.root.join("refs/main"))
            .ok()?
            .trim()
            .to_owned();
        let folder = self.root.join("snapshots").join(&commit);
        is_commit(&commit).then_some((commit, folder))
    }

    /// Where the cache notes that the hub has no such file.
    fn absence(&self, commit: &str, file: &str) -> PathBuf {
        self.root.join(".no_exist").join(commit).join(file)
    }

    fn knows(&self, commit: &str, file: &str) -> bool {
        self.root
            .join("snapshots")
            .join(commit)
            .join(file)
            .is_file()
            || self.absence(commit, file).exists()
    }

    /// Fetches the files that the cache lacks, and the `damaged` one.
    fn download(
        &self,
        wanted: &Wanted,
        options: &LoadOptions,
        damaged: Option<&Path>,
    ) -> Result<PathBuf> {
        let commit = match self.snapshot() {
            Some((commit, _)) => commit,
            None => self.latest_commit()?,
        };
        let folder = self.root.join("snapshots").join(&commit);
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let _lock = crate::prepared::lock(&self.root.join("notegraph.lock"))?;
        let client = self.client()?;
        for file in wanted.optional.iter().chain(wanted.required) {
            let (path, required) = (folder.join(file), wanted.required.contains(file));
            let is_missing = if required {
                !path.is_file()
            } else {
                !self.knows(&commit, file)
            };
            if (is_missing || damaged == Some(&path))
                && !self.fetch(&client, &commit, file, &path, options)?
            {
                if required {
                    return Err(self.unknown(format!("the hub has no {file} for it")));
                }
                write(&self.absence(&commit, file), "")?;
            }
        }
        if self.snapshot().is_none() {
            write(&self.root.join("refs/main"), &commit)?;
        }
        Ok(folder)
    }

    fn latest_commit(&self) -> Result<String> {
        let request = self.client()?.head(self.url("main", "config.json"));
        let response = request
            .send()
            .map_err(|error| self.failed(root_cause(&error)))?;
        if is_absent(response.status()) || response.status() == StatusCode::FORBIDDEN {
            return Err(self.unknown(format!("the hub answered {}", response.status())));
        }
        let commit = response
            .headers()
            .get("x-repo-commit")
            .and_then(|value| value.to_str().ok());
        let commit = commit.filter(|commit| is_commit(commit)).map(str::to_owned);
        commit.ok_or_else(|| {
            self.failed(format!(
                "the hub answered {} and named no commit",
                response.status()
            ))
        })
    }

    /// Returns whether the hub has the file.
    fn fetch(
        &self,
        client: &Client,
        commit: &str,
        file: &str,
        path: &Path,
        options: &LoadOptions,
    ) -> Result<bool> {
        let response = client
            .get(self.url(commit, file))
            .send()
            .map_err(|error| self.failed(root_cause(&error)))?;
        if is_absent(response.status()) {
            return Ok(false);
        } else if !response.status().is_success() {
            return Err(self.failed(format!("the hub answered {} for {file}", response.status())));
        }
        // The lock makes a fixed name safe, and a download that is killed leaves one stray file at most.
        let partial = self.root.join("notegraph.partial");
        // Half a model must not keep a disk full.
        self.receive(response, file, &partial, options)
            .inspect_err(|_| drop(fs::remove_file(&partial)))?;
        create_parent(path)?;
        fs::rename(&partial, path).map_err(Error::io(path))?;
        Ok(true)
    }

    fn receive(
        &self,
        mut response: Response,
        file: &str,
        partial: &Path,
        options: &LoadOptions,
    ) -> Result<()> {
        let mut out = File::create(partial).map_err(Error::io(partial))?;
        let (mut done, total) = (0, response.content_length().unwrap_or(0));
        let mut buffer = vec![0; 1 << 18];
        while let read @ 1.. = response
            .read(&mut buffer)
            .map_err(|error| self.failed(root_cause(&error)))?
        {
            out.write_all(&buffer[..read]).map_err(Error::io(partial))?;
            done += read as u64;
            if let Some(progress) = &options.progress {
                progress(file, done, total);
            }
        }
        out.sync_all().map_err(Error::io(partial))
    }

    fn client(&self) -> Result<Client> {
        let builder = Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(READ_TIMEOUT);
        builder
            .user_agent("notegraph")
            .build()
            .map_err(|error| self.failed(root_cause(&error)))
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!(
            "{}/{}/resolve/{revision}/{file}",
            self.hub.trim_end_matches('/'),
            self.id
        )
    }

    fn failed(&self, reason: String) -> Error {
        Error::Download {
            model: self.id.to_owned(),
            reason,
        }
    }

    fn unknown(&self, reason: String) -> Error {
        Error::UnknownModel {
            model: self.id.to_owned(),
            reason,
        }
    }
}

fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit())
}

/// The hub answers 401 for a model that does not exist, so as not to reveal private ones.
fn is_absent(status: StatusCode) -> bool {
    [StatusCode::NOT_FOUND, StatusCode::UNAUTHORIZED].contains(&status)
}

fn create_parent(path: &Path) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .map_err(Error::io(path))
}

fn write(path: &Path, text: &str) -> Result<()> {
    create_parent(path)?;
    fs::write(path, text).map_err(Error::io(path))
}
