//! How runs are kept, and for how long.
//!
//! Under the vault's data folder, `history/runs/ID/` holds `run.json`, and a file for each set and
//! proposal with the bytes of its edits. Every file starts with its format, and those with edits end in
//! a checksum, so that a damaged one is never written into a note.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use notegraph_vault::{ContentHash, Error, Result, read_if_present, write_private};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::run::Journal;
use super::{History, Run};

const FORMAT: u64 = 1;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A run is kept for this many days after it was last touched.
pub const KEPT_DAYS: u32 = 90;
/// This many of the latest runs with edits are kept whatever their age.
pub const KEPT_RUNS: usize = 100;
/// Past this size the oldest runs go, but never one touched in the last day.
pub const KEPT_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    content: T,
}

pub(super) fn write_packed(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = postcard::to_extend(&(FORMAT, value), Vec::new());
    let mut bytes = bytes.map_err(|_| Error::HistoryDamaged(path.to_owned()))?;
    bytes.extend(ContentHash::of(&bytes).as_bytes());
    write_private(path, &bytes)
}

pub(super) fn read_packed<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let damaged = |_| Error::HistoryDamaged(path.to_owned());
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    let (format, rest) = postcard::take_from_bytes(&bytes).map_err(damaged)?;
    check_format(path, format)?;
    let (value, sum) = postcard::take_from_bytes(rest).map_err(damaged)?;
    // Format 1 does not require the checksum.
    let is_whole =
        sum.is_empty() || sum == ContentHash::of(&bytes[..bytes.len() - sum.len()]).as_bytes();
    if is_whole {
        Ok(value)
    } else {
        Err(Error::HistoryDamaged(path.to_owned()))
    }
}

fn check_format(path: &Path, found: u64) -> Result<()> {
    if found > FORMAT {
        Err(Error::NewerFormat {
            file: path.to_owned(),
            found,
        })
    } else {
        Ok(())
    }
}

impl History<'_> {
    pub(super) fn journal_file(&self) -> PathBuf {
        self.folder.join("journal")
    }

    pub(super) fn run_folder(&self, id: &str) -> PathBuf {
        self.folder.join("runs").join(id)
    }

    pub(super) fn set_file(&self, id: &str, set: usize) -> PathBuf {
        self.run_folder(id).join(format!("set-{set}"))
    }

    pub(super) fn proposal_file(&self, id: &str, proposal: usize) -> PathBuf {
        self.run_folder(id).join(format!("proposal-{proposal}"))
    }

    pub(super) fn ids(&self) -> Vec<String> {
        let folders = fs::read_dir(self.run_folder(""))
            .into_iter()
            .flatten()
            .flatten();
        folders
            .filter_map(|folder| folder.file_name().into_string().ok())
            .collect()
    }

    /// The run with exactly this id.
    pub fn load(&self, id: &str) -> Result<Run> {
        let file = self.run_folder(id).join("run.json");
        let is_id = (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let bytes = if is_id { read_if_present(&file)? } else { None };
        let bytes = bytes.ok_or_else(|| Error::RunNotFound(id.chars().take(64).collect()))?;
        let damaged = |_| Error::HistoryDamaged(file.clone());
        let stored: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        check_format(&file, stored["format"].as_u64().unwrap_or_default())?;
        serde_json::from_value(stored).map_err(damaged)
    }

    pub(super) fn save(&self, run: &Run) -> Result<()> {
        let file = self.run_folder(&run.id).join("run.json");
        let json = serde_json::to_vec(&Versioned {
            format: FORMAT,
            content: run,
        });
        write_private(
            &file,
            &json.map_err(|_| Error::HistoryDamaged(file.clone()))?,
        )
    }

    /// The time in microseconds, or just after the last turn if the clock has been set back. The lock
    /// must be held.
    pub(super) fn next_turn(&self) -> i64 {
        let file = self.folder.join("turn");
        let last = fs::read(&file)
            .ok()
            .and_then(|bytes| Some(i64::from_le_bytes(bytes.try_into().ok()?)));
        let turn = jiff::Timestamp::now()
            .as_microsecond()
            .max(last.unwrap_or(0).saturating_add(1));
        // Without the file, the clock alone decides.
        let _ = fs::write(file, turn.to_le_bytes());
        turn
    }

    /// Reads every run and its edits, and returns what is wrong with those that cannot be undone.
    pub fn verify(&self) -> Vec<Error> {
        let read = |id: &String| {
            let sets = self.load(id)?.sets.len();
            (0..sets).try_for_each(|set| read_packed::<Journal>(&self.set_file(id, set)).map(drop))
        };
        let mut faults: Vec<_> = self.ids().iter().filter_map(|id| read(id).err()).collect();
        // A run that is being started or edited has not all its files yet.
        faults.retain(|fault| {
            !matches!(fault, Error::RunNotFound(_)) && !self.journal_file().exists()
        });
        faults
    }

    /// Forgets the runs that are past keeping, looking at most once a day. The lock must be held.
    pub(super) fn prune(&self, now: SystemTime) -> Result<()> {
        let marker = self.folder.join("pruned");
        let age = |path: &Path| {
            now.duration_since(fs::metadata(path).ok()?.modified().ok()?)
                .ok()
        };
        if age(&marker).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        let mut ids = self.ids();
        let turn = |id: &str| self.load(id).map_or(0, |run| run.last_turn());
        ids.sort_by_cached_key(|id| (std::cmp::Reverse(turn(id)), age(&self.run_folder(id))));
        let (mut with_edits, mut bytes) = (0, 0);
        for folder in ids.iter().map(|id| self.run_folder(id)) {
            let age = age(&folder).unwrap_or_default();
            let files = fs::read_dir(&folder).into_iter().flatten().flatten();
            let sizes: Vec<_> = files
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .collect();
            bytes += sizes.iter().sum::<u64>();
            with_edits += usize::from(sizes.len() > 1);
            let is_old = age > DAY * KEPT_DAYS && (sizes.len() <= 1 || with_edits > KEPT_RUNS);
            if is_old || (bytes > KEPT_BYTES && age > DAY) {
                fs::remove_dir_all(&folder).map_err(Error::io("remove", &folder))?;
            }
        }
        write_private(&marker, b"")
    }
}
