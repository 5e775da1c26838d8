//! Rules that hide nothing, as the commands report them.

use serde_json::json;

use crate::harness::Sandbox;

#[test]
fn index_and_status_name_a_mistyped_rule_and_the_nearest_path() {
    let s = Sandbox::new(&[
        (".notegraphignore", "Privat/\n"),
        ("Private/Diary.md", "Marzipan."),
    ]);
    let told =
        "the rule `Privat/` in .notegraphignore hides nothing; the nearest path is `Private/`";
    let listed = json!([{ "file": ".notegraphignore", "rule": "Privat/", "nearest": "Private/" }]);
    for command in ["index", "status"] {
        let ran = s.run(&[command]);
        assert!(ran.stdout.contains(told), "{ran:?}");
        assert_eq!(s.json(&[command])["unmatched_rules"], listed);
    }
    s.write(".notegraphignore", "Private/\n");
    assert_eq!(s.json(&["status"])["unmatched_rules"], json!([]));
    assert_eq!(s.paths(&["search", "marzipan"]), [""; 0]);
}
