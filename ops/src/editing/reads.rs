//! How much of each note a tool has seen. The run's hashes let it edit a note; replacing the whole
//! note or a section, which would drop words that it never saw, takes having seen them.

use std::collections::{BTreeMap, BTreeSet};

use notegraph_answer::{Code, Failure, Origin, Result, RunKey};
use notegraph_edit::history::{History, Run};
use notegraph_edit::{Plan, Viewer};
use notegraph_query::{NoteText, ReadRequest};
use notegraph_text::name_key;
use notegraph_vault::path::{fold, is_note, normalize};
use notegraph_vault::{ContentHash, Error, NoteFile, Resolved};
use serde::{Deserialize, Serialize};

use super::{SHARED, run_of};
use crate::{Access, Call, Role};

/// By folded path, then by reader.
const SEEN: RunKey<BTreeMap<String, BTreeMap<String, Seen>>> = RunKey::new("seen");
/// The folded paths of the notes that the run has read in more than one version.
const REREAD: RunKey<BTreeSet<String>> = RunKey::new("reread");

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    /// How many lines from the top, without a gap.
    lines: usize,
    whole: bool,
    /// The keys of the headings whose sections were read to their end.
    sections: Vec<String>,
}

impl Seen {
    fn add(&mut self, request: &ReadRequest, note: &NoteText) {
        let is_cut_in_a_line = note.truncated && !note.text.ends_with('\n');
        if note.line <= self.lines + 1 && !is_cut_in_a_line {
            self.lines = self.lines.max(note.end_line);
            self.whole |= self.lines >= note.total_lines;
        }
        if !note.truncated && request.from_line.is_none() && request.to_line.is_none() {
            self.sections
                .extend(request.heading.as_deref().map(name_key));
        }
    }
}

fn reader(call: &Call) -> &str {
    call.part.as_ref().map_or("", |part| &part.name)
}

/// Reads a note and, for a tool that may write, notes that in its run.
pub fn read(call: &Call, request: &ReadRequest) -> Result<NoteText> {
    let note = call.engine().read(request)?;
    record_read(call, request, &note)?;
    Ok(note)
}

/// Notes in the run of a tool that may write that it has been given `note`.
pub fn record_read(call: &Call, request: &ReadRequest, note: &NoteText) -> Result<()> {
    if call.caller.role == Role::Person || call.caller.access == Access::Read {
        return Ok(());
    }
    History::of(call.engine().vault()).update(&run_of(call, "")?.id, |run| {
        let key = fold(&note.path);
        let before = run.read.insert(note.path.clone(), note.hash);
        if before.is_some_and(|before| before != note.hash) {
            REREAD.change(run, |paths| paths.insert(key.clone()));
        }
        SEEN.change(run, |all| {
            let readers = all.entry(key).or_default();
            if before != Some(note.hash) {
                readers.clear();
            }
            readers
                .entry(reader(call).to_owned())
                .or_default()
                .add(request, note);
        });
    })?;
    Ok(())
}

/// Records that a tool has written every word of the new note `path`, and so has seen them.
pub(crate) fn note_as_written(call: &Call, path: &str) -> Result<()> {
    SEEN.update(call.engine().vault(), &run_of(call, "")?.id, |all| {
        let seen = Seen {
            whole: true,
            ..Seen::default()
        };
        all.insert(fold(path), [(reader(call).to_owned(), seen)].into());
    })?;
    Ok(())
}

/// Whether the caller is the person, or its run has read this version of the note at `path`.
pub(crate) fn has_read(call: &Call, path: &str, file: &NoteFile) -> Result<bool> {
    Ok(call.caller.role == Role::Person || run_of(call, "")?.read.get(path) == Some(&file.hash))
}

/// What other parts of the run have seen of these files will no longer be all of them.
pub(super) fn outdate_for_others(call: &Call, run: &str, plan: &Plan) -> Result<()> {
    SEEN.update(call.engine().vault(), run, |all| {
        for file in plan.files(Viewer::Tool) {
            all.entry(fold(&file.path))
                .and_modify(|readers| readers.retain(|name, _| name == reader(call)));
        }
    })?;
    Ok(())
}

/// Refuses a tool that has not seen all of a note, or all of the section under `heading`. In a shared
/// run only the `hash` shows that it was this caller who read it.
pub(crate) fn require_seen(
    call: &Call,
    path: &str,
    heading: Option<&str>,
    hash: Option<ContentHash>,
) -> Result<()> {
    if call.caller.role == Role::Person {
        return Ok(());
    }
    let run = run_of(call, "")?;
    if hash.is_none()
        && is_shared(&run)
        && let Some((found, _)) = file_at(call, path)
    {
        return Err(hash_needed(Code::NotRead, &found));
    }
    let all = SEEN.get(&run).unwrap_or_default();
    let folded = fold(&normalize(path)?);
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
        Code::NotRead,
        message,
        "read all of it first, or change exact text with `replace`",
    )
    .derived_from(Origin::notes([path])))
}

/// Refuses an edit whose caller has read another version than the one on disk.
///
/// A caller may leave `hash` out unless its run is shared and has read several versions of the note.
pub(crate) fn require_version(call: &Call, path: &str, hash: Option<ContentHash>) -> Result<()> {
    let Some((path, file)) = file_at(call, path) else {
        return Ok(());
    };
    if let Some(hash) = hash {
        return if hash == file.hash {
            Ok(())
        } else {
            Err(Error::Stale(path).into())
        };
    }
    let run = run_of(call, "")?;
    let is_reread = REREAD
        .get(&run)
        .is_some_and(|paths| paths.contains(&fold(&path)));
    if call.caller.role == Role::Tool && is_shared(&run) && is_reread {
        return Err(hash_needed(Code::Stale, &path));
    }
    Ok(())
}

fn is_shared(run: &Run) -> bool {
    SHARED.get(run).unwrap_or_default()
}

/// The visible note that an edit of `path` changes, however its path is spelt.
pub(crate) fn file_at(call: &Call, path: &str) -> Option<(String, NoteFile)> {
    let vault = call.engine().vault();
    let path = normalize(path).ok()?;
    let as_written = |path: String| vault.read(&path).ok().map(|file| (path, file));
    let resolved = || match vault.resolve(&path, "") {
        Resolved::Visible(found) => as_written(found),
        _ => None,
    };
    let found = as_written(path.clone())
        .or_else(|| as_written(format!("{path}.md")))
        .or_else(resolved);
    found.filter(|(path, _)| is_note(path))
}

fn hash_needed(code: Code, path: &str) -> Failure {
    let message = format!(
        "other clients share this run, so it is not known which version of `{path}` you have read"
    );
    Failure::new(
        code,
        message,
        "`read` it, and pass the `hash` of that result",
    )
}
