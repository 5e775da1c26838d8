//! How much of each note a tool has seen. The run's hashes let it edit a note; replacing the whole
//! note or a section, which would drop words that it never saw, takes having seen them.

use std::collections::BTreeMap;

use notegraph_edit::history::{History, Run};
use notegraph_edit::{Plan, Viewer};
use notegraph_query::{NoteText, ReadRequest};
use notegraph_text::name_key;
use notegraph_vault::path::{fold, normalize};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::run_of;
use crate::ops::{Access, Call, Failure, Role};

const KEY: &str = "seen";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    /// How many lines from the top, without a gap.
    lines: usize,
    whole: bool,
    /// The keys of the headings whose sections were read to their end.
    sections: Vec<String>,
}

/// By folded path, then by reader.
fn all_seen(run: &Run) -> BTreeMap<String, BTreeMap<String, Seen>> {
    run.extra
        .get(KEY)
        .and_then(|seen| Deserialize::deserialize(seen).ok())
        .unwrap_or_default()
}

fn reader(call: &Call) -> &str {
    call.part.as_ref().map_or("", |part| &part.name)
}

/// Reads a note and, for a tool that may write, notes that in its run.
pub(crate) fn read(call: &Call, request: &ReadRequest) -> Result<NoteText, Failure> {
    let note = call.engine().read(request)?;
    if call.caller.role == Role::Person || call.caller.access == Access::Read {
        return Ok(note);
    }
    History::of(call.engine().vault()).update(&run_of(call, "")?.id, |run| {
        let mut all = all_seen(run);
        let readers = all.entry(fold(&note.path)).or_default();
        if run.read.insert(note.path.clone(), note.hash) != Some(note.hash) {
            readers.clear();
        }
        let seen = readers.entry(reader(call).to_owned()).or_default();
        let is_cut_in_a_line = note.truncated && !note.text.ends_with('\n');
        if note.line <= seen.lines + 1 && !is_cut_in_a_line {
            seen.lines = seen.lines.max(note.end_line);
            seen.whole |= seen.lines >= note.total_lines;
        }
        if !note.truncated && request.from_line.is_none() && request.to_line.is_none() {
            seen.sections
                .extend(request.heading.as_deref().map(name_key));
        }
        run.extra.insert(KEY.into(), json!(all));
    })?;
    Ok(note)
}

/// What other parts of the run have seen of these files will no longer be all of them.
pub(super) fn outdate_for_others(call: &Call, run: &str, plan: &Plan) -> Result<(), Failure> {
    History::of(call.engine().vault()).update(run, |run| {
        let mut all = all_seen(run);
        for file in plan.files(Viewer::Tool) {
            all.entry(fold(&file.path))
                .and_modify(|readers| readers.retain(|name, _| name == reader(call)));
        }
        run.extra.entry(KEY).and_modify(|seen| *seen = json!(all));
    })?;
    Ok(())
}

/// Refuses a tool that has not seen all of a note, or all of the section under `heading`.
pub(crate) fn require_seen(call: &Call, path: &str, heading: Option<&str>) -> Result<(), Failure> {
    if call.caller.role == Role::Person {
        return Ok(());
    }
    let (all, folded) = (all_seen(&run_of(call, "")?), fold(&normalize(path)?));
    let readers = all.get(&format!("{folded}.md")).or(all.get(&folded));
    let suffices = |seen: &Seen| {
        seen.whole || heading.is_some_and(|heading| seen.sections.contains(&name_key(heading)))
    };
    // `read` cannot open other files, so a run that knows one wrote every word of it.
    let is_own_file = || call.engine().resolve_note(path).is_err();
    if readers
        .and_then(|readers| readers.get(reader(call)))
        .is_some_and(suffices)
        || is_own_file()
    {
        return Ok(());
    }
    let message = format!("you have not read all of `{path}` that this would replace");
    Err(Failure::new(
        "not_read",
        message,
        "read all of it first, or change exact text with `replace`",
    ))
}
