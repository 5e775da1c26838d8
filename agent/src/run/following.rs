//! Tells a conversation where its own runs have put its notes. Any other note that is gone may have
//! been moved under a rule, and so counts as hidden.

use notegraph_edit::history::{History, Run, RunFile};
use notegraph_edit::{ChangeKind, Viewer};
use notegraph_vault::Vault;
use notegraph_vault::path::beneath;

use super::job::Result;
use crate::conversation::Conversation;

/// Where a run keeps the id of its conversation.
pub(super) const CONVERSATION: &str = "conversation";
/// Where a note is said to be once its creation has been undone. No tool can name a path in there.
const UNDONE: &str = ".undone";

/// Whether what a conversation knows of `path` may be sent to a model.
pub(super) fn may_send(vault: &Vault, path: &str) -> bool {
    vault.is_visible(path)
        || beneath(path, UNDONE).is_some()
        || beneath(path, ".trash").is_some() && vault.disk_path(path).exists()
        || vault.read_instruction(path).is_ok()
}

/// Follows the edits of `run`, and of the conversation's earlier runs, undone ones included.
pub(super) fn follow(vault: &Vault, conversation: &mut Conversation, run: &str) -> Result<()> {
    let is_gone = |path: &str| vault.disk_path(path).symlink_metadata().is_err();
    let mut gone: Vec<(String, String)> = conversation
        .notes()
        .into_iter()
        .filter(|path| is_gone(path))
        .map(|path| (path.clone(), path))
        .collect();
    if gone.is_empty() {
        return Ok(());
    }
    let history = History::of(vault);
    let is_ours = |other: &Run| {
        other.id == run
            || other
                .extra
                .get(CONVERSATION)
                .is_some_and(|id| id == conversation.id())
    };
    let mut files = Vec::new();
    for run in history.runs()?.into_iter().rev().filter(is_ours) {
        files.extend(history.summary(&run, Viewer::Person)?.files);
    }
    let undone = files.iter().rev().filter(|file| file.undone);
    for (from, to) in undone
        .chain(files.iter().filter(|file| !file.undone))
        .filter_map(journey)
    {
        for (_, now) in gone.iter_mut().filter(|(_, now)| is_gone(now)) {
            if *now == from {
                now.clone_from(&to);
            } else if let Some(rest) = beneath(now, &from) {
                *now = format!("{to}/{rest}");
            }
        }
    }
    for (was, now) in gone.into_iter().filter(|(was, now)| was != now) {
        conversation.note_moved(&was, Some(&now))?;
    }
    Ok(())
}

/// From where to where a change has taken a file, as things stand.
fn journey(RunFile { file, undone }: &RunFile) -> Option<(String, String)> {
    let (from, to) = match (&file.from, &file.trash) {
        (_, Some(trash)) => (file.path.clone(), trash.clone()),
        (Some(from), _) => (from.clone(), file.path.clone()),
        _ if file.kind == ChangeKind::Created => {
            (format!("{UNDONE}/{}", file.path), file.path.clone())
        }
        _ => return None,
    };
    Some(if *undone { (to, from) } else { (from, to) })
}
