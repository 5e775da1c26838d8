//! Which of the evidence on a task is worth sending. Every later request pays for it again, and the
//! model can search for more.

use notegraph_answer::Result;
use notegraph_ops::{Call, Provenance, editing};
use notegraph_query::evidence::{Basis, Evidence, Source};
use notegraph_query::{NoteText, ReadRequest};
use notegraph_text::{estimate_tokens, is_cjk, name_key};
use notegraph_vault::parse_note;
use notegraph_vault::path::is_note;

/// The most tokens of what a search has found.
const SEARCH_TOKENS: usize = 1000;
/// A note of this many tokens or fewer is sent whole, in place of its passages.
const SHORT_NOTE_TOKENS: usize = 200;
/// The most tokens of the notes that a task names, and the most of the context that they may take.
const NAMED_TOKENS: usize = 8000;
const NAMED_SHARE: usize = 4;

/// The notes that `task` names, whole, and then the best passages if any is close. A note that is
/// sent whole counts as read.
pub(super) fn choose(
    call: &Call,
    task: &str,
    context_tokens: usize,
    mut evidence: Evidence,
) -> Result<Evidence> {
    let mut whole: Vec<Source> = Vec::new();
    let mut room = NAMED_TOKENS.min(context_tokens / NAMED_SHARE);
    for path in named_notes(call, task, &evidence) {
        if let Some(note) = read_whole(call, &path, room)? {
            room = room.saturating_sub(note.tokens());
            whole.push(note);
        }
    }
    if !evidence.found {
        name_the_nearest(&mut evidence);
    }
    evidence.found |= !whole.is_empty();

    let mut chosen = whole.clone();
    let mut spent = 0;
    for passage in std::mem::take(&mut evidence.sources) {
        if whole.iter().any(|note| note.path == passage.path) {
            continue;
        }
        if evidence.basis == Basis::Search && spent >= SEARCH_TOKENS {
            break;
        }
        let short_note = read_whole(call, &passage.path, SHORT_NOTE_TOKENS)?;
        whole.extend(short_note.clone());
        let source = Source {
            date: passage.date.clone(),
            ..short_note.unwrap_or(passage)
        };
        spent += source.tokens();
        chosen.push(source);
    }
    evidence.sources = chosen;
    Ok(evidence)
}

/// The notes that the task links, and those of the evidence whose titles stand in it.
fn named_notes(call: &Call, task: &str, evidence: &Evidence) -> Vec<String> {
    let links = parse_note(task).links.into_iter();
    let linked = links.filter_map(|link| Some(call.engine().resolve_note(&link.target).ok()?.path));
    let words = format!(" {} ", name_key(task));
    let is_named = |source: &&Source| {
        let title = name_key(&source.title);
        // Korean, Chinese and Japanese go on after a name without a space.
        let is_unspaced = title.ends_with(is_cjk);
        words.contains(&format!(" {title} ")) || is_unspaced && words.contains(&title)
    };
    let titled = evidence.sources.iter().filter(is_named);
    let mut paths = Vec::new();
    for path in linked.chain(titled.map(|source| source.path.clone())) {
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

/// Puts the paths of the nearest notes in place of their passages.
fn name_the_nearest(evidence: &mut Evidence) {
    let nearest = evidence.nearest();
    evidence.sources.clear();
    if !nearest.is_empty() {
        evidence.context += &format!(
            "\nThe nearest notes, which may be unrelated: {}.",
            nearest.join(", ")
        );
        evidence.context_notes.extend(nearest);
    }
}

/// All of a note, unless it is longer than `tokens` or has just gone.
fn read_whole(call: &Call, path: &str, tokens: usize) -> Result<Option<Source>> {
    let request = ReadRequest::new(path);
    let fits = |note: &NoteText| !note.truncated && estimate_tokens(&note.text) <= tokens;
    let note = is_note(path).then(|| call.engine().read(&request).ok());
    let Some(note) = note.flatten().filter(fits) else {
        return Ok(None);
    };
    editing::record_read(call, &request, &note)?;
    Ok(note.passages().pop().map(|passage| passage.source))
}
