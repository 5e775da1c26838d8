//! Merging notes, extracting sections and mending links.

use notegraph_edit::Draft;
use notegraph_edit::history::History;
use notegraph_vault::Result;

use crate::fixture::Fixture;

/// Makes an edit, compares the files that are `expected`, and undoes it.
#[track_caller]
fn check<T>(
    files: &[(&str, &str)],
    edit: impl FnOnce(&mut Draft) -> Result<T>,
    expected: &[(&str, &str)],
) {
    let f = Fixture::new(files);
    let before = f.tree();
    f.edit(edit).unwrap();
    for (path, text) in expected {
        assert_eq!(f.text(path), *text, "{path}");
    }
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.tree(), before);
}

#[track_caller]
fn refusal<T>(files: &[(&str, &str)], edit: impl FnOnce(&mut Draft) -> Result<T>) -> String {
    Fixture::new(files).edit(edit).unwrap_err().to_string()
}

#[test]
fn links_follow_merged_text_past_headings_and_blocks_of_the_same_name() {
    let links =
        "[[Old]] ![[Old]] [[Old#Notes|n]] [[Old#Own]] [[Old#^a]] [m](x/Old.md#Notes) [[New#Notes]]";
    let followed = "[[New]] ![[New#Old]] [[New#Old#Notes|n]] [[New#Own]] [[New#^a-2]] [m](New.md#Old#Notes) [[New#Notes]]";
    check(
        &[
            (
                "x/Old.md",
                "## Notes\nOld one[^1] ^a\n## Own\n[[#Notes]] [p](pic.png)\n\n[^1]: Old foot.\n",
            ),
            ("x/pic.png", ""),
            (
                "New.md",
                "## Notes\r\nNew one[^1], see [[Old]] ^a\r\n\r\n[^1]: New foot.\r\n",
            ),
            ("Links.md", links),
            ("Secret.md", "---\nai: deny\n---\n[[Old#Own]]"),
        ],
        |d| d.merge_notes("x/Old", "New"),
        &[
            (
                "New.md",
                "## Notes\r\nNew one[^1], see [[New#Old]] ^a\r\n\r\n[^1]: New foot.\r\n\r\n# Old\r\n\r\n\
                 ## Notes\r\nOld one[^1-2] ^a-2\r\n## Own\r\n[[#Old#Notes]] [p](x/pic.png)\r\n\r\n[^1-2]: Old foot.\r\n",
            ),
            ("Links.md", followed),
            ("Secret.md", "---\nai: deny\n---\n[[New#Own]]"),
        ],
    );
}

#[test]
fn a_block_id_within_a_paragraph_is_renamed_where_it_stands() {
    check(
        &[("A.md", "One ^a\nand more"), ("B.md", "Own ^a\n")],
        |d| d.merge_notes("A", "B"),
        &[("B.md", "Own ^a\n\n## A\n\nOne ^a-2\nand more\n")],
    );
}

#[test]
fn merged_properties_lose_no_value() {
    check(
        &[
            (
                "A.md",
                "---\n# why\ntags: [x, Y]\nstatus: draft\nby: [[Ida]]\nown: 1.10 # exact\nempty:\n---\nSame\n",
            ),
            (
                "B.md",
                "---\ntags: [y]\nstatus: done\nby: [[Bo]]\nempty: 3\n---\nSame\n",
            ),
        ],
        |d| d.merge_notes("A", "B"),
        &[(
            "B.md",
            "---\ntags: [y, x]\nstatus:\n  - done\n  - draft\nby:\n  - \"[[Bo]]\"\n  - \"[[Ida]]\"\nempty: 3\n\
             own: 1.10 # exact\n# why\n---\nSame\n",
        )],
    );
}

#[test]
fn a_note_that_opens_with_its_name_gets_no_second_heading() {
    check(
        &[("A.md", "# A\nText"), ("B.md", "Own\n")],
        |d| d.merge_notes("A", "B"),
        &[("B.md", "Own\n\n# A\nText\n")],
    );
    check(
        &[
            ("x/A.md", "# A\nText"),
            ("y/A.md", "# A\nOwn\n"),
            ("L.md", "[[x/A#A]] [[A]]"),
        ],
        |d| d.merge_notes("x/A", "y/A"),
        &[
            ("y/A.md", "# A\nOwn\n\n# A (merged)\n\n# A\nText\n"),
            ("L.md", "[[y/A#A (merged)]] [[y/A]]"),
        ],
    );
}

#[test]
fn a_merge_that_would_lose_or_mislead_is_refused() {
    let merge = |a, b| {
        refusal(&[("A.md", a), ("B.md", b), ("L.md", "[[A#Top]]")], |d| {
            d.merge_notes("A", "B")
        })
    };
    assert!(merge("Text", "```\nopen").contains("never closed"));
    assert!(merge("---\na: [\nb: 1\n---\nText", "Own").contains("not valid YAML"));
    assert!(merge("[x][1]\n\n[1]: a.md", "[y][1]\n\n[1]: b.md").contains("another address"));
    assert!(merge("Text\n# Top\nMore", "# Top\nOwn").contains("both notes have"));
    assert!(merge("---\nai: deny\n---\nText", "Own").contains("`A`"));
}

