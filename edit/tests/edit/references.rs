//! What an edit does about names that are no links, links that it could capture, and hard links.

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, History};

use crate::fixture::Fixture;

/// Moves a file, compares `n.md`, and undoes the move. Returns the warnings.
#[track_caller]
fn check((from, to): (&str, &str), before: &str, after: &str) -> Vec<String> {
    let f = Fixture::new(&[(from, ""), ("n.md", before)]);
    let original = f.tree();
    let applied = f.edit(|d| d.move_to(from, to)).unwrap();
    assert_eq!(f.text("n.md"), after);
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.tree(), original);
    applied.warnings
}

#[test]
fn addresses_in_html_are_repaired() {
    let before = "<img src=\"pic.png\"> <IMG alt='a > b' SRC = './pic.png?v=2'>\n\n\
                  <video poster=pic.png>\n<source srcset=\"pic.png 2x, big.png 3x\">\n\
                  <p style=\"background: url('pic.png')\">\n";
    let after = before.replace("pic.png", "Art/R&amp;D%27s%20photo.png");
    let warnings = check(("pic.png", "Art/R&D's photo.png"), before, &after);
    assert_eq!(warnings, [""; 0]);
    check(
        ("My tea.md", "Brew.md"),
        "See <a href=\"My%20tea.md#Water\">tea</a>.",
        "See <a href=\"Brew.md#Water\">tea</a>.",
    );
}

#[test]
fn an_address_on_a_canvas_card_is_repaired() {
    let canvas = r#"{"nodes":[{"text":"<a href=\"scan.pdf\">lease</a>"}]}"#;
    let f = Fixture::new(&[("scan.pdf", ""), ("c.canvas", canvas)]);
    f.edit(|d| d.move_to("scan.pdf", "new.pdf")).unwrap();
    assert_eq!(f.text("c.canvas"), canvas.replace("scan", "new"));
}

#[test]
fn code_prose_and_remote_addresses_are_left_alone() {
    let text = "`<img src=\"pic.png\">` pic.png <img src=\"https://example.org/pic.png\" \
                alt=\"pic.png\">\n\n```html\n<img src=\"pic.png\">\n```\n";
    assert_eq!(check(("pic.png", "photo.png"), text, text), [""; 0]);
}

