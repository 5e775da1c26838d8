//! Edits that arrive at once take turns, and none is lost.

use serde_json::{Value, json};

use super::{Running, Served, text_of};
use crate::harness::Sandbox;

const CLIENTS: usize = 8;
const LOG: &[(&str, &str)] = &[("Log.md", "# Log\n")];

/// Runs `client` on a thread for each number, and returns what each gave.
fn at_once(clients: usize, client: impl Fn(usize) -> Value + Sync) -> Vec<Value> {
    let client = &client;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..clients)
            .map(|number| scope.spawn(move || client(number)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

fn assert_all_landed(results: &[Value], text: &str) {
    for (number, result) in results.iter().enumerate() {
        assert_eq!(result["status"], "applied", "{result}");
        assert_eq!(text.matches(&format!("entry{number}")).count(), 1, "{text}");
    }
}

#[test]
fn appends_of_many_http_clients_all_land() {
    let sandbox = Sandbox::new(LOG);
    let served = Served::start(&sandbox, &[]);
    let results = at_once(CLIENTS, |number| {
        served.call(
            "append",
            json!({"path": "Log", "text": format!("entry{number}")}),
        )
    });
    assert_all_landed(&results, &text_of(&sandbox, "Log.md"));
}

#[test]
fn edits_of_several_kinds_through_two_servers_all_land() {
    let sandbox = Sandbox::new(LOG);
    let servers = [(); 2].map(|()| Served::start(&sandbox, &[]));
    let results = at_once(CLIENTS, |number| {
        let entry = format!("entry{number}");
        let (name, arguments) = match number / 2 {
            0 => ("append", json!({"path": "Log", "text": entry})),
            1 => ("prepend", json!({"path": "Log", "text": entry})),
            2 => ("add_tag", json!({"path": "Log", "tag": entry})),
            _ => (
                "set_property",
                json!({"path": "Log", "name": entry, "value": 1}),
            ),
        };
        servers[number % 2].call(name, arguments)
    });
    assert_all_landed(&results, &text_of(&sandbox, "Log.md"));
}

#[test]
fn memories_that_start_the_file_at_once_all_land() {
    let sandbox = Sandbox::new(LOG);
    let served = Served::start(&sandbox, &[]);
    let results = at_once(CLIENTS, |number| {
        served.call("remember", json!({"text": format!("entry{number}")}))
    });
    assert_all_landed(&results, &text_of(&sandbox, "AGENT/memory.md"));
}

#[test]
fn tools_add_to_a_note_that_has_changed_but_do_not_overwrite_it() {
    let sandbox = Sandbox::new(LOG);
    let processes = 3;
    let all_have_read = std::sync::Barrier::new(processes);
    let results = at_once(processes, |number| {
        let mut mcp = Running::mcp(&sandbox, &["--access", "full"]);
        mcp.tool("read", json!({"note": "Log.md"}));
        all_have_read.wait();
        mcp.tool(
            "append",
            json!({"path": "Log", "text": format!("entry{number}")}),
        )
    });
    assert_all_landed(&results, &text_of(&sandbox, "Log.md"));

    let mut mcp = Running::mcp(&sandbox, &["--access", "full"]);
    mcp.tool("read", json!({"note": "Log.md"}));
    sandbox.write("Log.md", "The person's words.\n");
    let added = mcp.tool("add_tag", json!({"path": "Log", "tag": "seen"}));
    assert_eq!(added["status"], "applied", "{added}");
    let overwritten = mcp.tool("overwrite", json!({"path": "Log", "text": "Mine."}));
    assert_eq!(overwritten["error"]["code"], "stale");
}

#[test]
fn links_and_moves_of_many_commands_all_land() {
    let sandbox = Sandbox::new(LOG);
    for number in 0..CLIENTS {
        sandbox.write(&format!("old{number}.md"), "Words.");
    }
    at_once(CLIENTS, |number| {
        let old = format!("old{number}");
        sandbox.json(&["link", "Log", &old]);
        sandbox.json(&["move", &old, &format!("new{number}")])
    });
    let text = text_of(&sandbox, "Log.md");
    assert_eq!(text.matches("[[new").count(), CLIENTS, "{text}");
}
