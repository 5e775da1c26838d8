//! The gate's say on edits: asked when a plan is finished, and again when it is applied.

use std::collections::BTreeMap;

use notegraph_vault::editing::{Change, contents, is_instruction, off_limits};
use notegraph_vault::file::locate;
use notegraph_vault::path::{self, is_note};
use notegraph_vault::{Error, Gate, Result, Vault, denies};

use super::{Edit, Op, Rewrite, in_trash};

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
            Op::Write(Rewrite { path, .. }) => gate.check_place(path, false)?,
            // A folder on the way to something is judged by that.
            Op::MakeFolder(path)
                if !path::subtree(&destinations, path).any(|(inner, _)| inner != path) =>
            {
                gate.check_place(path, true)?;
            }
            Op::MakeFolder(_) | Op::RemoveFolder(_) => {}
            Op::Move { from, to, .. } => check_move(vault, &gate, from, to)?,
        }
    }
    if is_undo || !gate.would_expose(edits.iter().flat_map(changes)) {
        return Ok(());
    }
    let last = edits.last().map(|edit| edit.files().remove(0).path);
    Err(Error::Forbidden {
        path: last.unwrap_or_default(),
        cause: "a link would reach a place that is off limits",
    })
}

fn changes(edit: &Edit) -> impl Iterator<Item = Change<'_>> {
    let written = edit
        .rewrites()
        .map(|Rewrite { path, after, .. }| match after {
            Some(bytes) => Change::Write { path, bytes },
            None => Change::Remove { path },
        });
    let moved = match &edit.op {
        Op::Move { from, to, .. } => Some(Change::Move { from, to }),
        _ => None,
    };
    written.chain(moved)
}

fn check_move(vault: &Vault, gate: &Gate, from: &str, to: &str) -> Result<()> {
    let source = locate(vault.root(), from).map_err(|_| off_limits(from))?;
    let is_folder = source.is_dir();
    let inside = match is_folder {
        true => contents(&source).ok_or_else(|| off_limits(from))?,
        false => Vec::new(),
    };
    for end in [from, to].into_iter().filter(|end| !in_trash(end)) {
        gate.check_place(end, is_folder)?;
        // The refusal names the folder, never what is hidden in it.
        let mut within = inside
            .iter()
            .map(|(name, is_folder)| gate.check_place(&path::join(end, name), *is_folder));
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
