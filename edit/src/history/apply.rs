//! The one place that changes files in the vault.
//!
//! 1. The journal, with every file's bytes before and after, is written durably.
//! 2. All new contents are staged in a dot-folder on their own disk, so a full one stops things here.
//! 3. Step by step, staged files are exchanged with the real ones, and files are moved.
//! 4. The displaced files are read once more, in case one was saved in the meantime.
//! 5. The run's record gains the set. That is the commit: without it, all is rolled back.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use notegraph_vault::disk::rename;
use notegraph_vault::editing::parallel;
use notegraph_vault::file::locate;
use notegraph_vault::path::{carried, file_name, parent};
use notegraph_vault::{Error, Result, sync_folder, write_private};
use rayon::prelude::*;

use super::disk::{
    content, flush_disk, flush_file, flushes_at_once, is_listed, is_respelling, rename_new, stage,
    swap, top_of_mount,
};
use super::run::{Journal, Purpose};
use super::{History, Run, store};
use crate::id::new_id;
use crate::plan::{Edit, Op, Rewrite, permit};

/// Work whose parts do not depend on each other, so that after a crash each can be judged alone.
enum Step<'a> {
    /// Writes to distinct files, each with the number of its slot in the staging folder.
    Write(Vec<(usize, &'a Rewrite)>),
    Other(&'a Op),
}

fn steps(edits: &[Edit]) -> Vec<Step<'_>> {
    let (mut steps, mut slots, mut paths) = (Vec::new(), 0.., HashSet::new());
    for edit in edits {
        for (rewrite, slot) in edit.rewrites().zip(&mut slots) {
            match steps.last_mut() {
                Some(Step::Write(writes)) if paths.insert(&rewrite.path) => {
                    writes.push((slot, rewrite))
                }
                _ => {
                    paths = HashSet::from([&rewrite.path]);
                    steps.push(Step::Write(vec![(slot, rewrite)]));
                }
            }
        }
        steps.extend(
            edit.own_rewrite()
                .is_none()
                .then_some(Step::Other(&edit.op)),
        );
    }
    steps
}

impl History<'_> {
    /// Applies `edits` whole or not at all, and records them in `run`. The edit lock must be held.
    pub(super) fn apply_set(
        &self,
        run: &mut Run,
        purpose: Purpose,
        edits: Vec<Edit>,
    ) -> Result<()> {
        permit::check(self.vault, &edits, matches!(purpose, Purpose::Undo(_)))?;
        let staging = format!(".notegraph-{}", new_id());
        let journal = Journal {
            run: run.id.clone(),
            set: run.sets.len(),
            staging,
            edits,
        };
        checkpoint().map_err(Error::io("write", &self.journal_file()))?;
        store::write_packed(&self.journal_file(), &journal)?;
        let mut updated = run.clone();
        updated.record(purpose, &journal.edits, self.next_turn());
        updated
            .spellings
            .extend(journal.edits.iter().filter_map(|edit| self.spelling(edit)));
        let work = Work {
            history: self,
            journal: &journal,
            spellings: &run.spellings,
        };
        let outcome = work.perform().and_then(|()| self.save(&updated));
        let _ = checkpoint();
        let settled = self.settle(&journal);
        match outcome {
            // The set is committed, and whoever comes next will finish tidying up.
            Ok(()) => *run = updated,
            Err(error) => return Err(settled.err().unwrap_or(error)),
        }
        Ok(())
    }

    /// The path that an edit moves and its name on disk, if that is in another Unicode form.
    fn spelling(&self, edit: &Edit) -> Option<(String, String)> {
        let Op::Move { from, .. } = &edit.op else {
            return None;
        };
        let name = locate(self.vault.root(), from)
            .ok()?
            .file_name()?
            .to_str()?
            .to_owned();
        (name != file_name(from)).then(|| (from.clone(), name))
    }

    /// Tidies up after a committed set, or rolls back one that is not. Returns whether it was committed.
    pub(super) fn settle(&self, journal: &Journal) -> Result<bool> {
        let work = Work {
            history: self,
            journal,
            spellings: &BTreeMap::new(),
        };
        let is_committed = match self.load(&journal.run) {
            Err(Error::RunNotFound(_)) => false,
            run => run?.sets.len() > journal.set,
        };
        if !is_committed {
            work.roll_back()?;
        }
        let _ = checkpoint();
        let written = journal.edits.iter().flat_map(Edit::rewrites);
        for staging in BTreeSet::from_iter(written.map(|rewrite| work.staging(&rewrite.path))) {
            let _ = fs::remove_dir_all(staging);
        }
        let file = self.journal_file();
        let done = match is_committed {
            true => rename(&file, &self.set_file(&journal.run, journal.set)),
            false => fs::remove_file(&file),
        };
        done.map_err(Error::io("put away", &file))?;
        let _ = fs::remove_file(work.progress_file());
        let touched = journal
            .edits
            .iter()
            .flat_map(Edit::files)
            .flat_map(|file| [Some(file.path), file.from]);
        // The files are right whatever this says, and the next scan reports any trouble.
        let _ = self
            .vault
            .record_own_edit(&touched.flatten().collect::<Vec<_>>());
        Ok(is_committed)
    }
}

