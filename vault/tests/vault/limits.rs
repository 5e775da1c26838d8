//! Names just past their limits.

use notegraph_vault::parse_note;

#[test]
fn a_title_alias_or_heading_past_the_limit_is_no_name() {
    for form in [
        "---\ntitle: NAME\n---\n",
        "---\naliases: [NAME]\n---\n",
        "# NAME\n",
    ] {
        let is_name = |name: String| {
            parse_note(&form.replace("NAME", &name))
                .names("b.md")
                .contains(&name)
        };
        assert!(
            is_name("a".repeat(1024)) && !is_name("a".repeat(1025)),
            "{form}"
        );
    }
}
