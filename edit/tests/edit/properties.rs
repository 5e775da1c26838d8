//! No edit breaks a note's properties, as a second YAML parser judges them.

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, History};
use notegraph_vault::{Result, parse_note};
use serde_json::{Value, json};

use crate::fixture::Fixture;

fn note(yaml: &str) -> String {
    format!("---\n{yaml}\n---\nBody\n")
}

/// A note's properties as the second parser reads them, if they are valid.
fn properties(text: &str) -> Option<Value> {
    let (yaml, _) = text.strip_prefix("---\n")?.split_once("\n---\n")?;
    serde_norway::from_str(yaml).ok()
}

/// Renames `Ida`, and compares the properties of a note that links to it.
#[track_caller]
fn check(before: &str, name: &str, after: &str) {
    let f = Fixture::new(&[("Ida.md", ""), ("n.md", &note(before))]);
    f.edit(|d| d.move_to("Ida", name)).unwrap();
    assert_eq!(f.text("n.md"), note(after));
    assert!(properties(&note(after)).is_some());
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.text("n.md"), note(before));
}

#[test]
fn an_unquoted_link_gains_quotes_only_if_its_new_name_needs_them() {
    check("with: [[Ida]]", "@Ida", "with: \"[[@Ida]]\"");
    check("with: [[Ida]] # c", "Ida, Jr", "with: \"[[Ida, Jr]]\" # c");
    check("with:\n- [[Ida|é]]", "&co", "with:\n- \"[[&co|é]]\"");
    check("with: [[[Ida]], x]", "2031", "with: [\"[[2031]]\", x]");
    check("with: {a: [[Ida]]}", "{x}", "with: {a: \"[[{x}]]\"}");
    check("with: [[Ida|\"I\"]]", "'s", "with: '[[''s|\"I\"]]'");
    check("with: [[Ida]]", "Ida's aunt", "with: [[Ida's aunt]]");
}

#[test]
fn a_link_within_a_longer_value_is_escaped_as_that_value_is() {
    check("é: 'ü, [[Ida]], b'", "Bo's", "é: 'ü, [[Bo''s]], b'");
    check("a: x, [[Ida]], b", "@Ida", "a: x, [[@Ida]], b");
    check("a: |\n  - [[Ida]]", "@Ida", "a: |\n  - [[@Ida]]");
    check("a: >\n  '[[Ida]]'", "Bo's", "a: >\n  '[[Bo's]]'");
}

#[test]
fn a_renamed_heading_breaks_no_unquoted_link() {
    let f = Fixture::new(&[("Ida.md", "## Old\n"), ("n.md", &note("see: [[Ida#Old]]"))]);
    f.edit(|d| d.rename_heading("Ida", "Old", "Pots, {`pans`}"))
        .unwrap();
    assert_eq!(f.text("n.md"), note("see: \"[[Ida#Pots, { pans }]]\""));
}

#[test]
fn a_text_edit_that_would_break_valid_properties_is_refused() {
    let before = note("title: Jam\ntags: [a]");
    let f = Fixture::new(&[("n.md", &before), ("bare.md", "Body\n")]);
    let edits: [fn(&mut Draft) -> Result<()>; 5] = [
        |d| d.replace_text("n", "Jam", "Jam: plum", false),
        |d| d.replace_text("n", "tags", "title", false),
        |d| d.replace_text("n", "---\nBody", "Body", false),
        |d| d.overwrite("n", "\n---\ntitle: Jam\n---\nBody"),
        |d| d.prepend("bare", "---\nby: @ida\n---"),
    ];
    for edit in edits {
        let error = f.edit(edit).unwrap_err().to_string();
        assert!(error.contains("no longer be valid YAML"), "{error}");
    }
    f.edit(|d| d.overwrite("n", "No properties")).unwrap();
}

#[test]
fn mending_broken_properties_can_be_undone() {
    let broken = note("title: Jam: plum");
    let f = Fixture::new(&[("n.md", &broken)]);
    f.edit(|d| d.replace_text("n", "Jam: plum", "Jam", false))
        .unwrap();
    f.write("n.md", f.text("n.md") + "Mine\n");
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.text("n.md"), broken + "Mine\n");
}

