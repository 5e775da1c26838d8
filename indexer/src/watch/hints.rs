//! From the system's events to the paths that are worth a look.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use notegraph_vault::path::{is_dotted, nfc, normalize, parent};
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::index::Index;

/// A save is taken to be over after this long without an event. By then its stamp is no longer
/// [racy](notegraph_vault::Stamp::is_racy), so the next scan need not read the note again.
const QUIET: Duration = Duration::from_millis(12);
/// The same for a note that is missing or empty, as it is halfway through many editors' saves.
/// Indexing that state would throw its vectors away.
const QUIET_IF_GONE: Duration = Duration::from_millis(150);
/// A stream of events delays a look by no more than this.
const LONGEST_BURST: Duration = Duration::from_millis(300);
/// Past this many paths, one scan of everything is cheaper.
const MAX_PATHS: usize = 1000;

#[derive(Debug, PartialEq)]
pub(super) enum Hint {
    /// This file or folder may have changed.
    Path(String),
    /// Anything may have, and new folders may be unwatched.
    Lost,
    /// Events can no longer be relied on.
    Broken,
    Stop,
}

/// Sends hints about `root` for as long as the result is kept.
pub(super) fn subscribe(root: &Path, hints: Sender<Hint>) -> notify::Result<RecommendedWatcher> {
    let base = root.to_owned();
    let handler = move |event| {
        hints_of(&base, event)
            .into_iter()
            .for_each(|hint| drop(hints.send(hint)))
    };
    // With the default kinds, our own reads would make events.
    let config = Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(handler, config)?;
    watcher.watch(root, RecursiveMode::Recursive)?;
    Ok(watcher)
}

pub(super) fn hints_of(root: &Path, event: notify::Result<Event>) -> Vec<Hint> {
    let event = match event {
        Ok(event) if !event.need_rescan() => event,
        Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
            return vec![Hint::Broken];
        }
        _ => return vec![Hint::Lost],
    };
    let hint = |file: &Path| {
        // Some systems report a folder along with each file that changes in it.
        if matches!(
            event.kind,
            EventKind::Modify(ModifyKind::Any | ModifyKind::Data(_))
        ) && file.is_dir()
        {
            return None;
        }
        let Ok(inside) = file.strip_prefix(root) else {
            return Some(Hint::Lost);
        };
        let path = nfc(&inside
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"))
        .into_owned();
        // Of all that git and Obsidian write in their folders, only the settings that are read count.
        if is_dotted(parent(&path)) && !notegraph_vault::is_settings_file(&path) {
            return None;
        }
        let is_plain = !path.is_empty() && normalize(&path).is_ok_and(|normal| normal == path);
        Some(if is_plain {
            Hint::Path(path)
        } else {
            Hint::Lost
        })
    };
    event.paths.iter().filter_map(|file| hint(file)).collect()
}

/// The hints of one save, or of one stretch of a long run of changes.
#[derive(Debug, Default)]
pub(super) struct Burst {
    pub paths: BTreeSet<String>,
    /// There were more paths than are listed.
    pub overflowed: bool,
    pub lost: bool,
    pub broken: bool,
    pub stop: bool,
}

impl Burst {
    /// Waits up to `patience` for a hint, and then for the hints that follow it.
    pub fn gather(inbox: &Receiver<Hint>, patience: Duration, index: &Index) -> Option<Self> {
        let mut burst = Self::default();
        burst.add(inbox.recv_timeout(patience).ok()?);
        let end = Instant::now() + LONGEST_BURST;
        let next = |quiet: Duration| {
            inbox
                .recv_timeout(quiet.min(end.checked_duration_since(Instant::now())?))
                .ok()
        };
        while let Some(hint) =
            next(QUIET).or_else(|| burst.lacks_a_note(index).then(|| next(QUIET_IF_GONE))?)
        {
            burst.add(hint);
        }
        Some(burst)
    }

    fn add(&mut self, hint: Hint) {
        match hint {
            Hint::Path(_) if self.paths.len() >= MAX_PATHS => self.overflowed = true,
            Hint::Path(path) => drop(self.paths.insert(path)),
            Hint::Lost => self.lost = true,
            Hint::Broken => self.broken = true,
            Hint::Stop => self.stop = true,
        }
    }

    fn lacks_a_note(&self, index: &Index) -> bool {
        let Ok(catalog) = index.catalog() else {
            return false;
        };
        let mut notes = self
            .paths
            .iter()
            .filter(|path| catalog.note_at(path).is_some());
        notes.any(|path| {
            !index
                .vault()
                .disk_path(path)
                .metadata()
                .is_ok_and(|file| file.len() > 0)
        })
    }
}
