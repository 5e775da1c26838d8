//! The places where an edit may write.

use std::fs;
use std::path::Path;

use crate::file::locate;
use crate::gate::record::{Kind, Record};
use crate::gate::rules::is_rule_name;
use crate::gate::walk::offloaded_name;
use crate::gate::{Gate, INSTRUCTION_FOLDERS};
use crate::path::{self, ancestors, beneath, is_dotted};
use crate::{Error, Result};

/// The one refusal for all that is hidden or controls hiding, so that it tells nothing more.
pub fn off_limits(path: &str) -> Error {
    Error::Forbidden {
        path: path.to_owned(),
        cause: "that place is off limits to edits",
    }
}

/// Refuses a path that no edit may touch, whatever is there.
pub fn check_name(path: &str) -> Result<()> {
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

impl Gate<'_> {
    /// Refuses a place that is hidden, or where a file or folder would be.
    pub fn check_place(&self, path: &str, is_folder: bool) -> Result<()> {
        check_name(path)?;
        let record = self.record(path)?;
        let is_closed = |record: &Record| record.is_hidden() || record.found.kind == Kind::Other;
        let state = self.vault.state();
        let mut folders = ancestors(path).filter_map(|folder| state.stored.records.get(folder));
        let closed = record.as_ref().is_some_and(is_closed)
            || folders.any(|folder| folder.held || folder.found.kind == Kind::Other)
            || state.rule_for(path, is_folder)?.is_some()
            || locate(self.vault.root(), path).is_err();
        match closed {
            true => Err(off_limits(path)),
            false => Ok(()),
        }
    }

    /// Whether the file at `path` is hidden, or would be if it were there. In doubt, it is.
    pub fn hides(&self, path: &str) -> bool {
        let Ok(record) = self.record(path) else {
            return true;
        };
        record.is_some_and(|record| record.is_hidden())
            || !matches!(self.vault.state().rule_for(path, false), Ok(None))
    }
}

/// All that is in a folder on disk: each path from there, and whether it is a folder.
///
/// `None` if it cannot be listed, or if a dot-folder or a rule file is in there.
pub fn contents(folder: &Path) -> Option<Vec<(String, bool)>> {
    let mut all = Vec::new();
    list(folder, "", &mut all)?;
    Some(all)
}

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