#[test]
fn an_approval_is_not_merged_into_invalid_properties() {
    let f = Fixture::new(&[("n.md", &note("a: 1\nb: 2"))]);
    let history = History::of(&f.vault);
    let run = history.start("date it", Access::Ask).unwrap();
    let mut draft = Draft::new(&f.vault).unwrap();
    draft.set_property("n", "due", &json!("May")).unwrap();
    let plan = draft.finish().unwrap();
    history.submit(&run.id, &plan, "agent").unwrap();

    let mine = note("due: June\na: 1\nb: 2");
    f.write("n.md", &mine);
    let error = history.approve(&run.id, 1, None, "person").unwrap_err();
    assert!(error.to_string().contains("set twice"), "{error}");
    assert_eq!(f.text("n.md"), mine);
}

#[test]
fn any_value_is_set_so_that_another_parser_reads_it_back() {
    let values = [
        "@a",
        "`a",
        "*a",
        "&a",
        "!a",
        "%a",
        "a, b",
        "a: b",
        "a:",
        "'a",
        "\"a",
        "{a}",
        "? a",
        "- a",
        "a #b",
        "a\u{7f}",
        "a\u{85}b",
        "a\u{2028}b",
        "~",
        "",
    ];
    let f = Fixture::new(&[("n.md", &note("list: [x]"))]);
    f.edit(|d| {
        d.set_property("n", "list", &json!(values))?;
        let mut keys = values.iter().filter(|value| !value.is_empty());
        keys.try_for_each(|value| d.set_property("n", value, &json!(value)))
    })
    .unwrap();
    let read = properties(&f.text("n.md")).unwrap();
    assert_eq!(read["list"], json!(values));
    for value in values.iter().filter(|value| !value.is_empty()) {
        assert_eq!(read[value], *value);
    }
}

/// A value with each unquoted link, which is a list in a list, as the text that was meant.
fn as_meant(value: &Value) -> Value {
    match value {
        Value::Array(items) => match value.pointer("/0/0").and_then(Value::as_str) {
            Some(name) if *value == json!([[name]]) => json!(format!("[[{name}]]")),
            _ => items.iter().map(as_meant).collect(),
        },
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.clone(), as_meant(value)))
            .collect(),
        _ => value.clone(),
    }
}

#[test]
fn random_moves_to_odd_names_change_nothing_in_the_properties_but_the_name() {
    let forms = [
        "a: [[Ida]]",
        "a: [[Ida|é]] # why",
        "a: '[[Ida]]'",
        "a: \"[[Ida#H]]\"",
        "a:\n  - [[Ida]]\n  - '[[Ida]]'",
        "a: [[[Ida]], \"[[Ida]]\", 3]",
        "a: {b: [[Ida]], c: true}",
        "é: 'ü, [[Ida]], y' # it's",
        "a: x, [[Ida]], y",
        "a: |\n  [[Ida]]\n  '[[Ida]]'\nb: 1",
        "cover: Ida.md",
        "images: [Ida.md, 'Ida.md']",
        "a: [[Ida]]\nbroken: [",
    ];
    let pieces = [
        "@", "`", "&", "!", "%", ",", "'", "{", "}", "-", "~", "=", "$", " ", "(", ")", "é", "語",
        "7", "true", "null", "x",
    ];
    let f = Fixture::new(&[("Ida.md", "")]);
    for (number, form) in forms.iter().enumerate() {
        f.write(&format!("note{number}.md"), note(form));
    }
    let mut rng = fastrand::Rng::with_seed(17);
    let mut current = "Ida.md".to_owned();
    let mut moves = 0;
    while moves < 60 {
        let length = rng.usize(1..4);
        let name: String = (0..length).map(|_| rng.choice(pieces).unwrap()).collect();
        let path = format!("{name}.md");
        if name.trim() != name || name.contains("%%") || path == current {
            continue;
        }
        f.edit(|d| d.move_to(&current, &path))
            .unwrap_or_else(|error| panic!("from {current:?}: {error}"));
        for (number, form) in forms.iter().enumerate() {
            let text = f.text(&format!("note{number}.md"));
            let expected = properties(&note(form)).map(|before| {
                let json = as_meant(&before).to_string().replace("Ida", &name);
                serde_json::from_str::<Value>(&json).unwrap()
            });
            assert_eq!(properties(&text).as_ref().map(as_meant), expected, "{text}");
            assert!(
                parse_note(&text)
                    .links
                    .iter()
                    .all(|link| link.target == name)
            );
        }
        moves += 1;
        // Quotes stay once they are added, so half of the moves start from the first forms.
        if rng.bool() {
            current = path;
        } else {
            current = "Ida.md".to_owned();
            f.rename(&path, &current);
            for (number, form) in forms.iter().enumerate() {
                f.write(&format!("note{number}.md"), note(form));
            }
        }
    }
}
