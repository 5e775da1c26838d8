//! Everything that stands against an edit is reported at once, so that one more call can put it right.

use notegraph_answer::{Failure, Origin, Result};

/// How many objections are spelt out.
const MAX_LISTED: usize = 20;

/// Fails with all of `objections`, under the code of the first, if there are any.
pub(crate) fn raise(objections: impl IntoIterator<Item = Failure>) -> Result<()> {
    let mut objections: Vec<Failure> = objections.into_iter().collect();
    if objections.len() <= 1 {
        return objections.pop().map_or(Ok(()), Err);
    }
    let code = objections[0].code;
    let unlisted = objections.len().saturating_sub(MAX_LISTED);
    let mut messages = Vec::new();
    let mut hints = Vec::new();
    let mut origin = Origin::NONE;
    for objection in objections.into_iter().take(MAX_LISTED) {
        messages.push(objection.message);
        hints.extend(objection.hint.filter(|hint| !hints.contains(hint)));
        origin = origin.and(objection.origin);
    }
    if unlisted > 0 {
        messages.push(format!("and {unlisted} more"));
    }
    let hint = (!hints.is_empty()).then(|| hints.join("\n"));
    Err(Failure::with_optional_hint(code, messages.join("\n"), hint).derived_from(origin))
}
