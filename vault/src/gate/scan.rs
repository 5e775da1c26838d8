//! Scanning a vault, and sharing what was found between threads and processes.

use std::sync::atomic::Ordering;
use std::sync::{RwLockReadGuard, RwLockWriteGuard};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Visibility;
use super::outline::{Epoch, Fingerprint};
use super::record::{Kind, Record};
use super::rules::is_rule_name;
use super::state::{STATE_FILE, State};
use super::survey::{self, Trust};
use super::walk::{Listing, offloaded_name};
use crate::path::{self, file_name, parent};
use crate::{Error, Result, Stamp, Vault, home};

/// How much of the vault to look at.
#[derive(Debug, Clone, Copy)]
pub enum Scope<'a> {
    /// Everything.
    All,
    /// Everything, at the person's own request: hiding that was only being held is let go.
    Release,
    /// These files or folders. It becomes [`All`](Self::All) when a rule file changed, when the
    /// change touches something hidden, or when they are so many that that is quicker.
    Paths(&'a [String]),
}

/// What is in a vault, or in part of it, in order of path.
#[derive(Debug, Clone, Default)]
pub struct Scan {
    /// The paths that this scan speaks for, with all beneath them; `None` for the whole vault.
    /// Whatever lay there and is not in `files` is gone or hidden.
    pub within: Option<Vec<String>>,
    /// Visible notes and attachments.
    pub files: Vec<Entry>,
    /// Hidden files, for the person alone. Dot-folders are not entered.
    pub hidden: Vec<Hidden>,
    /// What could not be read.
    pub skipped: Vec<Skipped>,
    /// Under [`Scope::Release`], the files that stopped being hidden since the last such scan.
    pub released: Vec<String>,
    /// What was hidden at the time.
    pub epoch: Epoch,
    /// After a scan of the whole vault, what [`Vault::scan_if_changed`] compares with.
    pub fingerprint: Option<Fingerprint>,
}

/// A visible file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Its vault path.
    pub path: String,
    /// Note or attachment.
    pub kind: FileKind,
    /// Changes whenever the file does.
    pub stamp: Stamp,
    /// A cloud drive holds the content. Keep what is known of it, and do not read it.
    pub offloaded: bool,
}

/// What a visible file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    /// Markdown.
    Note,
    /// Anything else.
    Attachment,
}

/// A hidden file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hidden {
    /// Its vault path.
    pub path: String,
    /// What hides it, in the same words for all files under one rule.
    pub reason: String,
}

/// Something that was passed over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    /// Its vault path.
    pub path: String,
    /// Why.
    pub reason: String,
}

impl Scan {
    fn add(&mut self, (path, record): (&String, &Record)) {
        let (path, found) = (path.clone(), &record.found);
        match (record.visibility(), found.kind) {
            (Visibility::Skipped(reason), _) => self.skipped.push(Skipped { path, reason }),
            (_, Kind::Folder | Kind::Control) => {}
            (Visibility::Hidden(reason), _) => self.hidden.push(Hidden { path, reason }),
            (_, kind) => {
                let kind = if kind == Kind::Note {
                    FileKind::Note
                } else {
                    FileKind::Attachment
                };
                self.files.push(Entry {
                    path,
                    kind,
                    stamp: found.stamp,
                    offloaded: found.offloaded,
                });
            }
        }
    }
}

impl Vault {
    /// Lists the vault's files. Only those whose stamp changed since the last scan are opened.
    pub fn scan(&self, scope: Scope) -> Result<Scan> {
        let trust = match scope {
            Scope::Release => Trust::Release,
            _ => Trust::Nothing,
        };
        let mut state = self.state_mut(trust)?;
        // The gate, or another process, may have seen a change in hiding that this caller has not.
        if let Scope::Paths(hints) = scope
            && self.reported.load(Ordering::Relaxed) == state.epoch
            && let Some(within) = self.survey_paths(&mut state, hints)?
        {
            let mut scan = Scan::default();
            let files = within.iter().flat_map(|path| state.under(path));
            files.for_each(|file| scan.add(file));
            scan.within = Some(within);
            scan.epoch = Epoch(state.epoch);
            return Ok(scan);
        }
        self.scan_all(&mut state, trust, None)
    }

    /// A scan of everything, or `None` if the vault is just as it was at the scan that gave
    /// `fingerprint`. That takes a listing of its folders and no more.
    pub fn scan_if_changed(&self, fingerprint: Fingerprint) -> Result<Option<Scan>> {
        // Taken first, so that no other thread learns something newer than the listing.
        let mut state = self.lock_state();
        let listing = survey::list(self.root())?;
        if self.is_unchanged(&listing, fingerprint) {
            return Ok(None);
        }
        self.follow_other_processes(&mut state, Trust::Nothing)?;
        let scan = self.scan_all(&mut state, Trust::Nothing, Some(listing));
        scan.map(Some)
    }