struct Work<'a> {
    history: &'a History<'a>,
    journal: &'a Journal,
    spellings: &'a BTreeMap<String, String>,
}

impl Work<'_> {
    /// Where new contents for `path` wait.
    fn staging(&self, path: &str) -> PathBuf {
        top_of_mount(self.history.vault.root(), path).join(&self.journal.staging)
    }

    fn slot(&self, slot: usize, path: &str) -> PathBuf {
        self.staging(path).join(slot.to_string())
    }

    fn place(&self, path: &str) -> io::Result<PathBuf> {
        locate(self.history.vault.root(), path)
    }

    /// Its length is the number of steps, after the first, that may have begun.
    fn progress_file(&self) -> PathBuf {
        self.history
            .folder
            .join(format!("progress{}", self.journal.staging))
    }

    fn set_progress(&self, step: usize) -> io::Result<()> {
        let file = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(self.progress_file())?;
        file.set_len(step as u64)?;
        file.sync_all()
    }

    fn perform(&self) -> Result<()> {
        let steps = steps(&self.journal.edits);
        self.stage_all(&steps)?;
        for (index, step) in steps.iter().enumerate() {
            if index > 0 {
                checkpoint()
                    .and_then(|()| self.set_progress(index))
                    .map_err(Error::io("write", &self.progress_file()))?;
            }
            let mut folders = BTreeSet::new();
            match step {
                Step::Write(writes) => {
                    for &(slot, rewrite) in writes {
                        self.write(slot, rewrite)?;
                        folders.insert(parent(&rewrite.path));
                    }
                }
                Step::Other(op) => folders.extend(self.other(index, op)?.map(parent)),
            }
            // Side by side, they can share one flush of the disk's own journal.
            let folders = folders
                .into_par_iter()
                .flat_map(|folder| self.place(folder));
            parallel(|| folders.for_each(|folder| sync_folder(&folder)));
        }
        checkpoint().map_err(failed("the vault"))?;
        for &(slot, rewrite) in steps
            .iter()
            .flat_map(Step::writes)
            .filter(|(_, rewrite)| rewrite.before.is_some())
        {
            if content(&self.slot(slot, &rewrite.path)).map_err(failed(shown(rewrite)))?
                != rewrite.before
            {
                return Err(Error::Stale(shown(rewrite).to_owned()));
            }
        }
        Ok(())
    }

    fn stage_all(&self, steps: &[Step]) -> Result<()> {
        let (mut moves, mut writes, mut folders) = (Vec::new(), Vec::new(), BTreeMap::new());
        for step in steps {
            if let Step::Other(Op::Move { from, to, .. }) = step {
                moves.push((from, to));
            }
            for &(slot, rewrite) in step.writes() {
                let back = |path: String, (from, to): &(&String, &String)| {
                    carried(&path, to, from).unwrap_or(path)
                };
                let now_at = moves.iter().rev().fold(rewrite.path.clone(), back);
                folders
                    .entry(self.staging(&now_at))
                    .or_insert(shown(rewrite));
                writes.push((self.slot(slot, &now_at), rewrite, now_at));
            }
        }
        for (folder, name) in &folders {
            checkpoint()
                .and_then(|()| fs::create_dir(folder))
                .map_err(failed(name))?;
        }
        let at_once = flushes_at_once(writes.len());
        let stage_one = |(slot, rewrite, now_at): &(PathBuf, &Rewrite, String)| {
            let old = rewrite
                .before
                .as_ref()
                .and_then(|_| self.place(now_at).ok());
            if old
                .as_ref()
                .and_then(|old| old.metadata().ok())
                .is_some_and(|old| old.permissions().readonly())
            {
                return Err(failed(shown(rewrite))(io::Error::other("it is read-only")));
            }
            let Some(bytes) = &rewrite.after else {
                return Ok(());
            };
            let staged = stage(slot, bytes, old.as_deref());
            staged
                .and_then(|file| if at_once { Ok(()) } else { flush_file(&file) })
                .map_err(failed(shown(rewrite)))
        };
        parallel(|| writes.par_iter().try_for_each(stage_one))?;
        folders
            .iter()
            .filter(|_| at_once)
            .try_for_each(|(folder, name)| flush_disk(folder).map_err(failed(name)))
    }

    fn write(&self, slot: usize, rewrite: &Rewrite) -> Result<()> {
        let (slot, name) = (self.slot(slot, &rewrite.path), shown(rewrite));
        let target = checkpoint()
            .and_then(|()| self.place(&rewrite.path))
            .map_err(failed(name))?;
        if rewrite.before.is_some() && content(&target).map_err(failed(name))? != rewrite.before {
            return Err(Error::Stale(name.to_owned()));
        }
        let exchange = || match (&rewrite.before, &rewrite.after) {
            (None, _) => rename_new(&slot, &target),
            (_, None) => rename_new(&target, &slot),
            _ => swap(&slot, &target),
        };
        checkpoint().and_then(|()| exchange()).map_err(failed(name))
    }

    /// Returns the paths whose folders it changed.
    fn other<'o>(&self, step: usize, op: &'o Op) -> Result<[&'o str; 2]> {
        let (first, second) = match op {
            Op::Move { from, to, .. } => (from, to),
            Op::MakeFolder(path) | Op::RemoveFolder(path) | Op::Write(Rewrite { path, .. }) => {
                (path, path)
            }
        };
        let done = checkpoint().and_then(|()| match (op, self.place(first)?) {
            (Op::Move { .. }, from) => {
                let to = self.place(second)?;
                let spelling = self.spellings.get(second).filter(|_| !to.exists());
                let to = spelling.map_or(to.clone(), |name| to.with_file_name(name));
                self.move_file(step, &from, &to)
            }
            // Whatever has been put there since keeps it.
            (Op::RemoveFolder(_), folder) => fs::remove_dir(folder).or(Ok(())),
            (_, folder) => fs::create_dir_all(folder),
        });
        done.map_err(failed(second))?;
        Ok([first, second])
    }

    /// Moves a file or folder, also from where an interrupted change of spelling left it.
    fn move_file(&self, step: usize, from: &Path, to: &Path) -> io::Result<()> {
        let waypoint = to.with_file_name(format!("{}-{step}", self.journal.staging));
        if waypoint.exists() {
            return rename_new(&waypoint, to);
        }
        if !is_respelling(from, to) {
            return rename_new(from, to);
        }
        rename(from, to)?;
        // FAT and exFAT report success, and keep the old spelling.
        if !is_listed(from)? {
            return Ok(());
        }
        rename_new(from, &waypoint)?;
        checkpoint()?;
        rename_new(&waypoint, to)
    }

    /// Takes back the steps that may have begun, last first. It can be interrupted and run again.
    fn roll_back(&self) -> Result<()> {
        let begun = fs::metadata(self.progress_file()).map_or(0, |file| file.len() as usize);
        for (index, step) in steps(&self.journal.edits)
            .iter()
            .enumerate()
            .take(begun + 1)
            .rev()
        {
            let _ = checkpoint();
            for &(slot, rewrite) in step.writes() {
                self.unwrite(slot, rewrite)?;
            }
            if let Step::Other(op) = step {
                // Failing is the usual sign that the step was never made.
                let _ = self.other(index, &Edit::from((*op).clone()).inverse().op);
            }
            if index > 0 {
                self.set_progress(index - 1)
                    .map_err(Error::io("write", &self.progress_file()))?;
            }
        }
        Ok(())
    }

    /// Takes back one write, if the file holds just what it wrote.
    fn unwrite(&self, number: usize, rewrite: &Rewrite) -> Result<()> {
        let Ok(target) = self.place(&rewrite.path) else {
            return Ok(());
        };
        let (staging, slot) = (
            self.staging(&rewrite.path),
            self.slot(number, &rewrite.path),
        );
        let (Ok(now), Ok(displaced)) = (content(&target), content(&slot)) else {
            return Ok(());
        };
        // The slot still holds what was staged, so the exchange never happened or is taken back.
        let is_untouched =
            displaced == rewrite.after || (rewrite.before.is_none() && now.is_none());
        if is_untouched || now == rewrite.before {
            return Ok(());
        }
        let restore = || match (&rewrite.before, &rewrite.after) {
            (None, _) => fs::create_dir_all(&staging).and_then(|()| rename_new(&target, &slot)),
            (_, None) => rename_new(&slot, &target),
            (Some(before), _) => {
                if displaced.is_none() {
                    fs::create_dir_all(&staging)?;
                    flush_file(&stage(&slot, before, Some(&target))?)?;
                }
                swap(&slot, &target)
            }
        };
        if now == rewrite.after {
            return restore().map_err(Error::io("roll back", self.history.vault.root()));
        }
        let Some(earlier) = displaced else {
            return Ok(());
        };
        // Outside the vault, since the note may have been hidden in the meantime.
        let kept = self
            .history
            .folder
            .join("kept")
            .join(format!("{}-{number}", &self.journal.staging[1..]));
        let kept = kept.join(file_name(&rewrite.path));
        write_private(&kept, &earlier)?;
        let (path, kept) = (&rewrite.path, kept.display());
        self.history.notify(&format!(
            "`{path}` was saved by another program during an edit, and that version is kept; its earlier text is in {kept}"
        ));
        Ok(())
    }
}

impl<'a> Step<'a> {
    fn writes(&self) -> &[(usize, &'a Rewrite)] {
        if let Self::Write(writes) = self {
            writes
        } else {
            &[]
        }
    }
}

/// A file's name for an error, which a tool may see.
fn shown(rewrite: &Rewrite) -> &str {
    if rewrite.hidden {
        "a linking note"
    } else {
        &rewrite.path
    }
}

fn failed(path: &str) -> impl FnOnce(io::Error) -> Error {
    move |error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
        _ => Error::WriteFailed {
            path: path.to_owned(),
            cause: error,
        },
    }
}

/// A point between two changes on disk, where tests make things go wrong.
#[cfg(not(test))]
fn checkpoint() -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
use super::faults::checkpoint;
