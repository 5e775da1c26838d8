use std::fs;

use notegraph_edit::history::{Access, History, ProblemKind};
use notegraph_edit::{Draft, LineKind, Viewer};
use serde_json::json;

use crate::fixture::{Fixture, utf16};

type Edit = fn(&mut Draft) -> notegraph_vault::Result<()>;

/// Edits `n.md`, in a vault that also has `Tea.md`, as saved in each way that people save files.
#[track_caller]
fn check(before: &str, edit: Edit, after: &str) {
    let ways: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        utf16,
    ];
    let f = Fixture::new(&[("Tea.md", "")]);
    for save in ways
        .into_iter()
        .take(if before.contains('\n') { ways.len() } else { 1 })
    {
        f.write("n.md", save(before));
        f.edit(edit).unwrap();
        let text = f.text("n.md").replace("\r\n", "\n").replace('\r', "\n");
        assert_eq!(text, after);
        assert_eq!(fs::read(f.path("n.md")).unwrap(), save(after));
    }
}

#[track_caller]
fn refused(before: &str, edit: Edit, cause: &str) {
    let f = Fixture::new(&[("n.md", before)]);
    let error = f.edit(edit).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
    assert_eq!(f.text("n.md"), before);
}

#[test]
fn a_property_edit_changes_no_other_byte() {
    const HEAD: &str = "---\nsown: 2031-04-02 # early\nbed: \"07\"\n";
    check(
        &format!("{HEAD}---\nx"),
        |d| d.add_tag("n", "#leek"),
        &format!("{HEAD}tags:\n  - leek\n---\nx"),
    );
    check(
        "---\nSown: 1 # early\n---\n",
        |d| d.set_property("n", "sown", &json!("07")),
        "---\nSown: \"07\" # early\n---\n",
    );
    check(
        "---\na:\n- 1\n\n# why\nb: 2\n---\n",
        |d| d.remove_property("n", "a"),
        "---\n\n# why\nb: 2\n---\n",
    );
    check(
        "x\n",
        |d| d.set_property("n", "title", &json!("Jam: plum")),
        "---\ntitle: \"Jam: plum\"\n---\nx\n",
    );
    check("---\na: 1\n---\nx", |d| d.remove_property("n", "a"), "x");
    check(
        "x\n",
        |d| d.set_property("n", "a", &json!("1\n---\nb: 2")),
        "---\na: \"1\\n---\\nb: 2\"\n---\nx\n",
    );
}

#[test]
fn lists_keep_their_style() {
    check(
        "---\ntags: ['a',  b] # c\n---\n",
        |d| d.add_tag("n", "z"),
        "---\ntags: ['a',  b, z] # c\n---\n",
    );
    check(
        "---\ntags:\n- a # c\n---\n",
        |d| d.add_tag("n", "z"),
        "---\ntags:\n- a # c\n- z\n---\n",
    );
    check(
        "---\ntags: a\n---\n",
        |d| d.add_tag("n", "z"),
        "---\ntags:\n  - a\n  - z\n---\n",
    );
    check(
        "---\ntags:\n- a # c\n- Z\n---\nx #z #z/y `#z`",
        |d| d.remove_tag("n", "z"),
        "---\ntags:\n- a # c\n---\nx #z/y `#z`",
    );
    check(
        "---\ntags: [a, z]\n---\n",
        |d| d.remove_tag("n", "z"),
        "---\ntags: [a]\n---\n",
    );
}

#[test]
fn invalid_yaml_gains_no_second_block() {
    refused(
        "---\ntitle: Jam: plum\n---\n",
        |d| d.set_property("n", "done", &json!(true)),
        "not valid YAML",
    );
    refused(
        "---\n{\"a\": 1}\n---\n",
        |d| d.set_property("n", "a", &json!(2)),
        "cannot be changed alone",
    );
}

#[test]
fn a_section_ends_only_at_a_real_heading() {
    let before = "## Syntax\n\n| a |\n|---|\n| `## Demo` |\n\n```\n## Code\n```\n### Sub\nx\n\n## Next\nkept\n";
    check(
        before,
        |d| d.replace_section("n", "## Syntax", "## Syntax\nNew\n"),
        "## Syntax\n\nNew\n\n## Next\nkept\n",
    );
    refused(
        "## A\n## A\n",
        |d| d.replace_section("n", "A", "x"),
        "several headings",
    );
}