    fn scan_all(&self, state: &mut State, trust: Trust, listing: Option<Listing>) -> Result<Scan> {
        let mut scan = Scan {
            released: self.survey(state, trust, listing)?,
            epoch: Epoch(state.epoch),
            fingerprint: Fingerprint::of_state(state),
            ..Scan::default()
        };
        state.stored.records.iter().for_each(|file| scan.add(file));
        self.reported.store(state.epoch, Ordering::Relaxed);
        Ok(scan)
    }

    /// Updates the state for these paths, or for everything.
    ///
    /// The state comes back still locked. Once it is let go, another thread may replace it with
    /// what another process has stored, which can be older.
    pub(crate) fn catch_up(
        &self,
        paths: Option<&[String]>,
        trust: Trust,
    ) -> Result<RwLockWriteGuard<'_, State>> {
        let mut state = self.state_mut(trust)?;
        match paths {
            Some(paths) if self.survey_paths(&mut state, paths)?.is_some() => {}
            _ => drop(self.survey(&mut state, trust, None)?),
        }
        Ok(state)
    }

    fn survey_paths(&self, state: &mut State, hints: &[String]) -> Result<Option<Vec<String>>> {
        if state.file.is_none()
            || !self.root().is_dir()
            || state.stored.rules.are_stale(self.root(), self.home())
        {
            return Ok(None);
        }
        // A path looked up alone costs as much as some sixteen met on a walk.
        if hints.len() > 64 + state.stored.records.len() / 16 {
            return Ok(None);
        }
        let mut paths = Vec::new();
        for hint in hints.iter().filter_map(|hint| path::normalize(hint).ok()) {
            let name = file_name(&hint);
            let hint = path::join(parent(&hint), offloaded_name(name).unwrap_or(name));
            // Of what starts with a dot only rule files count, and they rule the folder outside it.
            let outside: Vec<_> = hint
                .split('/')
                .take_while(|part| !part.starts_with('.'))
                .collect();
            if hint.is_empty()
                || (is_rule_name(file_name(&hint)) && !state.stored.rules.knows(&hint))
                || state
                    .stored
                    .rules
                    .appeared_in(self.root(), &state.spelling(&outside.join("/")))
            {
                return Ok(None);
            }
            paths.extend(Some(hint).filter(|hint| !path::is_dotted(hint)));
        }
        survey::paths(self.root(), state, &paths)
    }

    /// Surveys everything, from a `listing` if one has just been made, and stores the result.
    /// Returns what a release let go.
    fn survey(
        &self,
        state: &mut State,
        trust: Trust,
        mut listing: Option<Listing>,
    ) -> Result<Vec<String>> {
        let file = self.data_dir().join(STATE_FILE);
        let mut tries = 0;
        loop {
            let listing = listing
                .take()
                .map_or_else(|| survey::list(self.root()), Ok)?;
            let Some(mut after) =
                survey::everything(self.root(), self.home(), listing, state, trust)?
            else {
                return Ok(Vec::new());
            };
            let mut released = Vec::new();
            if trust == Trust::Release {
                released.extend(std::mem::take(&mut after.stored.released));
                after = State::new(after.stored);
            }
            if state.file.is_some() && after.stored == state.stored {
                return Ok(released);
            }
            home::create_private_dir(self.data_dir())?;
            let _lock = home::lock_file(&self.data_dir().join("gate.lock"))?;
            // What another process decided meanwhile must be built upon, not overwritten.
            if trust != Trust::Release && tries < 3 && state.is_outdated(&file) {
                (*state, tries) = (State::load(&file)?, tries + 1);
                continue;
            }
            self.remember_place()?;
            after.save(&file)?;
            *state = after;
            return Ok(released);
        }
    }

    pub(crate) fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state
            .read()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// The state, with what other processes have decided about hiding.
    pub(crate) fn state_mut(&self, trust: Trust) -> Result<RwLockWriteGuard<'_, State>> {
        let mut state = self.lock_state();
        self.follow_other_processes(&mut state, trust)?;
        Ok(state)
    }

    fn lock_state(&self) -> RwLockWriteGuard<'_, State> {
        let state = self.state.write();
        state.unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn follow_other_processes(&self, state: &mut State, trust: Trust) -> Result<()> {
        let file = self.data_dir().join(STATE_FILE);
        if state.is_outdated(&file) {
            let is_first_look = state.epoch == 0;
            *state = match State::load(&file) {
                Err(Error::GateDamaged(_)) if trust == Trust::Release => State::default(),
                loaded => loaded?,
            };
            if is_first_look {
                self.reported.store(state.epoch, Ordering::Relaxed);
            }
        }
        Ok(())
    }
}
