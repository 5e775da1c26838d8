//! Text is found and shown as it reads.

use crate::{by_keyword, indexed, paths};

#[test]
fn markup_inside_a_phrase_or_a_word_does_not_hide_it() {
    let (_vault, engine) = indexed(&[
        (
            "door.md",
            "We fitted the [brass door](https://shop.example/a) handle.",
        ),
        ("film.md", "It was un*believ*able."),
        ("other.md", "The door has a handle of brass."),
    ]);
    assert_eq!(
        paths(&by_keyword(&engine, "\"brass door handle\"")),
        ["door.md"]
    );
    assert_eq!(paths(&by_keyword(&engine, "unbelievable")), ["film.md"]);
}

#[test]
fn snippets_have_no_markup_and_keep_code() {
    let cases = [
        (
            "Use `Vec<String>`, `2**8` and `a[0]` in the kiln.",
            "Use Vec<String>, 2**8 and a[0] in the kiln.",
        ),
        (
            "The **kiln** %% is it? %% is [hot](Heat.md).",
            "The kiln is hot.",
        ),
        (
            "| Tool | Use |\n|---|---|\n| kiln | firing |",
            "kiln · firing",
        ),
        (
            "---\ntools: [\"[[kiln]]\", wheel]\n---\nOwned.",
            "tools: kiln, wheel · Owned.",
        ),
        ("---\nkind: tool\n---\nThe kiln.", "The kiln."),
        (
            "See [this](https://example.org/kiln).",
            "https://example.org/kiln",
        ),
        ("Fired.\n%%\nask about the kiln\n%%", "ask about the kiln"),
    ];
    for (text, snippet) in cases {
        let (_vault, engine) = indexed(&[("note.md", text)]);
        assert_eq!(by_keyword(&engine, "kiln")[0].snippet, snippet);
    }
}

#[test]
fn the_model_reads_code_as_written_and_no_comment() {
    let (vault, _engine) = indexed(&[("note.md", "Take `a[0]` %% maybe %% and **go**.")]);
    assert!(
        vault
            .embedder
            .take_seen()
            .contains(&"note\nTake a[0] and go.".to_owned())
    );
}
