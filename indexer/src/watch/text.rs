//! The thread that takes the lease, decides where to look and commits text.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use notegraph_vault::Scope;
use notify::RecommendedWatcher;

use super::documents::Reading;
use super::hints::{Burst, Hint, subscribe};
use super::system::{Identity, identity, is_remote, release_memory};
use super::vectors::Embedding;
use super::{Reporter, WatchEvent, WatchMode, WatchOptions};
use crate::batches::EmbedOptions;
use crate::error::{Error, Result};
use crate::index::Index;
use crate::locks::Lease;

/// How often a watcher on standby asks for the lease.
const STANDBY: Duration = Duration::from_millis(250);
/// How often to check what makes no event: the vault's own folder, rules outside it, and work that
/// other processes have queued.
const TICK: Duration = Duration::from_secs(1);
/// The least time between scans of everything, and its least ratio to the time that one takes.
const POLL: (Duration, u32) = (Duration::from_secs(1), 20);
/// The same while events seem to work. Those scans are how a silent file system is found out.
const AUDIT: (Duration, u32) = (Duration::from_secs(60), 1000);
/// A purge holds up saves, so it waits until there has been none for this long.
const PURGE_AFTER: Duration = Duration::from_secs(10);

/// Keeps the index current until [`Hint::Stop`].
pub(super) fn keep(
    index: Arc<Index>,
    options: WatchOptions,
    (hints, inbox): (Sender<Hint>, Receiver<Hint>),
    reporter: Arc<Reporter>,
) -> Result<()> {
    let mut keeper = Keeper {
        index_folder: identity(index.dir()),
        root: None,
        events: None,
        polls: options.poll || is_remote(index.vault().root()),
        new_folders: Vec::new(),
        last_change: Instant::now(),
        last_scan: (Instant::now(), Duration::ZERO),
        has_failed: false,
        index,
        options,
        hints,
        reporter,
    };
    // Before the lease, because queries stop looking for changes themselves once it is held.
    keeper.update(Scope::All);
    let lease = loop {
        keeper.check_index()?;
        if let Some(lease) = keeper.index.try_watch_lease()? {
            break lease;
        }
        keeper.reporter.set_mode(WatchMode::Standby);
        keeper.stand_by();
        if inbox.recv_timeout(STANDBY).is_ok() {
            return Ok(());
        }
    };
    keeper.lead(lease, &inbox)
}

struct Keeper {
    index: Arc<Index>,
    options: WatchOptions,
    hints: Sender<Hint>,
    reporter: Arc<Reporter>,
    index_folder: Identity,
    /// The folder that `events` come from.
    root: Identity,
    events: Option<RecommendedWatcher>,
    /// Whether events, if there are any, cannot be relied on.
    polls: bool,
    /// A file put in a new folder before the system watches it makes no event, so it gets a second look.
    new_folders: Vec<String>,
    last_change: Instant,
    /// When the last scan of everything ended, and how long one that finds nothing takes.
    last_scan: (Instant, Duration),
    has_failed: bool,
}

impl Keeper {
    /// Does the work, by scanning, only while the holder of the lease is suspended or failing.
    fn stand_by(&mut self) {
        if self.index.is_watched() {
            self.reporter
                .set_problem(|state| &mut state.text_problem, None);
        } else if self.is_due(POLL) {
            self.update(Scope::All);
            let options = EmbedOptions {
                download: false,
                deadline: Some(Instant::now() + TICK),
                batch_seconds: 0.5,
            };
            // What stays without a vector is counted as pending.
            let _ = self.index.writer().embed(options, |_| true);
        }
    }

    fn lead(&mut self, mut lease: Lease, inbox: &Receiver<Hint>) -> Result<()> {
        let mut is_working = !self.has_failed;
        lease.set_working(is_working);
        let embedding = Embedding::start(self.index.clone(), &self.reporter);
        let mut burst = Some(Burst {
            lost: true,
            ..Burst::default()
        });
        let (mut tick, reading) = (Instant::now() + TICK, Reading::default());
        loop {
            self.check_index()?;
            let is_audit = burst.is_none() && self.is_scan_due() && !self.has_failed;
            let mut missed = false;
            match burst {
                Some(Burst { stop: true, .. }) => return Ok(()),
                Some(burst) => {
                    embedding.around(Vec::from_iter(burst.paths.clone()), || self.follow(burst))
                }
                None => {
                    missed = self.look_around() && is_audit;
                    // Another process may have queued passages.
                    embedding.around(Vec::new(), || {});
                    if self.last_change.elapsed() < 3 * TICK {
                        release_memory();
                    }
                    tick = Instant::now() + TICK;
                }
            }
            if is_working == self.has_failed {
                is_working = !is_working;
                lease.set_working(is_working);
            }
            reading.resume(&self.index, &self.reporter);
            self.reporter.set_mode(if self.is_polling() {
                WatchMode::Polling
            } else {
                WatchMode::Events
            });
            let patience = tick.checked_duration_since(Instant::now());
            burst = patience.and_then(|patience| Burst::gather(inbox, patience, &self.index));
            // The scan found a change, and no event for it has come since.
            self.polls |= missed && burst.is_none();
        }
    }