#[test]
fn pictures_in_properties_are_repaired() {
    let before = "---\ncover: pic.png\nBanner: 'img/pic.png' # top\nimages: [pic.png, x.png]\n\
                  og:\n  image: /img/pic.png\n---\ncover:: pic.png\n";
    let after = "---\ncover: \"@Bo's.png\"\nBanner: 'art/@Bo''s.png' # top\n\
                 images: [\"@Bo's.png\", x.png]\nog:\n  image: /art/@Bo's.png\n---\n\
                 cover:: @Bo's.png\n";
    let warnings = check(("img/pic.png", "art/@Bo's.png"), before, after);
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_moved_notes_own_addresses_still_lead_where_they_did() {
    let text = "---\ncover: ./pic.png\nicon: pic.png\n---\n<img src=\"pic.png\">";
    let f = Fixture::new(&[("a/pic.png", ""), ("a/n.md", text)]);
    f.edit(|d| d.move_to("a/n", "b/")).unwrap();
    assert_eq!(
        f.text("b/n.md"),
        "---\ncover: ../a/pic.png\nicon: pic.png\n---\n<img src=\"../a/pic.png\">"
    );
}

#[test]
fn what_may_not_mean_the_file_is_reported() {
    for (text, line) in [
        ("---\nsource: scan.pdf\n---\n", 2),
        ("---\na: 1\nsaid: see [[scan.pdf]] first\n---\n", 3),
        ("---\nup: \"[[sc\\u0061n.pdf]]\"\n---\n", 2),
        ("<details>\n![[scan.pdf]]\n</details>\n", 2),
        ("<div>\n\t[x](scan.pdf)\n</div>\n", 2),
    ] {
        let warnings = check(("scan.pdf", "lease.pdf"), text, text);
        let expected = format!("`n.md`, line {line}, mentions `scan.pdf` and was not changed");
        assert_eq!(warnings, [expected], "{text}");
    }
    let still_right = "---\nsource: scan.pdf\n---\n";
    let warnings = check(("scan.pdf", "Papers/"), still_right, still_right);
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_warning_about_a_hidden_note_is_for_the_person_alone() {
    let secret = "---\nai: deny\nsee: Plans/Kiln\n---\n";
    let f = Fixture::new(&[("Plans/Kiln.md", ""), ("secret.md", secret)]);
    let mut draft = Draft::new(&f.vault).unwrap();
    draft.move_to("Plans/Kiln", "Oven").unwrap();
    assert!(draft.hidden_warnings()[0].contains("`secret.md`, line 3"));
    assert_eq!(draft.finish().unwrap().warnings(), [""; 0]);
}

#[test]
fn a_new_file_captures_no_link() {
    let f = Fixture::new(&[
        ("deep/N.md", ""),
        ("deep/p.png", ""),
        ("s.md", "[[N]] [[Later]] <img src=\"p.png\">"),
    ]);
    let original = f.tree();
    f.edit(|d| {
        d.create("N", "")?;
        d.create("Later", "")?;
        d.create_bytes("p.png", vec![1])
    })
    .unwrap();
    assert_eq!(
        f.text("s.md"),
        "[[deep/N]] [[Later]] <img src=\"deep/p.png\">"
    );
    History::of(&f.vault).undo(None, None).unwrap();
    assert_eq!(f.tree(), original);
}

#[test]
fn a_new_note_keeps_its_link_to_a_file_that_is_made_with_it() {
    let f = Fixture::new(&[("Old/p.png", "")]);
    f.edit(|d| {
        d.create("New/n", "![[p.png]]")?;
        d.create_bytes("New/p.png", vec![1])
    })
    .unwrap();
    assert_eq!(f.text("New/n.md"), "![[p.png]]\n");
}

#[test]
fn a_tool_learns_no_hidden_path_from_a_repair() {
    let f = Fixture::new(&[
        (".notegraphignore", "Private/"),
        ("Private/Diary.md", ""),
        ("s.md", "[[Diary]]"),
        ("x.md", ""),
    ]);
    let run = History::of(&f.vault).start("tidy", Access::Full).unwrap();
    let draft = || Draft::for_run(&f.vault, &run).unwrap();
    for refused in [draft().create("Diary", ""), draft().move_to("x", "Diary")] {
        assert_eq!(refused.unwrap_err().code(), "forbidden");
    }
    f.edit(|d| d.create("Diary", "")).unwrap();
    assert_eq!(f.text("s.md"), "[[Private/Diary]]");
}

#[test]
fn a_link_that_passes_to_a_namesake_is_reported() {
    let f = Fixture::new(&[("N.md", ""), ("deep/N.md", ""), ("s.md", "[[N]]")]);
    assert_eq!(
        f.edit(|d| d.delete("N.md")).unwrap().warnings,
        ["the link to `N` in `s.md` now leads to `deep/N.md`, not to `N.md`"]
    );
    assert_eq!(
        f.edit(|d| d.restore("N.md")).unwrap().warnings,
        ["the link to `N` in `s.md` now leads to `N.md`, not to `deep/N.md`"]
    );
}

#[cfg(unix)]
#[test]
fn an_edit_that_ends_a_hard_link_says_so() {
    use notegraph_edit::Draft;

    let edits: [fn(&mut Draft) -> notegraph_vault::Result<()>; 3] = [
        |d| d.move_to("Ida", "Bo").map(drop),
        |d| d.rename_heading("Ida", "H", "Other"),
        |d| d.add_tag("n", "a").and_then(|()| d.append("n", "b", None)),
    ];
    for edit in edits {
        let f = Fixture::new(&[("Ida.md", "## H\n"), ("n.md", "[[Ida#H]]\n")]);
        let backup = f.dir.path().join("backup.md");
        std::fs::hard_link(f.path("n.md"), &backup).unwrap();
        let warnings = f.edit(edit).unwrap().warnings;
        assert_eq!(warnings.len(), 1);
        assert!(warnings[0].starts_with("`n.md` was a hard link"));
        assert_eq!(std::fs::read_to_string(backup).unwrap(), "[[Ida#H]]\n");
    }
}

#[cfg(unix)]
#[test]
fn both_names_of_a_hard_link_are_repaired_and_a_plain_move_keeps_it() {
    let f = Fixture::new(&[("Ida.md", ""), ("a.md", "[[Ida]]")]);
    std::fs::hard_link(f.path("a.md"), f.path("b.md")).unwrap();
    assert_eq!(f.edit(|d| d.move_to("b", "c")).unwrap().warnings, [""; 0]);
    let applied = f.edit(|d| d.move_to("Ida", "Bo")).unwrap();
    assert_eq!([f.text("a.md"), f.text("c.md")], ["[[Bo]]"; 2]);
    assert_eq!(applied.warnings.len(), 2);
}