#[test]
fn links_follow_an_extracted_section() {
    let canvas = |file| {
        format!(r##"{{"nodes":[{{"id":"1","type":"file","file":"{file}","subpath":"#Gas"}}]}}"##)
    };
    check(
        &[
            (
                "Kiln.md",
                "# Kiln\nSee [[#Gas]].[^b]\n## Firing\nHot[^a], [[#Care]] ^hot\n### Gas\n[p](pic.png)\n\n[^b]: Inner.\n\n## Care\nDust ^dust\n\n[^a]: Outer.\n",
            ),
            ("pic.png", ""),
            (
                "L.md",
                "[[Kiln]] [[Kiln#Firing]] [[Kiln#Kiln#Firing#Gas]] ![[Kiln#^hot]] [[Kiln#^dust]] [[Kiln#Care]]",
            ),
            ("Map.canvas", &canvas("Kiln.md")),
        ],
        |d| d.extract("Kiln", "Firing", "How/Heat", false),
        &[
            (
                "Kiln.md",
                "# Kiln\nSee [[Heat#Gas]].[^b]\n## Firing\n\n[[Heat]]\n\n[^b]: Inner.\n\n## Care\nDust ^dust\n\n[^a]: Outer.\n",
            ),
            (
                "How/Heat.md",
                "## Firing\nHot[^a], [[Kiln#Care]] ^hot\n### Gas\n[p](../pic.png)\n\n[^b]: Inner.\n\n[^a]: Outer.\n",
            ),
            (
                "L.md",
                "[[Kiln]] [[Heat#Firing]] [[Heat#Gas]] ![[Heat#^hot]] [[Kiln#^dust]] [[Kiln#Care]]",
            ),
            ("Map.canvas", &canvas("How/Heat.md")),
        ],
    );
}

#[test]
fn an_extract_overwrites_nothing_and_needs_text() {
    let files = [("A.md", "## Empty\n\n## Full\nText"), ("B.md", "")];
    assert!(refusal(&files, |d| d.extract("A", "Empty", "C", false)).contains("nothing under"));
    assert!(refusal(&files, |d| d.extract("A", "Full", "b", false)).contains("B.md"));
    assert!(refusal(&files, |d| d.extract("A", "Ful", "C", false)).contains("\"Full\""));
}

#[test]
fn an_undone_merge_keeps_what_was_written_since() {
    let f = Fixture::new(&[
        ("A.md", "Text\n"),
        ("B.md", "Own\n"),
        ("L.md", "[[A]]\n\none\n"),
    ]);
    f.edit(|d| d.merge_notes("A", "B")).unwrap();
    f.write("L.md", "[[B]]\n\none\n\ntwo\n");
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.text("L.md"), "[[A]]\n\none\n\ntwo\n");
    assert_eq!(f.text("A.md"), "Text\n");
}

#[test]
fn a_tool_never_learns_where_a_hidden_note_is() {
    let f = Fixture::new(&[
        ("x/A.md", "[[Plan]]"),
        ("x/Plan.md", "---\nai: deny\n---\n"),
        ("y/Plan.md", ""),
        ("y/B.md", "Own"),
    ]);
    let mut draft = Draft::for_tool(&f.vault).unwrap();
    let refusal = draft.unread(|d| d.merge_notes("x/A", "y/B")).unwrap_err();
    assert!(!refusal.to_string().contains("Plan"), "{refusal}");
}

#[test]
fn mended_links_keep_their_labels_and_fragments() {
    let files = [
        ("Kiln.md", "## Fuel"),
        (
            "n.md",
            "[[Kilm#Fuel|k]] [k](Kilm.md) [[Kiln#Fule]]\n\n| [[Oven]] |\n|-|",
        ),
    ];
    check(
        &files,
        |d| d.mend_links("n", "kilm", "Kiln.md", false),
        &[(
            "n.md",
            "[[Kiln#Fuel|k]] [k](Kilm.md) [[Kiln#Fule]]\n\n| [[Oven]] |\n|-|",
        )],
    );
    check(
        &files,
        |d| {
            d.mend_links("n", "Kilm.md", "Kiln.md", false)?;
            d.mend_links("n", "Kiln.md#Fule", "Kiln.md#Fuel", false)?;
            d.mend_links("n", "Oven", "Kiln.md", true)
        },
        &[(
            "n.md",
            "[[Kilm#Fuel|k]] [k](Kiln.md) [[Kiln#Fuel]]\n\n| [[Kiln\\|Oven]] |\n|-|",
        )],
    );
}
