//! The gate's say on edits: asked when a plan is finished, and again when it is applied.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{Edit, Op, Rewrite, carried, in_trash};
use crate::file::read_regular;
use crate::gate::attachments::{link_prints, settle, targets};
use crate::gate::record::{Content, Found, Kind, Record};
use crate::gate::rules::is_rule_name;
use crate::gate::walk::{is_instruction, offloaded_name};
use crate::gate::{Gate, denies};
use crate::history::disk::locate;
use crate::path::{self, ancestors, beneath, is_dotted, is_note};
use crate::{Error, INSTRUCTION_FOLDERS, Result, Stamp, Vault, decode, limits};

/// The one refusal for all that is hidden or controls hiding, so that it tells nothing more.
pub(crate) fn off_limits(path: &str) -> Error {
    Error::Forbidden {
        path: path.to_owned(),
        cause: "that place is off limits to edits",
    }
}

/// Refuses a path that no edit may touch, whatever is there.
pub(crate) fn check_name(path: &str) -> Result<()> {
    if path.is_empty() {
        return Err(Error::BadPath {
            path: String::new(),
            cause: "it is empty",
        });
    }
    let rest = INSTRUCTION_FOLDERS
        .iter()
        .find_map(|folder| beneath(path, folder))
        .unwrap_or(path);
    if is_dotted(rest) || rest.split('/').any(is_rule_name) {
        Err(off_limits(path))
    } else {
        Ok(())
    }
}

/// Refuses a rewrite that adds `ai: deny` to a note or takes it away.
///
/// The answer rests on its bytes alone, so it is asked once, when the edit joins a plan.
pub(super) fn check_denial(rewrite: &Rewrite) -> Result<()> {
    let path = &rewrite.path;
    let hides = |bytes: &Option<Vec<u8>>| is_note(path) && bytes.as_deref().is_some_and(denies);
    match (hides(&rewrite.before), hides(&rewrite.after)) {
        (false, true) => Err(Error::Forbidden {
            path: path.clone(),
            cause: "only the person can hide a note",
        }),
        (true, false) if rewrite.hidden => Err(off_limits("a linking note")),
        (true, false) => Err(off_limits(path)),
        _ => Ok(()),
    }
}

/// Checks that `edits` touch nothing hidden, but to repair its links, and expose nothing.
///
/// An undo may put back a link that makes an attachment visible, since it was visible before.
pub(crate) fn check(vault: &Vault, edits: &[Edit], is_undo: bool) -> Result<()> {
    let gate = vault.gate()?;
    let destinations = edits
        .iter()
        .map(|edit| edit.files().remove(0))
        .map(|file| (file.trash.unwrap_or(file.path), ()));
    let destinations: BTreeMap<_, _> = destinations.collect();
    for edit in edits {
        match &edit.op {
            Op::Write(Rewrite { path, .. }) => check_place(vault, &gate, path, false)?,
            // A folder on the way to something is judged by that.
            Op::MakeFolder(path)
                if !path::subtree(&destinations, path).any(|(inner, _)| inner != path) =>
            {
                check_place(vault, &gate, path, true)?;
            }
            Op::MakeFolder(_) | Op::RemoveFolder(_) => {}
            Op::Move { from, to, .. } => check_move(vault, &gate, from, to)?,
        }
    }
    if is_undo {
        Ok(())
    } else {
        check_exposure(vault, edits)
    }
}

fn check_place(vault: &Vault, gate: &Gate, path: &str, is_folder: bool) -> Result<()> {
    check_name(path)?;
    let record = gate.record(path)?;
    let is_closed = |record: &Record| record.is_hidden() || record.found.kind == Kind::Other;
    let state = vault.state();
    let mut folders = ancestors(path).filter_map(|folder| state.stored.records.get(folder));
    let closed = record.as_ref().is_some_and(is_closed)
        || folders.any(|folder| folder.held || folder.found.kind == Kind::Other)
        || state.matchers()?.reason(path, is_folder).is_some()
        || locate(vault.root(), path).is_err();
    if closed {
        Err(off_limits(path))
    } else {
        Ok(())
    }
}

