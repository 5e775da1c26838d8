//! The input is a letter that picks an edit, two lines of arguments, and the note to edit.

use notegraph_vault::path::{fold, nfc};
use notegraph_vault::{Note, decode, parse_note};
use serde_json::Value;

use super::scratch::{arguments, edit};

const PATH: &str = "Note.md";

/// An edit is refused, or does what it says and keeps the rest of the note. Undo restores every byte.
pub fn check(input: &str) {
    let mut chars = input.chars();
    let (Some(kind), Some((name, words, text))) = (chars.next(), arguments(chars.as_str())) else {
        return;
    };
    let value = serde_json::from_str(&words).unwrap_or_else(|_| Value::from(&*words));
    let heading = Some(&*name).filter(|name| !name.is_empty());
    let edited = edit(&[(PATH, text), ("Kiln.md", "")], |draft| match kind {
        'a' => draft.append(PATH, &words, heading),
        'b' => draft.prepend(PATH, &words),
        'c' => draft.replace_section(PATH, &name, &words),
        'd' => draft.rename_heading(PATH, &name, &words),
        'e' => draft.set_property(PATH, &name, &value),
        'f' => draft.remove_property(PATH, &name),
        'g' => draft.add_tag(PATH, &name),
        'h' => draft.remove_tag(PATH, &name),
        'i' => draft.add_link(PATH, "Kiln"),
        'j' => draft.link_mention(PATH, &words, "Kiln").map(drop),
        'k' => draft.remove_link(PATH, "Kiln"),
        'l' => draft.add_relation(PATH, &name, "Kiln"),
        'm' => draft.remove_relation(PATH, &name, "Kiln"),
        _ => draft.replace_text(PATH, &name, &words, false),
    });
    let Some(after) = edited.and_then(|((), mut texts)| texts.remove(PATH)) else {
        return;
    };
    let before = decode(text.as_bytes()).0;
    let (old, new) = (parse_note(&before), parse_note(&after));
    let links = |note: &Note| {
        note.links
            .iter()
            .filter(|link| link.target == "Kiln")
            .count()
    };
    let keeps_body = || after.ends_with(&before[old.body_start..]);
    let keeps_header = || after.starts_with(&before[..old.body_start]);
    let holds = match kind {
        'a' | 'b' => is_insertion(&before, &after) && keeps_header(),
        'c' => (0..old.headings.len()).any(|at| {
            after.starts_with(&before[..old.headings[at].range.end])
                && after.ends_with(&before[old.section(at).end..])
        }),
        'd' => {
            new.find_heading(&words.replace('#', " ")).is_some()
                && new.headings.len() == old.headings.len()
        }
        'e' => {
            keeps_body()
                && new
                    .properties
                    .iter()
                    .any(|(key, has)| is_same(key, &name) && *has == value)
        }
        'f' => keeps_body() && new.properties.len() + 1 == old.properties.len(),
        'g' => {
            keeps_body()
                && new
                    .tags
                    .iter()
                    .any(|tag| is_same(tag, name.trim().trim_start_matches('#')))
        }
        'h' => is_subsequence(&after[new.body_start..], &before),
        'i' => is_insertion(&before, &after) && links(&new) == links(&old) + 1,
        'j' => is_subsequence(&before, &after) && links(&new) == links(&old) + 1,
        'k' => keeps_header() && after.len() < before.len(),
        'l' => keeps_body() && links(&new) > links(&old),
        'm' => is_subsequence(&after[new.body_start..], &before),
        _ => true,
    };
    assert!(
        holds,
        "edit `{kind}` with {name:?} and {words:?} made {after:?} of {before:?}"
    );
}

fn is_same(a: &str, b: &str) -> bool {
    fold(a) == fold(&nfc(b.trim()))
}

/// Whether `after` is `before` with something put in at one place.
fn is_insertion(before: &str, after: &str) -> bool {
    let shared = before
        .bytes()
        .zip(after.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    after.as_bytes()[shared..].ends_with(&before.as_bytes()[shared..])
}

fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut whole = whole.chars();
    part.chars().all(|wanted| whole.any(|c| c == wanted))
}
