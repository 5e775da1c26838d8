//! The reader of commands and skills. They are control files, but the hiding rules hold for them too.

use super::editing::check_name;
use super::{denies, walk};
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
            && !gate.record(&path)?.is_some_and(|record| record.is_hidden())
            && self.state().matchers()?.reason(&path, false).is_none();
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
