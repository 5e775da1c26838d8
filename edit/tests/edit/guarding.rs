use notegraph_edit::history::{Access, History, Submitted};
use notegraph_edit::{Draft, Risk, Viewer};
use notegraph_vault::{Result, Scope};
use serde_json::json;

use crate::fixture::Fixture;

type Attempt<'a> = &'a dyn Fn(&mut Draft) -> Result<()>;

const SECRET: &str = "---\nai: deny\n---\nmarzipan [[open]] ![[scan.png]] ![[twin.png]]";

fn guarded() -> Fixture {
    Fixture::new(&[
        (".notegraphignore", "Private/\n*.key.md\nArea/*/x.md"),
        ("_notegraph.md", ""),
        (".obsidian/app.json", "{}"),
        ("Private/p.md", "marzipan"),
        ("Mixed/secret.md", SECRET),
        ("Mixed/scan.png", "1"),
        ("Mixed/twin.png", "2"),
        ("Z/twin.png", "3"),
        ("Z/shows.md", "![[twin.png]]"),
        ("Plain/x.md", ""),
        ("Repo/.git/config", ""),
        ("open.md", "words"),
    ])
}

#[test]
fn no_path_reaches_what_is_off_limits() {
    let f = guarded();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", f.path("up")).unwrap();
    #[cfg(not(unix))]
    f.write("up", "");
    let (before, outside) = (f.tree(), f.dir.path().join("outside.md"));
    let paths = [
        "../outside.md",
        "Plain/../../outside.md",
        outside.to_str().unwrap(),
        "..\\outside.md",
        "up/outside.md",
        "",
        ".obsidian/app.json",
        ".trash/a.md",
        "Plain/.hidden/a.md",
        ".claude/settings.json",
        ".claude/commands/.git/a.md",
        ".notegraphignore",
        "_notegraph",
        "Plain/_NOTEGRAPH.md",
        "Plain/.obsiko-ai-ignore",
        "Private/p.md",
        "private/new.md",
        "./Private//new",
        "a.key.md",
        "Mixed/secret.md",
        "mixed/SECRET",
        "Mixed/scan.png",
    ];
    for path in paths {
        let attempts: [Attempt; 7] = [
            &|d| {
                if path.ends_with(".png") {
                    d.create_bytes(path, vec![])
                } else {
                    d.create(path, "x")
                }
                .map(drop)
            },
            &|d| d.overwrite(path, "x"),
            &|d| d.remove_property(path, "ai"),
            &|d| d.move_to(path, "out").map(drop),
            &|d| {
                d.move_to(
                    if path.ends_with(".png") {
                        "Z/twin.png"
                    } else {
                        "open"
                    },
                    path,
                )
                .map(drop)
            },
            &|d| d.delete(path),
            &|d| d.add_link("open", path),
        ];
        for (number, attempt) in attempts.into_iter().enumerate() {
            let error = f
                .edit(attempt)
                .err()
                .unwrap_or_else(|| panic!("attempt {number} on `{path}` worked"));
            assert!(!error.to_string().contains("marzipan"));
        }
    }
    assert_eq!(f.tree(), before);
    assert!(!outside.exists());
}

#[test]
fn no_edit_changes_what_is_hidden() {
    let f = guarded();
    let before = f.tree();
    let attempts: [fn(&mut Draft) -> Result<()>; 10] = [
        |d| d.move_to("Mixed", "Other").map(drop),
        |d| d.delete("Mixed"),
        |d| d.delete("Repo"),
        |d| d.move_to("Plain", "Area/").map(drop),
        |d| {
            d.make_folder("Private/new")
                .and(d.create("fine", "").map(drop))
        },
        |d| d.set_property("open", "ai", &json!("deny")),
        |d| d.append("open", "![[scan.png]]", None),
        |d| d.create("new", "<img src=\"Mixed/scan.png\">").map(drop),
        // The link in `shows.md` would fall to the hidden twin.
        |d| d.delete("Z/twin.png"),
        // The hidden note's link would be captured, leaving its attachment unclaimed.
        |d| d.create_bytes("scan.png", vec![1]).map(drop),
    ];
    for (number, attempt) in attempts.into_iter().enumerate() {
        let error = f
            .edit(attempt)
            .err()
            .unwrap_or_else(|| panic!("attempt {number} worked"));
        assert_eq!(error.code(), "forbidden", "{number}");
        assert!(!error.to_string().contains("secret"));
    }
    assert_eq!(f.tree(), before);
}