fn check_move(vault: &Vault, gate: &Gate, from: &str, to: &str) -> Result<()> {
    let source = locate(vault.root(), from).map_err(|_| off_limits(from))?;
    let is_folder = source.is_dir();
    let mut inside = Vec::new();
    if is_folder && !source.is_symlink() {
        list(&source, "", &mut inside).ok_or_else(|| off_limits(from))?;
    }
    for end in [from, to].into_iter().filter(|end| !in_trash(end)) {
        check_place(vault, gate, end, is_folder)?;
        // The refusal names the folder, never what is hidden in it.
        let mut within = inside
            .iter()
            .map(|(name, is_folder)| check_place(vault, gate, &path::join(end, name), *is_folder));
        within
            .try_for_each(|allowed| allowed)
            .map_err(|_| off_limits(end))?;
    }
    match is_instruction(from) == is_instruction(to) || in_trash(from) || in_trash(to) {
        true => Ok(()),
        false => Err(Error::Forbidden {
            path: from.to_owned(),
            cause: "commands and skills stay in their folders",
        }),
    }
}

/// Lists all in a folder. `None` if it cannot, or if a dot-folder or a rule file is in there.
fn list(folder: &Path, prefix: &str, all: &mut Vec<(String, bool)>) -> Option<()> {
    for entry in fs::read_dir(folder).ok()? {
        let entry = entry.ok()?;
        let (name, is_folder) = (
            entry.file_name().into_string().ok()?,
            entry.file_type().ok()?.is_dir(),
        );
        if name == ".DS_Store" {
            continue;
        }
        let path = path::join(prefix, &path::nfc(offloaded_name(&name).unwrap_or(&name)));
        check_name(&path).ok()?;
        if is_folder {
            list(&entry.path(), &path, all)?;
        }
        all.push((path, is_folder));
    }
    Some(())
}

/// Makes the edits on a copy of the gate's records, to see if a private attachment would come out.
fn check_exposure(vault: &Vault, edits: &[Edit]) -> Result<()> {
    let mut records = {
        let records = &vault.state().stored.records;
        if !records.values().any(|record| record.private) {
            return Ok(());
        }
        records.clone()
    };
    let private = |records: &BTreeMap<String, Record>, release| {
        let mut records = records.clone();
        settle(&mut records, release);
        records
            .into_iter()
            .filter(|(_, record)| record.private)
            .map(|(path, _)| path)
            .collect::<Vec<_>>()
    };
    // Both now, and once the person has let go of what is only held.
    let before = [false, true].map(|release| private(&records, release));
    let mut texts = BTreeMap::new();
    for edit in edits {
        for Rewrite { path, after, .. } in edit.rewrites() {
            match after {
                Some(bytes) => drop(texts.insert(path.clone(), decode(bytes).0)),
                None => drop((texts.remove(path), records.remove(path))),
            }
        }
        if let Op::Move { from, to, .. } = &edit.op {
            let found =
                crate::gate::walk::subtree(vault.root(), path::parent(from), path::file_name(from))
                    .found;
            for (path, _) in found.into_iter().filter(|(_, found)| found.is_file()) {
                let place = locate(vault.root(), &path).ok().filter(|_| is_note(&path));
                let read = || Some(read_regular(&place?, limits::NOTE_BYTES).ok()?.0);
                texts
                    .entry(path.clone())
                    .or_insert_with(|| decode(&read().unwrap_or_default()).0);
            }
            move_keys(&mut texts, from, to);
            move_keys(&mut records, from, to);
        }
    }
    records.retain(|path, _| !is_dotted(path));
    for (path, text) in texts.iter().filter(|(path, _)| !is_dotted(path)) {
        let record = records
            .entry(path.clone())
            .or_insert_with(|| new_record(path));
        if is_note(path) {
            record.content.links = link_prints(path, &targets(path, text));
        }
    }
    let after = [false, true].map(|release| private(&records, release));
    match before
        .iter()
        .zip(after)
        .all(|(before, after)| before.iter().all(|path| after.binary_search(path).is_ok()))
    {
        true => Ok(()),
        false => {
            let path = edits
                .last()
                .map(|edit| edit.files().remove(0).path)
                .unwrap_or_default();
            Err(Error::Forbidden {
                path,
                cause: "a link would reach a place that is off limits",
            })
        }
    }
}

/// Renames the keys at and beneath `from`.
pub(crate) fn move_keys<T>(map: &mut BTreeMap<String, T>, from: &str, to: &str) {
    for path in path::subtree(map, from)
        .map(|(path, _)| path.clone())
        .collect::<Vec<_>>()
    {
        if let Some((moved, value)) = carried(&path, from, to).zip(map.remove(&path)) {
            map.insert(moved, value);
        }
    }
}

fn new_record(path: &str) -> Record {
    let kind = if is_note(path) {
        Kind::Note
    } else {
        Kind::Attachment
    };
    let found = Found {
        kind,
        stamp: Stamp::default(),
        born: 0,
        offloaded: false,
        spelling: None,
        obstacle: None,
    };
    Record {
        found,
        content: Content::default(),
        rule: None,
        held: false,
        private: false,
    }
}
