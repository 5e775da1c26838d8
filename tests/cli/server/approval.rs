//! A decision covers what was shown, and what is shown afterwards is what happened.

use serde_json::{Value, json};

use super::{NOTES, Running, Served, text_of};
use crate::harness::Sandbox;

/// A vault with a connected tool whose edits wait for approval.
struct Review {
    client: Running,
    sandbox: Sandbox,
}

impl Review {
    fn new() -> Self {
        let sandbox = Sandbox::new(NOTES);
        let client = Running::mcp(&sandbox, &["--access", "ask"]);
        Self { client, sandbox }
    }

    /// Returns the id of the run.
    fn propose(&mut self, name: &str, arguments: Value) -> String {
        let result = self.client.tool(name, arguments);
        assert_eq!(result["status"], "proposed", "{result}");
        result["run"].as_str().unwrap().to_owned()
    }

    fn propose_note(&mut self, path: &str) -> String {
        self.propose("create", json!({"path": path, "text": path}))
    }

    fn has(&self, path: &str) -> bool {
        self.sandbox.root().join(path).exists()
    }

    /// The decision on each file of the first proposal.
    fn decisions(&self) -> Vec<Value> {
        let run = self.sandbox.json(&["history"])["runs"][0]["run"].take();
        let mut detail = Served::start(&self.sandbox, &[]).call("run", json!({"run": run}));
        let files = detail["proposals"][0]["files"].as_array_mut().unwrap();
        files
            .iter_mut()
            .map(|file| file["decision"].take())
            .collect()
    }
}

#[test]
fn an_edit_that_is_proposed_after_the_person_looked_is_not_approved() {
    let mut review = Review::new();
    let run = review.propose_note("Seen");
    review.sandbox.run(&["history", &run]);
    review.propose_note("Unseen");

    let approved = review.sandbox.run(&["history", &run, "--approve"]);
    assert!(
        approved.stderr.contains("still waiting: 1 change"),
        "{approved:?}"
    );
    let again = review.sandbox.run(&["history", &run, "--approve"]);
    assert!(again.stderr.contains("not_shown"), "{again:?}");
    assert!(review.has("Seen.md") && !review.has("Unseen.md"));

    review.sandbox.json(&["history", &run]);
    review.sandbox.json(&["history", &run, "--approve"]);
    assert!(review.has("Unseen.md"));
}

#[test]
fn files_that_a_filter_kept_from_view_are_not_decided() {
    let mut review = Review::new();
    review.propose_note("Seen");
    let run = review.propose_note("Other");
    review.sandbox.run(&["history", &run, "--file", "Seen"]);
    let rejected = review.sandbox.json(&["history", &run, "--reject"]);
    assert_eq!(rejected["rejected"], json!(["Seen.md"]));
    assert_eq!(review.sandbox.run(&["history", &run, "--approve"]).code, 2);
    assert!(!review.has("Other.md"));
}

#[test]
fn a_later_edit_of_the_same_note_is_not_approved() {
    let mut review = Review::new();
    review.client.tool("read", json!({"note": "bread.md"}));
    let run = review.propose("append", json!({"path": "bread", "text": "rye"}));
    review.sandbox.run(&["history", &run]);
    review.propose("prepend", json!({"path": "bread", "text": "wheat"}));
    review
        .sandbox
        .run(&["history", &run, "--approve", "--file", "bread"]);
    let text = text_of(&review.sandbox, "bread.md");
    assert!(text.contains("rye") && !text.contains("wheat"), "{text}");
}

#[test]
fn a_deletion_does_not_take_what_was_written_after_it_was_proposed() {
    for (deleted, written) in [("img", "img/New.md"), ("bread", "bread.md")] {
        let mut review = Review::new();
        review.client.tool("read", json!({"note": "bread.md"}));
        let run = review.propose("delete", json!({"path": deleted}));
        review.sandbox.run(&["history", &run]);
        review.sandbox.write(written, "Written since.");
        let approved = review.sandbox.run(&["history", &run, "--approve"]);
        assert!(approved.stderr.contains("error[conflict]"), "{approved:?}");
        assert_eq!(text_of(&review.sandbox, written), "Written since.");
    }
}

#[test]
fn rejecting_a_new_folder_rejects_what_would_go_into_it() {
    let moved = ("move", json!({"from": "bread", "to": "Food/Baked/"}));
    let created = ("create", json!({"path": "Food/Baked/Rye", "text": "Dark."}));
    for ((name, arguments), folder) in [(moved, "Food"), (created, "Food/Baked")] {
        let mut review = Review::new();
        let run = review.propose(name, arguments);
        let served = Served::start(&review.sandbox, &[]);
        served.call(
            "reject",
            json!({"run": run, "number": 1, "files": [folder]}),
        );
        let approved = served.call("approve", json!({"run": run, "number": 1}));
        assert_eq!(approved["error"]["code"], "nothing_to_do");
        assert_eq!(review.decisions(), ["rejected"; 3]);
        assert!(!review.has("Food"));
    }
}

#[test]
fn accepting_a_new_folder_accepts_the_one_above_it() {
    let mut review = Review::new();
    let run = review.propose_note("Food/Baked/Rye");
    let served = Served::start(&review.sandbox, &[]);
    served.call(
        "approve",
        json!({"run": run, "number": 1, "files": ["Food/Baked"]}),
    );
    served.call("reject", json!({"run": run, "number": 1}));
    assert_eq!(review.decisions(), ["approved", "approved", "rejected"]);
    assert!(review.has("Food/Baked"));
}