    /// Commits what a burst points at.
    fn follow(&mut self, burst: Burst) {
        self.polls |= burst.broken;
        let paths = Vec::from_iter(burst.paths);
        if burst.lost {
            self.subscribe();
        }
        let is_everything = burst.lost || burst.overflowed || self.has_failed;
        self.update(if is_everything {
            Scope::All
        } else {
            Scope::Paths(&paths)
        });
        let vault = self.index.vault();
        self.new_folders.extend(
            paths
                .iter()
                .filter(|path| vault.disk_path(path).is_dir())
                .cloned(),
        );
    }

    /// Checks what makes no event, and returns whether a note had changed in the vault as we knew it.
    fn look_around(&mut self) -> bool {
        if identity(self.index.vault().root()) != self.root {
            self.follow(Burst {
                lost: true,
                ..Burst::default()
            });
            return false;
        }
        let folders = std::mem::take(&mut self.new_folders);
        // Even with no paths this notices changed rules, and then scans everything.
        self.update(Scope::Paths(&folders));
        let changed = self.is_scan_due() && self.update(Scope::All);
        if self.last_change.elapsed() >= PURGE_AFTER
            && let Err(error) = self.index.writer().purge()
        {
            self.fail(&error);
        }
        changed
    }

    fn subscribe(&mut self) {
        let root = self.index.vault().root();
        self.root = identity(root);
        // Dropped first, because the system limits how many folders a user may watch.
        self.events = None;
        self.events = (!self.options.poll)
            .then(|| subscribe(root, self.hints.clone()).ok())
            .flatten();
    }

    fn is_polling(&self) -> bool {
        self.polls || (self.events.is_none() && self.root.is_some())
    }

    fn is_scan_due(&self) -> bool {
        self.is_due(if self.is_polling() || self.has_failed {
            POLL
        } else {
            AUDIT
        })
    }

    fn is_due(&self, (least, ratio): (Duration, u32)) -> bool {
        self.last_scan.0.elapsed() >= least.max(self.last_scan.1 * ratio)
    }

    /// Returns whether a note had changed. After a failure, only a scan of everything makes up for it.
    fn update(&mut self, scope: Scope) -> bool {
        let is_everything = matches!(scope, Scope::All);
        if self.has_failed && !is_everything {
            return false;
        }
        let start = Instant::now();
        let outcome = self
            .index
            .writer()
            .update(scope)
            .map(|(updated, _)| (updated.added, updated.changed, updated.removed));
        if is_everything {
            let found_nothing = matches!(outcome, Ok((0, 0, 0)));
            self.last_scan = (
                Instant::now(),
                if found_nothing {
                    start.elapsed()
                } else {
                    self.last_scan.1
                },
            );
        }
        let Ok((added, changed, removed)) = outcome.inspect_err(|error| self.fail(error)) else {
            return false;
        };
        self.has_failed = false;
        self.reporter
            .set_problem(|state| &mut state.text_problem, None);
        if added + changed + removed == 0 {
            return false;
        }
        self.last_change = Instant::now();
        self.reporter.tell(WatchEvent::Updated {
            added,
            changed,
            removed,
        });
        true
    }

    fn fail(&mut self, error: &Error) {
        (self.has_failed, self.last_change) = (true, Instant::now());
        self.reporter
            .set_problem(|state| &mut state.text_problem, Some(error));
    }

    /// With its folder gone, this process would go on with a database that no other sees, and write
    /// keywords and vectors for it among the files of the new one. A damaged one is replaced
    /// only by a process that opens it.
    fn check_index(&self) -> Result<()> {
        self.index.stores().store.check_unharmed()?;
        if identity(self.index.dir()) == self.index_folder {
            Ok(())
        } else {
            Err(Error::Removed)
        }
    }
}
