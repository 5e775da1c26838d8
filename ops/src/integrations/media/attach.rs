//! Putting a file into the attachment folder, and showing it in a note.

use notegraph_answer::Result;
use notegraph_answer::citations::link_to;
use notegraph_edit::Draft;
use notegraph_edit::history::History;

use crate::editing::{
    Edited, run_of, {self},
};
use crate::integrations::notes::free_path;
use crate::{Call, Role};

/// The path of a note, once it is clear that a link can be added. Nothing is paid for before that.
pub(super) fn editable(call: &Call, name: &str) -> Result<String> {
    let vault = call.engine().vault();
    let path = call.engine().resolve_note(name)?.path;
    let mut draft = if call.caller.role == Role::Tool {
        Draft::for_run(vault, &run_of(call, "")?)
    } else {
        Draft::new(vault)
    }?;
    draft.append(&path, "A link.", None)?;
    Ok(path)
}

/// Creates a file called after `name`, and embeds it at the end of `note`.
pub(super) fn attach(
    call: &Call,
    note: Option<&str>,
    name: &str,
    extension: &str,
    bytes: Vec<u8>,
) -> Result<Edited> {
    let vault = call.engine().vault();
    // The name must still be free when the file is made.
    let _lock = History::of(vault).lock()?;
    let file = free_path(
        vault,
        &vault
            .config()
            .attachment_folder_for(note.unwrap_or_default()),
        name,
        extension,
    );
    editing::write(call, &format!("Create {file}"), |draft| {
        let file = draft.create_bytes(&file, bytes.clone())?;
        let Some(note) = note else {
            return Ok(());
        };
        let embed = format!("!{}", link_to(vault, note, &file, None));
        Ok(draft.unread(|draft| draft.append(note, &embed, None))?)
    })
}
