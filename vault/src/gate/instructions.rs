//! The reader of commands and skills. They are control files, but the hiding rules hold for them too.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::editing::check_name;
use super::record::Record;
use super::rules::Matchers;
use super::{Gate, copies, denies, walk};
use crate::file::{is_absent, locate, read_regular};
use crate::{ContentHash, Error, NoteFile, Result, Vault, decode, limits, path};

impl Vault {
    /// The paths of all files in one of the [`INSTRUCTION_FOLDERS`](super::INSTRUCTION_FOLDERS), in
    /// order. Hidden ones are among them: only [`read_instruction`](Self::read_instruction) tells.
    pub fn instruction_files(&self, folder: &str) -> Vec<String> {
        if !walk::is_instruction(&path::join(folder, "_")) || locate(self.root(), folder).is_err() {
            return Vec::new();
        }
        let found = walk::subtree(self.root(), path::parent(folder), path::file_name(folder)).found;
        found
            .into_iter()
            .filter(|(_, found)| found.is_file())
            .map(|(path, _)| path)
            .collect()
    }

    /// The text of a file in those folders. A hidden one gives the same error as a missing one.
    pub fn read_instruction(&self, path: &str) -> Result<NoteFile> {
        let (path, gate) = (path::normalize(path)?, self.gate()?);
        let is_open = walk::is_instruction(&path)
            && check_name(&path).is_ok()
            && !gate.hides_instruction(&path)?;
        if !is_open {
            return Err(Error::NotFound(path));
        }
        match locate(self.root(), &path)
            .and_then(|file| read_regular(&file, limits::INSTRUCTION_BYTES))
        {
            Ok((bytes, _)) if denies(&bytes) => Err(Error::NotFound(path)),
            Ok((bytes, stamp)) => {
                let (text, clean) = decode(&bytes);
                Ok(NoteFile {
                    text,
                    hash: ContentHash::of(&bytes),
                    stamp,
                    clean,
                })
            }
            Err(error) if is_absent(&error) => Err(Error::NotFound(path)),
            Err(error) => Err(Error::Unreadable {
                path,
                cause: error.to_string(),
            }),
        }
    }
}

impl Gate<'_> {
    fn hides_instruction(&self, path: &str) -> Result<bool> {
        if !path::is_dotted(path) {
            return Ok(self.record(path)?.is_none_or(|record| record.is_hidden()));
        }
        // No scan enters a dotted folder, so the records that the verdict rests on are made here.
        let state = self.vault.state();
        let matchers = state.matchers()?;
        let mut records = versions_of(self.vault.root(), path, matchers);
        copies::hide_originals_of_denials(&mut records);
        Ok(records.get(path).is_none_or(Record::is_hidden)
            || copies::reason(path, false, &records, matchers).is_some())
    }
}

/// Records of a file, of what it may be a copy of, and of the conflict copies of all these.
fn versions_of(root: &Path, path: &str, matchers: &Matchers) -> BTreeMap<String, Record> {
    let originals = copies::originals(path).into_iter();
    let mut paths: Vec<String> = originals.map(|original| original.path).collect();
    paths.push(path.to_owned());
    let copies: Vec<String> = paths.iter().flat_map(|it| copies_of(root, it)).collect();
    let record = |path: String| {
        let file = locate(root, &path).ok()?;
        let mut found = walk::describe(&path, &file.symlink_metadata().ok()?);
        found.spelling = Some(file.strip_prefix(root).ok()?.to_str()?.to_owned());
        let mut record = Record::refresh(root, &path, found, None);
        record.rule = matchers.reason(&path, false);
        Some((path, record))
    };
    paths.into_iter().chain(copies).filter_map(record).collect()
}

/// Where `path` would be in each conflict copy of itself or of a folder above it.
fn copies_of(root: &Path, path: &str) -> Vec<String> {
    let mut found = Vec::new();
    let levels = path::ancestors(path).chain([path]);
    for level in levels.filter(|level| walk::is_instruction(level)) {
        let folder = path::parent(level);
        let is_copy = |name: &String| {
            let mut originals = copies::original_names(name).into_iter();
            originals.any(|it| it.is_certain && it.path == path::file_name(level))
        };
        let entries = locate(root, folder).and_then(fs::read_dir);
        let entries = entries.into_iter().flatten().flatten();
        let names = entries.map(|entry| path::nfc(&entry.file_name().to_string_lossy()).into());
        for name in names.filter(is_copy) {
            found.extend(path::carried(path, level, &path::join(folder, &name)));
        }
    }
    found
}
