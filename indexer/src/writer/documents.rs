//! Reads the documents that a scan has queued: after the notes, and never under the commit lock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use notegraph_extract::canvas::{CardKind, Plan};
use notegraph_extract::{Error as Unreadable, Format, Settings};
use notegraph_vault::path::{file_name, nfc};
use notegraph_vault::{Entry, Gate, Stamp};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::draft::Draft;
use crate::error::Result;
use crate::locks::Lease;
use crate::store::Commit;
use crate::store::documents::{Arrow, Reading, Record, State, known, records};
use crate::stores::Stores;

/// A query starts on documents for this long, and gives each as long again.
const QUERY_TIME: Duration = Duration::from_millis(500);
/// The largest document that a query reads.
const QUERY_BYTES: u64 = 2 << 20;
/// How much text, and how much time, one commit waits for.
const BATCH: (usize, Duration) = (8 << 20, Duration::from_secs(1));

/// Which files are documents under the user's settings, and which of them have changed.
pub(crate) struct KnownDocuments {
    settings: Settings,
    records: FxHashMap<String, Record>,
}

impl KnownDocuments {
    pub fn load(stores: &Stores) -> Result<Self> {
        let records = stores.store.read(|db| records(db, true))?;
        let records = records
            .into_iter()
            .map(|record| (record.path.clone(), record))
            .collect();
        Ok(Self {
            settings: Settings::of(stores.vault.home())?,
            records,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.records.keys()
    }

    /// Whether an earlier release read some document, with a reader that has changed since.
    pub fn has_outdated(&self) -> bool {
        let mut records = self.records.values();
        records.any(|record| !record.recipe.starts_with(&reader(&record.path)))
    }

    pub fn takes(&self, path: &str) -> bool {
        Format::of(path).is_some_and(|format| format != Format::Image || self.settings.ocr)
    }

    /// A record for each of `files` that must be read, and the path that it was moved from.
    pub fn changed(&self, files: &[Entry], removed: &[String]) -> Vec<(Record, Option<String>)> {
        let identity = |path: &str, stamp: Stamp| {
            // Windows lists no inode numbers, so there a moved file must keep its name.
            let name = (stamp.inode == 0).then(|| file_name(path).to_owned());
            (
                Format::of(path),
                stamp.inode,
                name,
                stamp.size,
                stamp.mtime_ns,
            )
        };
        let gone = removed.iter().filter_map(|path| self.records.get(path));
        let gone: FxHashMap<_, _> = gone
            .map(|gone| (identity(&gone.path, gone.stamp), &gone.path))
            .collect();
        let documents = files
            .iter()
            .filter(|entry| !entry.offloaded && self.takes(&entry.path));
        let changed = documents.filter_map(|entry| {
            let recipe = recipe(&entry.path, &self.settings);
            let is_current = |known: &Record| {
                known.stamp == entry.stamp
                    && (known.recipe == recipe
                        || known.recipe == with_limits(&recipe, &self.settings))
            };
            if self.records.get(&entry.path).is_some_and(is_current) {
                return None;
            }
            let from = gone
                .get(&identity(&entry.path, entry.stamp))
                .map(|path| path.to_string());
            let stamp = super::changes::settled(entry.stamp);
            Some((
                Record {
                    path: entry.path.clone(),
                    stamp,
                    recipe,
                    state: State::Waiting,
                },
                from,
            ))
        });
        changed.collect()
    }
}

/// The reader and the settings that change what is read from a file.
fn recipe(path: &str, settings: &Settings) -> String {
    let mut recipe = reader(path);
    if takes_ocr(path, settings) {
        recipe.push_str(&format!("ocr {}", settings.ocr_languages));
    }
    recipe
}

/// How a recipe starts. The first readers have no name, so what they read stays current.
fn reader(path: &str) -> String {
    match Format::of(path).map_or(0, Format::reader_version) {
        0 => String::new(),
        version => format!("reader {version};"),
    }
}

fn takes_ocr(path: &str, settings: &Settings) -> bool {
    settings.ocr && matches!(Format::of(path), Some(Format::Pdf | Format::Image))
}

/// The recipe of a file that ran into a limit, and is tried again when the limits change.
fn with_limits(recipe: &str, settings: &Settings) -> String {
    format!(
        "{recipe} within {} s, {} MiB",
        settings.seconds, settings.memory_mib
    )
}

impl Writer<'_> {
    /// Reads every document that waits, and queues its passages for [`embed`](Self::embed). Returns how
    /// many it read. `go_on` is told how many are done of how many, and can stop it.
    pub fn extract(&self, go_on: impl FnMut(usize, usize) -> bool) -> Result<usize> {
        let _lease = Lease::take(&self.stores.dir.join("extract.lock"), None)?;
        let jobs = self.stores.store.read(|db| records(db, false))?;
        self.read_all(jobs, &Settings::of(self.stores.vault.home())?, None, go_on)
    }

    /// Reads the small documents that wait, for a second at most. One that needs longer is left to
    /// [`extract`](Self::extract) from then on.
    pub fn extract_briefly(&self) -> Result<usize> {
        let mut jobs = self.stores.store.read(|db| records(db, false))?;
        jobs.retain(|job| {
            job.state == State::Waiting
                && job.stamp.size <= QUERY_BYTES
                && job.recipe == reader(&job.path)
        });
        if jobs.is_empty() {
            return Ok(0);
        }
        let Some(_lease) = Lease::try_take(&self.stores.dir.join("extract.lock"))? else {
            return Ok(0);
        };
        let settings = Settings::of(self.stores.vault.home())?;
        let settings = Settings {
            seconds: settings.seconds.min(QUERY_TIME.as_secs_f64()),
            ..settings
        };
        self.read_all(
            jobs,
            &settings,
            Some(Instant::now() + QUERY_TIME),
            |_, _| true,
        )
    }

    fn read_all(
        &self,
        mut jobs: Vec<Record>,
        settings: &Settings,
        deadline: Option<Instant>,
        mut go_on: impl FnMut(usize, usize) -> bool,
    ) -> Result<usize> {
        jobs.sort_by_key(|job| (takes_ocr(&job.path, settings), job.stamp.size));
        let total = jobs.len();
        let gate = self.stores.vault.gate()?;
        let stopped = AtomicBool::new(false);
        let jobs = Mutex::new(jobs.into_iter());
        let committer = deadline.map_or(*self, |_| self.within(QUERY_TIME));
        let next = || {
            let is_over =
                stopped.load(Ordering::Relaxed) || deadline.is_some_and(|end| Instant::now() > end);
            jobs.lock()
                .expect("no panic while taking a job")
                .next()
                .filter(|_| !is_over)
        };
        // Threads of their own: one of rayon's that waits for a child process would hold up queries.
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(4)
            .min(total);
        std::thread::scope(|scope| {
            let (sender, readings) = mpsc::sync_channel(threads);
            for _ in 0..threads {
                let (sender, gate, next) = (sender.clone(), &gate, &next);
                let read = move |job| self.read_document(job, gate, settings, deadline.is_some());
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|job| sender.send(read(job)).ok())
                });
            }
            drop(sender);
            let (mut batch, mut bytes, mut since, mut done) = (Vec::new(), 0, Instant::now(), 0);
            loop {
                let received = readings.recv_timeout(BATCH.1);
                let is_last = matches!(received, Err(mpsc::RecvTimeoutError::Disconnected));
                if let Ok(reading) = received {
                    let reading: Reading = reading?;
                    bytes += reading.draft.as_ref().map_or(0, |draft| draft.text.len());
                    batch.push(reading);
                    done += 1;
                }
                if !batch.is_empty() && (is_last || bytes > BATCH.0 || since.elapsed() > BATCH.1) {
                    committer.commit_readings(std::mem::take(&mut batch))?;
                    (bytes, since) = (0, Instant::now());
                }
                if is_last {
                    return Ok(done);
                }
                stopped.fetch_or(!go_on(done, total), Ordering::Relaxed);
            }
        })
    }

    fn read_document(
        &self,
        job: Record,
        gate: &Gate,
        settings: &Settings,
        is_brief: bool,
    ) -> Result<Reading> {
        let record = Record {
            state: State::Done,
            recipe: recipe(&job.path, settings),
            ..job
        };
        let mut reading = Reading {
            record,
            content: None,
            draft: None,
            problem: None,
            arrows: Vec::new(),
        };
        let (record, problem) = (&mut reading.record, &mut reading.problem);
        let Some(format) = Format::of(&record.path) else {
            return Ok(reading);
        };
        let bytes = match format
            .check_size(record.stamp.size)
            .map(|()| gate.read_bytes(&record.path))
        {
            Ok(Ok(bytes)) => bytes,
            Ok(Err(error)) => {
                (record.state, *problem) = (State::Blocked, Some(error.to_string()));
                return Ok(reading);
            }
            Err(error) => {
                return Ok(Reading {
                    problem: Some(error.to_string()),
                    ..reading
                });
            }
        };
        let mut hasher = blake3::Hasher::new();
        let content = *hasher
            .update(format!("{format:?} {}\n", record.recipe).as_bytes())
            .update(&bytes)
            .finalize()
            .as_bytes();
        reading.content = Some(content);
        let text;
        (text, *problem) =
            match self.stores.store.read(|db| known(db, &content))? {
                Some(known) => known,
                None => match notegraph_extract::extract(format, &bytes, settings) {
                    Ok(document) => {
                        let caveats = document.caveats.join("; ");
                        (
                            Some(document.located()),
                            (!caveats.is_empty()).then(|| format!("in part: {caveats}")),
                        )
                    }
                    Err(error) => {
                        match error {
                            Unreadable::TooSlow(_) if is_brief => record.state = State::Slow,
                            Unreadable::TooSlow(_) | Unreadable::OutOfMemory(_) => {
                                (record.recipe, reading.content) =
                                    (with_limits(&record.recipe, settings), None);
                            }
                            _ if error.is_circumstantial() => {
                                (record.state, reading.content) = (State::Blocked, None)
                            }
                            _ => {}
                        }
                        (
                            None,
                            Some(error.hint().map_or_else(
                                || error.to_string(),
                                |hint| format!("{error} ({hint})"),
                            )),
                        )
                    }
                },
            };
        // Most pictures have no words, and would be hits by their names alone.
        let text = text.filter(|text| format != Format::Image || !text.is_empty());
        reading.draft = text.map(|text| Draft::new(record.path.clone(), record.stamp, text));
        if format == Format::Canvas {
            reading.arrows = Plan::read(&notegraph_vault::decode(&bytes).0)
                .map(arrows)
                .unwrap_or_default();
        }
        Ok(reading)
    }

    fn commit_readings(&self, readings: Vec<Reading>) -> Result<()> {
        let _lock = self.lock_commits()?;
        let gate = self.stores.vault.gate()?;
        let written = self.stores.store.write(|db| {
            let mut commit = Commit::begin(db)?;
            // One that was hidden meanwhile is left for the next scan to remove.
            let mut visible = readings
                .into_iter()
                .filter(|reading| gate.is_visible(&reading.record.path));
            visible.try_for_each(|reading| commit.put_reading(reading))?;
            commit.finish()
        })?;
        self.follow_store(written)
    }
}

/// The arrows from one file to another. A line without a direction leads both ways.
fn arrows(plan: Plan) -> Vec<Arrow> {
    let file = |at: usize| Some(&plan.cards[at]).filter(|card| card.kind == CardKind::File);
    let drawn = plan.arrows.iter().flat_map(|arrow| {
        let ends = [(arrow.from, arrow.to), (arrow.to, arrow.from)];
        ends.into_iter()
            .take(if arrow.directed { 1 } else { 2 })
            .filter_map(|(from, to)| {
                Some(Arrow {
                    source: nfc(&file(from)?.text).into_owned(),
                    target: nfc(&file(to)?.text).into_owned(),
                    relation: Some(arrow.label.as_deref().unwrap_or("arrow").to_lowercase()),
                    sentence: plan.describe(arrow),
                })
            })
    });
    drawn.filter(|arrow| arrow.source != arrow.target).collect()
}
