//! A renamed tag stays where and as it was written.

use notegraph_edit::TagRename;

use crate::fixture::Fixture;

#[track_caller]
fn check(old: &str, new: &str, before: &str, after: &str) {
    let f = Fixture::new(&[("n.md", before)]);
    let rename = TagRename::new(old, new).unwrap();
    f.edit(|d| d.rename_tag("n", &rename)).unwrap();
    assert_eq!(f.text("n.md"), after);
}

#[track_caller]
fn check_yaml(before: &str, after: &str) {
    let note = |yaml| format!("---\n{yaml}\nlast: firing\n---\nBody\n");
    check("firing", "kiln", &note(before), &note(after));
}

#[test]
fn a_property_keeps_its_style() {
    check_yaml("tags: [firing]", "tags: [kiln]");
    check_yaml("tags: [a,firing ,  'b']", "tags: [a,kiln ,  'b']");
    check_yaml(
        "tags:\n- a # firing\n- \"#Firing/gas\"",
        "tags:\n- a # firing\n- \"#kiln/gas\"",
    );
    check_yaml("Tags: a, firing firings", "Tags: a, kiln firings");
    check_yaml("tag: firing", "tag: kiln");
}

#[test]
fn a_merged_tag_is_listed_once() {
    check_yaml("tags: [firing, a, Kiln]", "tags: [a, Kiln]");
    check_yaml(
        "tags:\n  - kiln\n  - firing\n  - firing/gas",
        "tags:\n  - kiln\n  - kiln/gas",
    );
    check_yaml("tags: firing, kiln, a", "tags: kiln, a");
}

#[test]
fn only_tags_change_in_the_body() {
    check(
        "#firing",
        "work/kiln",
        "#firing, #Firing/gas #firings #a/firing firing\r\n`#firing` [[n#firing]]\r\n",
        "#work/kiln, #work/kiln/gas #firings #a/firing firing\r\n`#firing` [[n#firing]]\r\n",
    );
    check("cafe\u{301}/é", "tea", "#café/e\u{301}/x", "#tea/x");
    check(
        "kiln",
        "Kiln",
        "---\ntags: [kiln]\n---\n#kiln",
        "---\ntags: [Kiln]\n---\n#Kiln",
    );
}

#[test]
fn a_name_that_yaml_would_misread_gets_quotes() {
    check(
        "a",
        "true",
        "---\ntags: [a]\n---\n",
        "---\ntags: [\"true\"]\n---\n",
    );
    for new in ["two words", "2031", "", "a//b"] {
        assert!(TagRename::new("a", new).is_none(), "{new}");
    }
}
