//! Edits as a person reads them: changed lines, with the changed words marked.

use std::fmt::{self, Write};
use std::time::Duration;

use notegraph_vault::{Gate, Result, Vault, Visibility};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::text::Text;
use super::{ChangeKind, Edit, FileChange, Plan, Rewrite, Viewer};

/// One file's change in full. It prints as a unified diff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileDiff {
    /// What happens, and to which file.
    #[serde(flatten)]
    pub file: FileChange,
    /// It is not text, so there are no hunks.
    pub binary: bool,
    /// The changed lines, with three around them.
    pub hunks: Vec<Hunk>,
}

/// Lines that lie together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hunk {
    /// The number of its first line before the edit, from 1.
    pub old_line: usize,
    /// And after it.
    pub new_line: usize,
    /// In order.
    pub lines: Vec<DiffLine>,
}

/// A line of a [`Hunk`], without its line end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DiffLine {
    /// Kept, added or removed.
    pub kind: LineKind,
    /// Its text, in parts.
    pub spans: Vec<Span>,
}

/// What an edit does to a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    /// Shown for context.
    Kept,
    /// Only after the edit.
    Added,
    /// Only before it.
    Removed,
}

/// Part of a [`DiffLine`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// The words.
    pub text: String,
    /// They are what differs between a removed line and the one that takes its place.
    pub changed: bool,
}

impl LineKind {
    /// The character that starts such a line in a unified diff.
    pub fn sign(self) -> char {
        match self {
            Self::Kept => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

impl fmt::Display for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.kind {
            ChangeKind::Created | ChangeKind::FolderCreated => "created",
            ChangeKind::Changed => "changed",
            ChangeKind::Relinked => "relinked",
            ChangeKind::Moved => "moved",
            ChangeKind::Deleted | ChangeKind::FolderRemoved => "deleted",
            ChangeKind::Restored => "restored",
        };
        match (&self.from, self.kind) {
            (Some(from), ChangeKind::Moved) => write!(f, "{verb:<8} {from} -> {}", self.path),
            (_, ChangeKind::FolderCreated | ChangeKind::FolderRemoved) => {
                write!(f, "{verb:<8} {}/", self.path)
            }
            _ => write!(f, "{verb:<8} {}", self.path),
        }
    }
}

impl fmt::Display for FileDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}{}",
            self.file,
            if self.binary { " (binary)" } else { "" }
        )?;
        for hunk in &self.hunks {
            writeln!(f, "@@ -{} +{} @@", hunk.old_line, hunk.new_line)?;
            for line in &hunk.lines {
                f.write_char(line.kind.sign())?;
                line.spans
                    .iter()
                    .try_for_each(|span| f.write_str(&span.text))?;
                f.write_char('\n')?;
            }
        }
        Ok(())
    }
}

impl Plan {
    /// Each file's change in full.
    pub fn diffs(&self, vault: &Vault, viewer: Viewer) -> Result<Vec<FileDiff>> {
        diffs(vault, &self.edits, viewer, false)
    }
}

/// Whether a viewer may learn of a change, as the gate stands now.
pub(crate) fn is_shown(gate: &Gate, viewer: Viewer, file: &FileChange) -> bool {
    let is_hidden = |path: &String| !super::in_trash(path) && gate.hides(path);
    file.is_listed()
        && (viewer == Viewer::Person
            || !(file.hidden || is_hidden(&file.path) || file.from.iter().any(is_hidden)))
}

pub(crate) fn diffs(
    vault: &Vault,
    edits: &[Edit],
    viewer: Viewer,
    applied: bool,
) -> Result<Vec<FileDiff>> {
    let gate = vault.gate()?;
    let is_open = |path: &str| matches!(gate.why(path), Visibility::Visible | Visibility::Control);
    let changes = edits.iter().flat_map(|edit| {
        edit.files()
            .into_iter()
            .zip(std::iter::once(edit.own_rewrite()).chain(edit.repairs.iter().map(Some)))
    });
    let diffs = changes
        .filter(|(file, _)| is_shown(&gate, viewer, file))
        .map(|(file, rewrite)| {
            // A file that is gone may since have been moved into hiding, so its text is not for tools.
            let may_read = |rewrite: &&Rewrite| {
                viewer == Viewer::Person
                    || is_open(&file.path)
                    || (!applied && (rewrite.before.is_none() || is_open(&rewrite.path)))
            };
            let hunks = rewrite.filter(may_read).map_or(Some(Vec::new()), hunks);
            FileDiff {
                file,
                binary: hunks.is_none(),
                hunks: hunks.unwrap_or_default(),
            }
        });
    Ok(diffs.collect())
}

fn hunks(
    Rewrite {
        path,
        before,
        after,
        ..
    }: &Rewrite,
) -> Option<Vec<Hunk>> {
    let [before, after] =
        [before, after].map(|bytes| Text::new(path, bytes.as_deref().unwrap_or_default()).ok());
    let (before, after) = (before?.text, after?.text);
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(&*before, &*after);
    let hunks = diff.grouped_ops(3).into_iter().filter_map(|ops| {
        let lines = ops
            .iter()
            .flat_map(|op| diff.iter_inline_changes(op))
            .map(|line| {
                let spans = line.values().iter().map(|&(changed, text)| Span {
                    text: text.trim_end_matches(['\r', '\n']).to_owned(),
                    changed,
                });
                let kind = match line.tag() {
                    ChangeTag::Equal => LineKind::Kept,
                    ChangeTag::Insert => LineKind::Added,
                    ChangeTag::Delete => LineKind::Removed,
                };
                DiffLine {
                    kind,
                    spans: spans.filter(|span| !span.text.is_empty()).collect(),
                }
            });
        let first = ops.first()?;
        Some(Hunk {
            old_line: first.old_range().start + 1,
            new_line: first.new_range().start + 1,
            lines: lines.collect(),
        })
    });
    Some(hunks.collect())
}