#[test]
fn text_is_added_where_it_belongs() {
    check("a", |d| d.append("n", "b", None), "a\n\nb\n");
    check("", |d| d.append("n", "b", None), "b\n");
    check(
        "## A\n- 1\n\n## B\n",
        |d| d.append("n", "- 2", Some("A")),
        "## A\n- 1\n- 2\n\n## B\n",
    );
    check(
        "- a\n\n%% kanban:settings\n%%\n",
        |d| d.append("n", "- b", None),
        "- a\n- b\n\n%% kanban:settings\n%%\n",
    );
    check(
        "---\na: 1\n---\nx\n",
        |d| d.prepend("n", "top"),
        "---\na: 1\n---\ntop\n\nx\n",
    );
    check("a\nb\n", |d| d.overwrite("n", "c\nd"), "c\nd\n");
}

#[test]
fn exact_text_must_be_there_once() {
    check(
        "a\ncafe\u{301}\nb\n",
        |d| d.replace_text("n", "café\nb", "x\ny", false),
        "a\nx\ny\n",
    );
    check("a a", |d| d.replace_text("n", "a", "b", true), "b b");
    refused("a a", |d| d.replace_text("n", "a", "b", false), "2 times");
    refused("a", |d| d.replace_text("n", "", "b", true), "not there");
}

#[test]
fn links_and_relations_come_and_go() {
    let mention: Edit = |d| d.link_mention("n", "Tea", "Tea").map(drop);
    check(
        "# Tea\n`tea` #tea steam teak [tea](x) TEA.\n",
        mention,
        "# Tea\n`tea` #tea steam teak [tea](x) [[Tea|TEA]].\n",
    );
    check(
        "| a |\n|---|\n| tea |\n",
        mention,
        "| a |\n|---|\n| [[Tea\\|tea]] |\n",
    );
    check(
        "x\n",
        |d| d.add_link("n", "tea"),
        "x\n\n## Related\n\n- [[Tea]]\n",
    );
    check(
        "a [[Tea|cup]]\n- [[tea]]\n",
        |d| d.remove_link("n", "Tea.md"),
        "a cup\n",
    );
    check(
        "---\nup: \"[[X]]\"\n---\n",
        |d| d.add_relation("n", "up", "Tea"),
        "---\nup:\n  - \"[[X]]\"\n  - \"[[Tea]]\"\n---\n",
    );
    let both = "---\nup: [\"[[X]]\", \"[[Tea]]\"]\n---\nup:: [[Tea]]\nup:: [[Tea]], [[Y]]\n";
    check(
        both,
        |d| d.remove_relation("n", "up", "Tea"),
        "---\nup: [\"[[X]]\"]\n---\nup:: [[Y]]\n",
    );
}

#[test]
fn mixed_line_ends_stay_and_new_lines_take_the_usual_one() {
    let f = Fixture::new(&[("Tea.md", ""), ("n.md", "---\ra: 1\r\n---\nx\r\ny\rz\r\n")]);
    f.edit(|d| d.add_relation("n", "up", "Tea")).unwrap();
    let header = "---\ra: 1\r\nup:\r\n  - \"[[Tea]]\"\r\n---\n";
    assert_eq!(f.text("n.md"), format!("{header}x\r\ny\rz\r\n"));
    f.edit(|d| d.replace_text("n", "x\ny\n", "w\n", false))
        .unwrap();
    assert_eq!(f.text("n.md"), format!("{header}w\r\nz\r\n"));
}

#[test]
fn a_file_that_did_not_decode_is_never_rewritten() {
    let f = Fixture::new(&[("a.md", "")]);
    f.write("old.md", b"caf\xe9 [[a]]");
    assert_eq!(
        f.edit(|d| d.append("old", "x", None)).unwrap_err().code(),
        "bad_edit"
    );
    assert!(f.edit(|d| d.move_to("a", "b")).unwrap().warnings[0].contains("old.md"));
    assert_eq!(fs::read(f.path("old.md")).unwrap(), b"caf\xe9 [[a]]");
}

