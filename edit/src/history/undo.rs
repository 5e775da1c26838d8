//! Undo and redo. Each is a set of edits like any other.

use std::collections::HashSet;

use notegraph_vault::path::{self, beneath, carried, fold};
use notegraph_vault::{Error, Result};

use super::run::Purpose;
use super::{Applied, History, Run};
use crate::plan::{ChangeKind, Draft};

impl History<'_> {
    /// Takes back a run's edits, or those to one `file`. Later edits by others are kept, and if
    /// they cannot be, nothing is changed.
    ///
    /// With no run given it takes the latest that has something to undo, so repeating steps back.
    pub fn undo(&self, run: Option<&str>, file: Option<&str>) -> Result<Applied> {
        self.travel(run, file, true)
    }

    /// Makes undone edits again. With no run given, it takes the one that was undone last.
    pub fn redo(&self, run: Option<&str>, file: Option<&str>) -> Result<Applied> {
        self.travel(run, file, false)
    }

    fn travel(&self, id: Option<&str>, file: Option<&str>, back: bool) -> Result<Applied> {
        let _lock = self.lock()?;
        let file = file.map(path::normalize).transpose()?;
        let runs = match id {
            Some(id) => vec![self.find(id)?],
            None => self.runs()?,
        };
        let choices = runs
            .into_iter()
            .map(|run| (select(&run, file.as_deref(), back), run));
        let chosen = choices
            .filter(|(changes, _)| !changes.is_empty())
            .max_by_key(|(_, run)| run.last(!back));
        let (changes, mut run) = chosen.ok_or(Error::NothingTo(match (back, &file) {
            (true, None) => "undo",
            (false, None) => "redo",
            (true, Some(_)) => "undo in that file alone (repaired links go back with their move)",
            (false, Some(_)) => "redo in that file alone",
        }))?;
        let edits = self.edits(&run, changes.iter().copied())?;
        let mut draft = Draft::new(self.vault)?;
        match back {
            true => edits
                .iter()
                .rev()
                .try_for_each(|edit| draft.replay(&edit.inverse()))?,
            false => edits.iter().try_for_each(|edit| draft.replay(edit))?,
        }
        self.commit(
            &mut run,
            if back {
                Purpose::Undo(changes)
            } else {
                Purpose::Redo(changes)
            },
            draft.into_plan(),
        )
    }
}

/// The changes to undo or redo: all, or those to one file under any name that it had in the run.
fn select(run: &Run, file: Option<&str>, back: bool) -> Vec<usize> {
    let open = (0..run.changes.len()).filter(|&index| run.changes[index].undone != back);
    let Some(file) = file else {
        return open.collect();
    };
    let own = |index: usize| run.changes[index].files.first();
    let mut names = HashSet::from([fold(file), fold(&format!("{file}.md"))]);
    let journeys: Vec<_> = (0..run.changes.len())
        .filter_map(|index| own(index)?.journey())
        .collect();
    for (from, to) in journeys
        .iter()
        .copied()
        .chain(journeys.iter().rev().map(|&(from, to)| (to, from)))
    {
        let moved: Vec<_> = names
            .iter()
            .filter_map(|name| carried(name, &fold(from), &fold(to)))
            .collect();
        names.extend(moved);
    }
    let is_its = |index: &usize| own(*index).is_some_and(|own| names.contains(&fold(&own.path)));
    let is_its_folder = |index: &usize| {
        let folder = own(*index)
            .filter(|own| own.kind == ChangeKind::FolderCreated)
            .map(|own| fold(&own.path));
        // A folder that holds the run's other files stays with them.
        folder.is_some_and(|folder| {
            let inside = open.clone().filter(|&other| {
                own(other).is_some_and(|own| {
                    own.kind != ChangeKind::FolderCreated
                        && beneath(&fold(own.trash.as_ref().unwrap_or(&own.path)), &folder)
                            .is_some()
                })
            });
            inside.clone().any(|other| is_its(&other))
                && (!back || inside.clone().all(|other| is_its(&other)))
        })
    };
    open.clone()
        .filter(|index| is_its(index) || is_its_folder(index))
        .collect()
}
