//! What scripts use: exact search, paths alone, several folders, and `read`.

use crate::harness::Sandbox;

fn vault() -> Sandbox {
    Sandbox::new(&[
        (
            "A/Kiln.md",
            "# Kiln\r\n## Fuel\r\nkiln gas\r\n## Size\r\nkiln -rf",
        ),
        ("B/Log.md", &"kiln\n".repeat(30)),
        ("C/Tea.md", "kiln tea\n"),
        ("C/Diary.md", "---\nai: deny\n---\nkiln"),
    ])
}

#[test]
fn exact_search_prints_lines_as_grep_does() {
    let vault = vault();
    let ran = vault.run(&["search", "--regex", r"^kiln \w+$"]);
    assert_eq!(ran.stdout, "A/Kiln.md:3:kiln gas\nC/Tea.md:1:kiln tea\n");
    assert_eq!(ran.stderr, "");
    assert_eq!(
        vault
            .run(&["search", "--literal", "kiln"])
            .stdout
            .lines()
            .count(),
        33
    );
    assert_eq!(vault.paths(&["search", "--literal", "-rf"]), ["A/Kiln.md"]);
    assert_eq!(vault.run(&["search", "--literal", "KILN"]).code, 1);
    assert_eq!(
        vault
            .run(&["search", "--literal", "--ignore-case", "KILN"])
            .code,
        0
    );
    assert_eq!(vault.run(&["search", "--regex", "kiln("]).code, 2);
}

#[test]
fn paths_are_listed_once_from_several_folders() {
    let vault = vault();
    let folders = ["--paths", "--folder", "B", "--folder", "C"];
    for mode in ["--literal", "--no-expand"] {
        let ran = vault.run(&[&["search", "kiln", mode], &folders[..]].concat());
        let mut paths: Vec<_> = ran.stdout.lines().collect();
        paths.sort_unstable();
        assert_eq!(paths, ["B/Log.md", "C/Tea.md"]);
    }
    assert_eq!(
        vault.json(&["find", "--folder", "A", "--folder", "B"])["total"],
        2
    );
}

#[test]
fn each_command_names_an_unknown_folder() {
    let vault = vault();
    for command in ["search", "ask", "find"] {
        let ran = vault.run(&[command, "kiln", "--folder", "Nope"]);
        assert!(
            ran.stderr.contains("no note is in a folder `Nope`"),
            "{ran:?}"
        );
    }
}

#[test]
fn read_prints_notes_and_sections() {
    let vault = vault();
    assert_eq!(
        vault.run(&["read", "Kiln#Fuel"]).stdout,
        "## Fuel\r\nkiln gas\r\n"
    );
    assert_eq!(
        vault.run(&["read", "Tea", "Log", "--to-line", "1"]).stdout,
        "==> C/Tea.md <==\nkiln tea\n\n==> B/Log.md <==\nkiln\n"
    );
    let both = vault.json(&["read", "Log", "Tea"]);
    assert_eq!(both["path"], "B/Log.md");
    assert_eq!(both["more"][0]["text"], "kiln tea\n");
    let hidden = vault.run(&["read", "Tea", "Diary"]);
    assert_eq!((hidden.code, &*hidden.stdout), (2, ""));
}
