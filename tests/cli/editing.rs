//! `move`, `link`, `history`, `undo` and `redo`.

use std::fs;

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, History};
use notegraph_query::{Engine, ReadRequest};
use notegraph_vault::Vault;
use serde_json::json;

use crate::harness::Sandbox;

fn text(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.root().join(path)).unwrap()
}

fn indexed(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.run(&["index"]);
    sandbox
}

#[test]
fn a_move_is_searchable_listed_undone_and_redone() {
    let secret = "---\nai: deny\n---\nmarzipan [[Kiln]]";
    let s = indexed(&[
        ("Gear/Kiln.md", "## Quirks\nfirebrick\n"),
        ("Log.md", "See [[Kiln#Quirks]].\n"),
        ("s.md", secret),
    ]);
    assert!(
        s.run(&["move", "kiln", "Oven", "--dry-run"])
            .stdout
            .contains("+See [[Oven#Quirks]].")
    );
    assert_eq!(s.json(&["history"])["runs"], json!([]));

    let moved = s.json(&["move", "kiln", "Oven"]);
    let files = json!([{"kind": "moved", "path": "Oven.md", "from": "Gear/Kiln.md"}, {"kind": "relinked", "path": "Log.md"}]);
    assert_eq!(moved["files"], files);
    assert_eq!(
        s.paths(&["search", "firebrick", "--no-expand"]),
        ["Oven.md"]
    );
    s.json(&["move", "Oven#Quirks", "Habits"]);
    assert_eq!(text(&s, "Log.md"), "See [[Oven#Habits]].\n");

    let id = moved["run"].as_str().unwrap();
    let shown = s.run(&["history", &id[..6]]).stdout;
    assert!(
        shown.contains("-See [[Kiln#Quirks]].") && !shown.contains("marzipan"),
        "{shown}"
    );
    assert_eq!(
        s.json(&["history", "--file", "gear/"])["runs"][0]["run"],
        id
    );
    s.json(&["undo"]);
    assert_eq!(s.json(&["undo"])["run"], id);
    assert_eq!(
        (&*text(&s, "Log.md"), &*text(&s, "s.md")),
        ("See [[Kiln#Quirks]].\n", secret)
    );
    assert!(s.run(&["undo"]).stderr.contains("nothing to undo"));
    assert_eq!(s.json(&["redo"])["files"], files);

    assert_eq!(
        s.run(&["history", "--clear"]).code,
        2,
        "there is nobody to ask"
    );
    assert_eq!(s.json(&["history", "--clear", "--yes"])["cleared"], 2);
}

#[test]
fn link_lists_choices_and_makes_those_chosen() {
    let s = indexed(&[
        ("Raku.md", "Pull pots from the gas kiln.\n"),
        ("Gas kiln.md", "Burns propane.\n"),
        ("Log.md", "Tried raku today.\n"),
        ("Tongs.md", "Long.\n"),
    ]);
    let mentions = json!([
        {"from": "Raku.md", "to": "Gas kiln.md", "words": "gas kiln", "line": 1, "sentence": "Pull pots from the gas kiln."},
        {"from": "Log.md", "to": "Raku.md", "words": "raku", "line": 1, "sentence": "Tried raku today."},
    ]);
    assert_eq!(s.json(&["link", "Raku"])["mentions"], mentions);
    s.json(&["link", "Raku", "--mentions"]);
    s.json(&["link", "Raku", "Tongs"]);
    s.json(&["link", "Log", "Tongs", "--as", "uses"]);
    assert_eq!(
        text(&s, "Raku.md"),
        "Pull pots from the [[Gas kiln|gas kiln]].\n\n## Related\n\n- [[Tongs]]\n"
    );
    assert_eq!(
        text(&s, "Log.md"),
        "---\nuses:\n  - \"[[Tongs]]\"\n---\nTried [[Raku|raku]] today.\n"
    );
}

#[test]
fn a_note_with_carriage_returns_keeps_its_one_block_of_properties() {
    let s = indexed(&[
        ("Log.md", "---\rkind: log\r---\r# Fired\rHot.\r"),
        ("Tongs.md", ""),
    ]);
    s.json(&["link", "Log", "Tongs", "--as", "uses"]);
    assert_eq!(
        text(&s, "Log.md"),
        "---\rkind: log\ruses:\r  - \"[[Tongs]]\"\r---\r# Fired\rHot.\r"
    );

    let engine = Engine::open(&s.root(), &s.home()).unwrap();
    let request = ReadRequest {
        heading: Some("Fired".to_owned()),
        ..ReadRequest::new("Log")
    };
    let read = engine.read(&request).unwrap();
    assert_eq!(
        (&*read.text, read.line, read.end_line),
        ("# Fired\rHot.\r", 6, 7)
    );
}

#[test]
fn a_kept_proposal_is_decided_file_by_file() {
    let s = indexed(&[("a.md", "")]);
    let vault = Vault::open(&s.root(), &s.home()).unwrap();
    let run = History::of(&vault).start("tidy", Access::Ask).unwrap();
    let mut draft = Draft::for_run(&vault, &run).unwrap();
    draft.create("Yes/good", "wanted").unwrap();
    draft
        .create("No/bad", "![](https://example.org/a.png)")
        .unwrap();
    History::of(&vault)
        .submit(&run.id, &draft.finish().unwrap(), "agent")
        .unwrap();

    assert_eq!(s.json(&["history", "--waiting"])["runs"][0]["run"], *run.id);
    assert!(
        s.run(&["history", &run.id])
            .stdout
            .contains("would load from the network")
    );
    s.json(&["history", &run.id, "--approve", "--file", "good"]);
    s.json(&["history", &run.id, "--reject"]);
    assert_eq!(s.paths(&["search", "wanted"]), ["Yes/good.md"]);
    assert!(!s.root().join("No").exists());
    assert_eq!(s.json(&["history", "--waiting"])["runs"], json!([]));
}

#[test]
fn a_real_kill_during_a_move_leaves_the_vault_whole() {
    let mut files: Vec<_> = (0..150).map(|n| (format!("n{n}.md"), "[[Old]]")).collect();
    files.push(("Old.md".to_owned(), ""));
    let s = indexed(
        &files
            .iter()
            .map(|(path, text)| (path.as_str(), *text))
            .collect::<Vec<_>>(),
    );
    let entries = || fs::read_dir(s.root()).unwrap().count();
    let before = entries();
    let mut child = s
        .command(&["move", "Old", "New"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while text(&s, "n0.md") == "[[Old]]" && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    s.json(&["history"]);
    let name = if s.root().join("New.md").exists() {
        "[[New]]"
    } else {
        "[[Old]]"
    };
    assert!((0..150).all(|n| text(&s, &format!("n{n}.md")) == name));
    assert_eq!(entries(), before);
}

#[test]
fn one_file_is_undone_by_its_name() {
    let s = indexed(&[("Gear/Kiln.md", "Hot.\n"), ("Log.md", "")]);
    s.json(&["link", "Kiln", "Log"]);
    s.json(&["undo", "--file", "kiln"]);
    assert_eq!(text(&s, "Gear/Kiln.md"), "Hot.\n");
}