#[cfg(unix)]
#[test]
fn permissions_stay_and_a_read_only_file_stops_the_whole_set() {
    use std::os::unix::fs::PermissionsExt;
    let f = Fixture::new(&[("a.md", "a"), ("b.md", "b")]);
    fs::set_permissions(f.path("a.md"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(f.path("b.md"), fs::Permissions::from_mode(0o444)).unwrap();
    let before = f.tree();
    let error = f
        .edit(|d| d.append("a", "x", None).and(d.append("b", "x", None)))
        .unwrap_err();
    assert!(error.to_string().contains("read-only"));
    assert_eq!(f.tree(), before);
    f.edit(|d| d.append("a", "x", None)).unwrap();
    assert_eq!(
        fs::metadata(f.path("a.md")).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn a_stale_write_never_erases_a_persons_edit() {
    let f = Fixture::new(&[("list.md", "- nails\n")]);
    let history = History::of(&f.vault);
    let run = history.start("shop", Access::Full).unwrap();
    let plan = |run: &_| {
        let mut draft = Draft::for_run(&f.vault, run).unwrap();
        draft
            .overwrite("list", "- screws\n")
            .and_then(|()| draft.finish())
    };
    assert_eq!(plan(&run).unwrap_err().code(), "not_read");
    let run = history
        .record_reads(
            &run.id,
            [("list.md".into(), f.vault.read("list.md").unwrap().hash)],
        )
        .unwrap();
    let planned = plan(&run).unwrap();
    f.write("list.md", "- nails\n- twine\n");
    assert_eq!(plan(&run).unwrap_err().code(), "stale");
    assert_eq!(
        history
            .submit(&run.id, &planned, "agent")
            .unwrap_err()
            .code(),
        "stale"
    );
    assert_eq!(f.text("list.md"), "- nails\n- twine\n");
}

#[test]
fn a_diff_marks_the_changed_words() {
    let f = Fixture::new(&[("n.md", "kept\nfire to cone six today\n")]);
    let mut draft = Draft::new(&f.vault).unwrap();
    draft.replace_text("n", "six", "ten", false).unwrap();
    let diff = draft
        .finish()
        .unwrap()
        .diffs(&f.vault, Viewer::Tool)
        .unwrap()
        .remove(0);
    assert_eq!(
        diff.to_string(),
        "changed  n.md\n@@ -1 +1 @@\n kept\n-fire to cone six today\n+fire to cone ten today\n"
    );
    let added = diff.hunks[0]
        .lines
        .iter()
        .filter(|line| line.kind == LineKind::Added)
        .flat_map(|line| &line.spans);
    assert_eq!(
        added
            .filter(|span| span.changed)
            .map(|span| &span.text)
            .collect::<Vec<_>>(),
        ["ten"]
    );
}

#[test]
fn the_self_check_reports_only_what_the_run_broke() {
    use ProblemKind::*;
    let old = "## Part\n[[Never was]]\n\n| a |\n|---|\n| 1 | 2 |\n";
    let f = Fixture::new(&[
        ("a.md", old),
        ("b.md", "[[a#Part]] [[gone]] [[Never was]]"),
        ("gone.md", ""),
    ]);
    let applied = f.edit(|d| {
        d.replace_text("a", "## Part", "## Piece", false)?;
        d.create(
            "c",
            "---\na: [\n---\n[[a#Piece]] [[Nowhere]]\n\n| x | y |\n|---|---|\n| 1 |\n\n```\nopen",
        )?;
        d.delete("gone")
    });
    let history = History::of(&f.vault);
    let problems = history
        .problems(&history.load(&applied.unwrap().run).unwrap())
        .unwrap();
    let found: Vec<_> = problems
        .iter()
        .map(|problem| (&*problem.path, problem.line, problem.kind))
        .collect();
    let in_c = [
        ("c.md", 1, InvalidProperties),
        ("c.md", 4, DeadLink),
        ("c.md", 8, RaggedTable),
        ("c.md", 10, OpenFence),
    ];
    assert_eq!(found, [&[("b.md", 1, DeadLink); 2], &in_c[..]].concat());
}

#[test]
fn a_link_is_not_added_where_it_would_be_none() {
    for open in ["```\ncode", "<!-- later", "<pre>\n"] {
        let f = Fixture::new(&[("n.md", open), ("Tea.md", "")]);
        assert!(
            f.edit(|d| d.add_link("n", "Tea"))
                .unwrap_err()
                .to_string()
                .contains("never closed")
        );
    }
}