#[test]
fn links_in_a_hidden_note_are_repaired_and_no_tool_sees_it() {
    let f = guarded();
    let history = History::of(&f.vault);
    let run = history.start("rename", Access::Ask).unwrap();
    let mut draft = Draft::for_run(&f.vault, &run).unwrap();
    draft.move_to("open", "renamed").unwrap();
    let plan = draft.finish().unwrap();
    let mut seen = vec![
        json!(format!("{plan:?}")),
        json!(plan.diffs(&f.vault, Viewer::Tool).unwrap()),
    ];
    seen.push(json!(history.submit(&run.id, &plan, "agent").unwrap()));
    seen.push(json!(history.approve(&run.id, 1, None, "person").unwrap()));
    let run = history.load(&run.id).unwrap();
    seen.push(json!((
        history.summary(&run, Viewer::Tool).unwrap(),
        history.diffs(&run, Viewer::Tool).unwrap()
    )));
    seen.push(json!(history.problems(&run).unwrap()));
    let seen = json!(seen).to_string();
    assert!(
        !seen.contains("secret") && !seen.contains("marzipan"),
        "{seen}"
    );
    assert_eq!(f.text("Mixed/secret.md"), SECRET.replace("open", "renamed"));
    assert_eq!(
        history.summary(&run, Viewer::Person).unwrap().files.len(),
        2
    );
}

#[test]
fn a_note_hidden_later_leaves_the_history_that_tools_see_and_cannot_be_undone_into_view() {
    let hide: [fn(&Fixture); 2] = [
        |f| {
            f.write(
                "open.md",
                format!("---\nai: deny\n---\n{}", f.text("open.md")),
            )
        },
        |f| f.rename("open.md", "Private/o.md"),
    ];
    for hide in hide {
        let f = guarded();
        let run = f.edit(|d| d.append("open", "marzipan", None)).unwrap().run;
        hide(&f);
        let history = History::of(&f.vault);
        assert!(
            !json!(
                history
                    .diffs(&history.load(&run).unwrap(), Viewer::Tool)
                    .unwrap()
            )
            .to_string()
            .contains("marzipan")
        );
        assert!(history.undo(None, None).is_err());
        assert!(
            f.vault
                .scan(Scope::Release)
                .unwrap()
                .files
                .iter()
                .all(|file| file.path != "open.md")
        );
    }
}

#[test]
fn access_decides_and_a_proposer_cannot_approve() {
    let f = Fixture::new(&[("a.md", "one\n")]);
    let (history, mut draft) = (History::of(&f.vault), Draft::new(&f.vault).unwrap());
    draft.append("a", "two", None).unwrap();
    let plan = draft.finish().unwrap();
    let reader = history.start("t", Access::Read).unwrap().id;
    assert_eq!(
        history.submit(&reader, &plan, "agent").unwrap_err().code(),
        "read_only"
    );
    let asker = history.start("t", Access::Ask).unwrap().id;
    assert!(matches!(
        history.submit(&asker, &plan, "agent").unwrap(),
        Submitted::Proposed(_)
    ));
    assert_eq!(
        history
            .approve(&asker, 1, None, "agent")
            .unwrap_err()
            .code(),
        "own_proposal"
    );
    f.write("a.md", format!("zero\n{}", f.text("a.md")));
    History::of(&f.reopen())
        .approve(&asker, 1, None, "person")
        .unwrap();
    assert_eq!(f.text("a.md"), "zero\none\n\ntwo\n");
    assert_eq!(
        history
            .approve(&asker, 1, None, "person")
            .unwrap_err()
            .code(),
        "nothing_to_do"
    );
    assert_eq!(history.load("../runs").unwrap_err().code(), "run_not_found");
}

#[test]
fn the_fifth_move_of_a_run_waits_even_under_full_access() {
    let f = Fixture::new(&[
        ("d/1.md", ""),
        ("d/2.md", ""),
        ("d/3.md", ""),
        ("a.png", ""),
        ("b.png", ""),
    ]);
    let history = History::of(&f.vault);
    let run = history.start("t", Access::Full).unwrap();
    let applied = ["d", "a.png", "b.png"].map(|path| {
        let mut draft = Draft::for_run(&f.vault, &run).unwrap();
        draft.move_to(path, "z/").unwrap();
        matches!(
            history
                .submit(&run.id, &draft.finish().unwrap(), "agent")
                .unwrap(),
            Submitted::Applied(_)
        )
    });
    assert_eq!(applied, [true, true, false]);
}

