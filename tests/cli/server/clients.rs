//! Clients of one server, which HTTP cannot tell apart.

use serde_json::{Value, json};

use super::{NOTES, Served, text_of, tool_call};
use crate::harness::Sandbox;

/// A way for a tool to call an operation.
type Transport = fn(&Served, &str, Value) -> Value;

fn over_http(served: &Served, name: &str, arguments: Value) -> Value {
    let request = served.post(&served.tools_token, name).json(&arguments);
    request.send().unwrap().json().unwrap()
}

fn over_mcp(served: &Served, name: &str, arguments: Value) -> Value {
    served.mcp(&served.tools_token, &tool_call(name, arguments))["result"]["structuredContent"]
        .take()
}

#[test]
fn no_client_replaces_text_on_the_strength_of_what_another_has_read() {
    let edited = "---\nheat: high\n---\n## Cooling\nWait a week, and never a day.\n";
    let writes = [
        ("overwrite", json!({"text": "Mine."})),
        (
            "replace_section",
            json!({"heading": "Cooling", "text": "Mine."}),
        ),
        ("set_property", json!({"name": "heat", "value": "low"})),
        ("remove_property", json!({"name": "heat"})),
        ("delete", json!({})),
    ];
    for call in [over_http as Transport, over_mcp] {
        let sandbox = Sandbox::new(NOTES);
        let served = Served::start(&sandbox, &["--access", "full"]);
        let read = || call(&served, "read", json!({"note": "Kiln.md"}))["hash"].take();
        for (name, mut arguments) in writes.clone() {
            sandbox.write("Kiln.md", NOTES[0].1);
            let outdated = read();
            sandbox.write("Kiln.md", edited);
            let current = read();
            arguments["path"] = "Kiln".into();
            for hash in [Value::Null, outdated] {
                arguments["hash"] = hash;
                let refused = call(&served, name, arguments.clone());
                assert!(
                    matches!(
                        refused["error"]["code"].as_str(),
                        Some("stale" | "not_read")
                    ),
                    "{name}: {refused}"
                );
                assert_eq!(text_of(&sandbox, "Kiln.md"), edited);
            }
            arguments["hash"] = current;
            assert_eq!(
                call(&served, name, arguments)["status"],
                "applied",
                "{name}"
            );
        }
    }
}

#[test]
fn naming_the_shared_run_does_not_make_it_a_run_of_ones_own() {
    let sandbox = Sandbox::new(NOTES);
    let served = Served::start(&sandbox, &["--access", "full"]);
    let read = served
        .post(&served.tools_token, "read")
        .json(&json!({"note": "bread.md"}))
        .send()
        .unwrap();
    let overwrite = served
        .post(&served.tools_token, "overwrite")
        .header("notegraph-run", &read.headers()["notegraph-run"]);
    let refused: Value = overwrite
        .json(&json!({"path": "bread", "text": "rye"}))
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!(refused["error"]["code"], "not_read");
}

#[test]
fn moves_are_counted_from_one_request_to_the_next() {
    let sandbox = Sandbox::new(NOTES);
    let moves = 40;
    for number in 0..moves {
        sandbox.write(&format!("old{number}.md"), format!("Note {number}."));
    }
    let served = Served::start(&sandbox, &["--access", "full"]);
    let status = |number: usize| {
        let call = [over_http as Transport, over_mcp][number % 2];
        call(
            &served,
            "move",
            json!({"from": format!("old{number}"), "to": format!("new{number}")}),
        )["status"]
            .take()
    };
    let statuses: Vec<_> = (0..moves).map(status).collect();
    assert_eq!(
        [&statuses[0], &statuses[moves - 1]],
        ["applied", "proposed"]
    );
}
