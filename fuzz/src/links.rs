//! The input is a line that names a file, a line with its new path, and the text of `a/Note.md`.

use notegraph_vault::parse::references::references;
use notegraph_vault::{Resolver, decode, parse_note};

use super::scratch::{arguments, edit};

const NOTE: &str = "a/Note.md";

/// After a move every link leads to the same file, and only the destinations of links have changed.
pub fn check(input: &str) {
    let Some((from, to, text)) = arguments(input) else {
        return;
    };
    let files = [
        (NOTE, text),
        ("a/Kiln.md", "1"),
        ("b/Kiln.md", "2"),
        ("My tea.md", "3"),
        ("b/pot.png", "4"),
    ];
    let from = files[from.bytes().next().map_or(0, usize::from) % files.len()].0;
    let Some((to, after)) = edit(&files, |draft| draft.move_to(from, &to)) else {
        return;
    };
    let moved = |path| if path == from { to.as_str() } else { path };
    let Some(new_text) = after.get(moved(NOTE)) else {
        return;
    };
    let old_text = decode(text.as_bytes()).0;
    let (old, new) = (parse_note(&old_text).links, parse_note(new_text).links);
    assert_eq!(old.len(), new.len(), "links came or went in {new_text:?}");
    let (before, after) = (
        Resolver::new(files.map(|(path, _)| path)),
        Resolver::new(after.keys()),
    );
    for (old, new) in old.iter().zip(&new) {
        if let Some(path) = before.resolve(&old.target, NOTE) {
            assert_eq!(
                after.resolve(&new.target, moved(NOTE)),
                Some(moved(path)),
                "in {new_text:?}"
            );
        }
        assert_eq!(
            (&old.fragment, old.embed),
            (&new.fragment, new.embed),
            "in {new_text:?}"
        );
    }
    assert_eq!(
        without_destinations(&old_text),
        without_destinations(new_text)
    );
}

/// Quotation marks are left out too, since a link in a property may need them for its new name.
fn without_destinations(text: &str) -> String {
    let note = parse_note(text);
    let links = [references(text, &note).certain, note.links].concat();
    let kept = text
        .char_indices()
        .filter(|(at, _)| !links.iter().any(|link| link.destination.contains(at)));
    kept.map(|(_, c)| c).filter(|&c| c != '"').collect()
}
