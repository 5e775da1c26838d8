//! How these operations write: at once, as a preview, or once a preview is confirmed.

use notegraph_answer::{Code, Failure, Result};
use notegraph_edit::{BULK_NOTES, Draft};
use notegraph_vault::{ContentHash, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::editing::{self, Edited};
use crate::{Call, Role, ToolView};

/// Leaves out what the caller gave, and what is for the person.
pub(super) const TENDING_TOOL: ToolView =
    ToolView::FULL.without(&["title", "by", "trash", "dry_run", "yes", "confirm"]);

/// Whether an edit is made or only shown.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WriteOptions {
    /// Show the diffs and change nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// Edit more than 20 notes without a preview. It counts only with the person's token.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub yes: bool,
    /// The `confirm` of a preview, to make the edit if it is still the one that was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<ContentHash>,
}

/// Makes an edit, or returns its preview if the person has to see that first.
pub(super) fn write(
    call: &Call,
    title: &str,
    options: WriteOptions,
    edit: impl Fn(&mut Draft) -> Result<()>,
) -> Result<Edited> {
    let is_person = call.caller.role == Role::Person;
    if !options.dry_run {
        let written = editing::write_or_preview(call, title, false, |draft| {
            edit(draft)?;
            let is_confirmed = match options.confirm {
                Some(shown) => shown == draft.plan().fingerprint(),
                None => options.yes || draft.plan().edited_files() <= BULK_NOTES,
            };
            match is_person && !is_confirmed {
                true => Err(Failure::with_optional_hint(Code::NotConfirmed, title, None)),
                false => Ok(()),
            }
        });
        if !written
            .as_ref()
            .is_err_and(|it| it.code == Code::NotConfirmed)
        {
            return written;
        }
    }
    let mut confirm = None;
    let preview = editing::write_or_preview(call, title, true, |draft| {
        edit(draft)?;
        confirm = (is_person && !draft.plan().is_empty()).then(|| draft.plan().fingerprint());
        Ok(())
    })?;
    Ok(Edited { confirm, ..preview })
}

/// Changes each of `notes`. Among several, one that cannot be edited is left as it is, with a warning.
pub(super) fn each_note<T>(
    draft: &mut Draft,
    notes: &[T],
    change: impl Fn(&mut Draft, &T) -> notegraph_vault::Result<()>,
) -> Result<()> {
    for note in notes {
        match change(draft, note) {
            Err(error @ (Error::BadEdit { .. } | Error::Unreadable { .. })) if notes.len() > 1 => {
                draft.add_warning(error.to_string());
            }
            changed => changed?,
        }
    }
    Ok(())
}
