//! Naming, reading and listing notes.

use notegraph_query::{ListRequest, ReadRequest};

use crate::indexed;

const POT: &str = "---\naliases: [Vessel]\ndate: 2024-05-01\n---\n## Foot\nTrim.\n### Wax\nBrush.\n## Rim\nThin.\n";

#[test]
fn a_note_goes_by_path_name_alias_or_link() {
    let (_vault, engine) = indexed(&[
        ("a/Pot.md", POT),
        ("a/Same.md", ""),
        ("b/Same.md", ""),
        ("Secret.md", "---\nai: deny\n---"),
    ]);
    for name in [
        "a/Pot.md",
        "./a/Pot",
        "pot",
        "POT.md",
        "[[Pot]]",
        "vessel",
        "a\\Pot.md",
    ] {
        assert_eq!(
            engine.resolve_note(name).unwrap().path,
            "a/Pot.md",
            "{name}"
        );
    }
    assert_eq!(
        engine.resolve_note("Same").unwrap_err().code(),
        "ambiguous_note"
    );
    let hidden = engine.resolve_note("Secret").unwrap_err();
    assert_eq!((hidden.code(), hidden.hint()), ("note_not_found", None));
}

#[test]
fn reads_a_section_a_range_or_up_to_a_cap() {
    let (_vault, engine) = indexed(&[("Pot.md", POT)]);
    let read = |request| {
        engine
            .read(&request)
            .map(|note| (note.text, note.line, note.end_line, note.truncated))
    };
    let whole = || ReadRequest::new("Pot");
    assert_eq!(
        read(ReadRequest {
            heading: Some("foot".into()),
            ..whole()
        })
        .unwrap(),
        ("## Foot\nTrim.\n### Wax\nBrush.\n".into(), 5, 8, false)
    );
    assert_eq!(
        read(ReadRequest {
            from_line: Some(9),
            max_chars: 10,
            ..whole()
        })
        .unwrap(),
        ("## Rim\n".into(), 9, 9, true)
    );
    assert!(
        read(ReadRequest {
            from_line: Some(99),
            ..whole()
        })
        .is_err()
    );
}

#[test]
fn lists_by_date() {
    let (_vault, engine) = indexed(&[
        ("Pot.md", POT),
        ("2024-06-02.md", ""),
        ("2023-01-01.md", ""),
    ]);
    let list = engine
        .list(&ListRequest {
            since: "2024-01-01".parse().ok(),
            recent: true,
            ..ListRequest::default()
        })
        .unwrap();
    assert_eq!(
        list.notes
            .iter()
            .map(|note| note.path.as_str())
            .collect::<Vec<_>>(),
        ["2024-06-02.md", "Pot.md"]
    );
}
