//! What of a repository may be shown. The gate knows only today's files, so old versions are judged here.

use std::cell::OnceCell;
use std::collections::HashSet;

use notegraph_answer::Result;
use notegraph_edit::Viewer;
use notegraph_edit::history::History;
use notegraph_vault::path::{is_note, nfc};
use notegraph_vault::{Gate, Visibility, decode, denies};

use super::repo::Repo;
use crate::Call;
use crate::editing::run_of;

/// Shorter lines, such as a common heading, stand in many notes by chance.
const TELLING_BYTES: usize = 12;

pub(super) struct Screen<'a> {
    repo: &'a Repo<'a>,
    gate: Gate<'a>,
    /// The files of the caller's run, which it knows of even if they are gone.
    own: HashSet<String>,
    hidden_lines: OnceCell<Result<HashSet<String>>>,
}

/// The paths that a run's edits touched, but for hidden notes.
pub(super) fn files_of_run(call: &Call) -> Result<HashSet<String>> {
    let summary = History::of(call.engine().vault()).summary(&run_of(call, "")?, Viewer::Tool)?;
    Ok(summary
        .files
        .into_iter()
        .flat_map(|entry| [Some(entry.file.path), entry.file.from])
        .flatten()
        .collect())
}

fn telling_lines(bytes: &[u8]) -> HashSet<String> {
    decode(bytes)
        .0
        .lines()
        .map(str::trim)
        .filter(|line| line.len() >= TELLING_BYTES)
        .map(str::to_owned)
        .collect()
}

impl<'a> Screen<'a> {
    pub fn new(repo: &'a Repo<'a>, call: &Call) -> Result<Self> {
        let has_run = repo.for_tool && call.caller.run.lock().is_some();
        let own = if has_run {
            files_of_run(call)?
        } else {
            HashSet::new()
        };
        Ok(Self {
            repo,
            gate: repo.vault.gate()?,
            own,
            hidden_lines: OnceCell::new(),
        })
    }

    /// Whether a file may be named. One that is gone may have been hidden, so a tool is not told of it.
    pub fn names(&self, path: &str) -> bool {
        !self.repo.for_tool
            || match self.gate.why(path) {
                Visibility::Visible => true,
                Visibility::Missing => self.own.contains(&*nfc(path)),
                _ => false,
            }
    }

    /// The bytes that a file has now, if it is visible.
    pub fn current(&self, path: &str) -> Vec<u8> {
        self.gate.read_bytes(path).unwrap_or_default()
    }

    /// Whether a version of a note may be quoted. A tool is refused one that was hidden then, and one
    /// whose words have since moved to a hidden note.
    pub fn quotes(&self, path: &str, version: &[u8]) -> Result<bool> {
        if !self.repo.for_tool {
            return Ok(!matches!(self.gate.why(path), Visibility::Hidden(_)));
        }
        if !self.names(path) || denies(version) {
            return Ok(false);
        }
        let gone = &telling_lines(version) - &telling_lines(&self.current(path));
        if gone.is_empty() {
            return Ok(true);
        }
        let hidden = self
            .hidden_lines
            .get_or_init(|| self.read_hidden())
            .as_ref()
            .map_err(Clone::clone)?;
        Ok(gone.is_disjoint(hidden))
    }

    fn read_hidden(&self) -> Result<HashSet<String>> {
        let listed = self
            .repo
            .text(&["ls-files", "-z", "--cached", "--others"])?;
        let hidden = listed.split('\0').filter(|path| {
            is_note(path) && !path.starts_with(".trash/") && !self.gate.is_visible(path)
        });
        let files = hidden
            .map(|path| self.repo.vault.root().join(path))
            .filter(|file| file.is_file());
        Ok(files
            .flat_map(|file| telling_lines(&std::fs::read(file).unwrap_or_default()))
            .collect())
    }
}
