use notegraph_indexer::testing::eventually;
use serde_json::json;

use super::{NOTES, Running, Served, first_path};
use crate::harness::{FAST_MODEL, Sandbox};

#[test]
fn four_processes_embed_each_passage_once_and_a_killed_watcher_is_replaced() {
    let sandbox = Sandbox::indexed_with(FAST_MODEL, NOTES);
    let mut watch = Running::start(&sandbox, &["watch", "--json"]);
    assert_eq!(
        watch.next_line(),
        json!({"event": "watching", "mode": "events"})
    );
    let mut clients = [Running::mcp(&sandbox, &[]), Running::mcp(&sandbox, &[])];

    (0..40).for_each(|n| sandbox.write(&format!("more/{n}.md"), format!("Note number {n}")));
    let mut embedded = sandbox.json(&["index"])["embedded"].as_u64().unwrap();
    sandbox.write("last.md", "The end");
    eventually(|| {
        sandbox.json(&["status"])["notes"] == 44 && sandbox.json(&["status"])["pending"] == 0
    });
    sandbox.remove("last.md");
    loop {
        let event = watch.next_line();
        embedded += event["embedded"].as_u64().unwrap_or(0);
        if event["removed"] == 1 {
            break;
        }
    }
    // More would mean that a passage was embedded twice, and fewer that an `mcp` did not stand by.
    assert_eq!(embedded, 41);

    drop(watch);
    sandbox.write("Boat.md", "How a sailing boat tacks against the wind");
    for client in &mut clients {
        eventually(|| {
            first_path(&client.tool("search", json!({"query": "yacht", "mode": "semantic"})))
                == "Boat.md"
        });
    }
}

#[test]
fn queries_fail_while_the_vault_is_away_and_work_when_it_is_back() {
    let sandbox = Sandbox::new(NOTES);
    let (served, away) = (
        Served::start(&sandbox, &[]),
        sandbox.root().with_file_name("away"),
    );
    let search = || served.call("search", json!({"query": "kiln"}));
    std::fs::rename(sandbox.root(), &away).unwrap();
    assert_eq!(search()["error"]["code"], "vault_missing");
    std::fs::create_dir(sandbox.root()).unwrap();
    eventually(|| search()["error"]["code"] == "vault_emptied");
    // Under Wine, a folder that is removed while it is watched keeps its name taken.
    std::fs::rename(sandbox.root(), away.with_file_name("empty")).unwrap();
    std::fs::rename(&away, sandbox.root()).unwrap();
    eventually(|| first_path(&search()) == "Kiln.md");
}

#[cfg(unix)]
#[test]
fn a_service_manager_can_stop_it_cleanly() {
    let sandbox = Sandbox::new(NOTES);
    let mut served = Served::start(&sandbox, &[]);
    let kill = format!("kill -TERM {}", served.process.child.id());
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(served.process.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_server_ends_with_its_input_only_when_asked_to() {
    let sandbox = Sandbox::new(NOTES);
    let mut staying = Served::start(&sandbox, &[]);
    let mut ending = Served::start(&sandbox, &["--until-stdin-closes"]);
    ending.process.send("input is ignored");
    assert_eq!(ending.call("status", json!({}))["notes"], 3);

    drop(staying.process.child.stdin.take());
    drop(ending.process.child.stdin.take());
    assert_eq!(ending.process.child.wait().unwrap().code(), Some(0));
    assert_eq!(staying.call("status", json!({}))["notes"], 3);
}