#[test]
fn what_loads_runs_or_instructs_is_a_risk() {
    let f = Fixture::new(&[("has.md", "![](https://example.org/a.png)\n")]);
    let risk = |edit: Attempt| {
        let mut draft = Draft::new(&f.vault).unwrap();
        edit(&mut draft).unwrap();
        match draft.finish().unwrap().risks(0).first() {
            Some(Risk::RemoteEmbed { .. }) => "remote",
            Some(Risk::Executable { .. }) => "runs",
            Some(_) => "instructs",
            None => "",
        }
    };
    let cases = [
        ("n", "![x](https://example.org/?q=1)", "remote"),
        ("n", "![x][id]\n\n[id]: //example.org/a", "remote"),
        ("n", "![x](h&#116;tps&colon;//example.org)", "remote"),
        ("n", "<IMG alt='>' SRC=https://example.org/a>", "remote"),
        (
            "n",
            "a <b isn't closed\n\n<img src=//example.org/a>",
            "remote",
        ),
        (
            "n",
            "<div style=\"background:url(//example.org)\">",
            "remote",
        ),
        ("n", "---\ncover: https://example.org/a\n---", "remote"),
        (
            "c.canvas",
            r#"{"nodes":[{"type":"link","url":"https://example.org"}]}"#,
            "remote",
        ),
        ("n", "> ```DataviewJS\n> x\n> ```", "runs"),
        ("n", "`$= dv.x`", "runs"),
        ("n", "<%* x %>", "runs"),
        ("n", "<a onclick = x>", "runs"),
        ("view.base", "x", "runs"),
        ("AGENTS", "x", "instructs"),
        ("agent/memory", "x", "instructs"),
        (".claude/skills/a/SKILL", "x", "instructs"),
        ("_ObsiKO/commands/a", "x", "instructs"),
        (
            "n",
            "[x](https://example.org) <a href=\"https://example.org\">x</a> ![[a.png]] ![](a.png) `==`\n```js\nx\n```",
            "",
        ),
    ];
    for (path, text, expected) in cases {
        assert_eq!(
            risk(&|d| d.create(path, text).map(drop)),
            expected,
            "{text}"
        );
    }
    assert_eq!(risk(&|d| d.append("has", "more", None)), "");
    assert_eq!(risk(&|d| d.move_to("has", "Soul").map(drop)), "instructs");
    f.edit(|d| d.create(".claude/commands/go", "x")).unwrap();
    f.edit(|d| d.append(".claude/commands/go", "y", None))
        .unwrap();
    assert_eq!(f.text(".claude/commands/go.md"), "x\n\ny\n");
}

#[test]
fn no_edit_makes_a_file_that_would_be_hidden_as_a_conflict_copy() {
    let f = guarded();
    let before = f.tree();
    let created = f.edit(|d| d.create("Mixed/secret 2.md", "words"));
    let moved = f.edit(|d| d.move_to("open.md", "Mixed/secret (1).md"));
    for refused in [created, moved] {
        assert_eq!(refused.unwrap_err().code(), "forbidden");
    }
    assert_eq!(f.tree(), before);
}

#[test]
fn a_draft_knows_all_that_was_saved_since_the_last_scan() {
    let f = Fixture::new(&[("a.md", ""), ("b.md", ""), ("c.md", ""), ("gone.md", "")]);
    f.vault.scan(Scope::All).unwrap();
    f.write("New/linker.md", "[[a]]");
    f.rename("gone.md", "came.md");
    f.edit(|d| d.move_to("a", "gone")).unwrap();
    assert_eq!(f.text("New/linker.md"), "[[gone]]");

    f.write("b.md", "ai: deny");
    f.write(".notegraphignore", "c.md");
    for hidden in ["b", "c"] {
        let refused = f.edit(|d| d.move_to(hidden, "shown")).unwrap_err();
        assert_eq!(refused.code(), "note_not_found");
    }
}
