//! Floors for search with the default model, on the invented vault in `tests/relevance/`.

use std::path::Path;

use notegraph::embed::DEFAULT_MODEL;
use serde_json::Value;

use crate::harness::Sandbox;

/// Each is a little under what the shipped weights give, since kernels round differently.
const MIN_RECALL_AT_5: f64 = 0.89;
const MIN_GAIN_FROM_EXPANDING: f64 = 0.03;
const MIN_WEAK_WITH_NO_ANSWER: f64 = 0.6;

fn fixture(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/relevance")
        .join(name);
    path.to_str().unwrap().to_owned()
}

#[test]
fn the_default_ranking_holds_its_floors() {
    let sandbox = Sandbox::indexed_with(DEFAULT_MODEL, &[("note.md", "A note.")]);
    let vault = fixture("vault");
    let recall = |flags: &[&str]| {
        let queries = fixture("queries.jsonl");
        let scores = sandbox.json(&[&["--vault", &vault, "eval", &queries], flags].concat());
        scores["recall_at_5"].as_f64().unwrap()
    };
    let expanded = recall(&[]);
    assert!(expanded >= MIN_RECALL_AT_5, "{expanded}");
    assert!(expanded - recall(&["--no-expand"]) >= MIN_GAIN_FROM_EXPANDING);

    let unanswered = std::fs::read_to_string(fixture("unanswered.txt")).unwrap();
    let ran = sandbox.run_with_input(&["--vault", &vault, "search", "--stdin"], &unanswered);
    let replies = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let weak = replies
        .filter(|reply| reply["hits"][0]["weak"] == true)
        .count();
    let share = weak as f64 / unanswered.lines().count() as f64;
    assert!(share >= MIN_WEAK_WITH_NO_ANSWER, "{share}");

    let hits = sandbox.paths(&["--vault", &vault, "search", "rental deposit"]);
    assert!(
        hits.contains(&"Notizen/Mietkaution.md".to_owned()),
        "{hits:?}"
    );
}
