//! Which of several vaults a device reaches.

use std::sync::mpsc::channel;

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use notegraph_indexer::testing::eventually;
use serde_json::{Value, json};

use super::proxy::Relay;
use super::{Remote, code, reply};
use crate::harness::Sandbox;
use crate::server::{rpc, tool_call};

const VAULTS: [&str; 3] = ["--vault=../vault", "--vault=../Office", "--vault=../Trips"];

/// The sandbox's own vault is called `vault`.
fn three_vaults() -> Sandbox {
    Sandbox::new(&[
        ("Kiln.md", "The kiln holds sixty litres.\n"),
        ("../Office/Budget.md", "The budget is 900 euros.\n"),
        ("../Trips/Lisbon.md", "Lisbon has a kiln museum.\n"),
    ])
}

/// A server that does not share `Office`.
fn sharing_two(sandbox: Sandbox) -> Remote {
    let args = [&VAULTS[..], &["--share", "vault", "--share", "trips"]].concat();
    Remote::behind(&Relay::start(), sandbox, &args)
}

impl Remote {
    fn call_in(&self, vault: &str, token: &str, name: &str, arguments: Value) -> Value {
        let request = self.post(token, name).header("notegraph-vault", vault);
        reply(request.json(&arguments))
    }
}

#[test]
fn none_of_several_is_shared_unless_it_is_named() {
    let sandbox = three_vaults();
    let url = Relay::start().url();
    let serve = ["serve", "--port", "0", "--proxy-port", "0", "--url", &url];
    for (share, expected) in [
        (&[][..], "vault_needed"),
        (&["--share", "Home"], "vault_not_found"),
    ] {
        let ran = sandbox.run(&[&serve[..], &VAULTS, share, &["--json"]].concat());
        assert!(ran.code == 2 && ran.stdout.contains(expected), "{ran:?}");
    }
}

#[test]
fn a_device_learns_nothing_of_a_vault_that_is_not_shared() {
    let remote = sharing_two(three_vaults());
    let phone = remote.pair("Phone", "full");
    let client = remote.add_tool("Laptop", "full");
    let question = json!({"question": "What is the budget?", "conversation": "new"});
    eventually(|| remote.served.call("search", json!({"query": "budget"}))["indexing"].is_null());
    let answer = remote.served.call("ask", question.clone());
    assert!(answer["answer"].to_string().contains("900"), "{answer}");

    let conversation = json!({"conversation": answer["conversation"]});
    let transcript = remote.call(&phone, "conversation", conversation);
    assert_eq!(transcript["exchanges"][0]["withheld"], true);
    let listed = remote.call(&phone, "vaults", json!({}));
    assert_eq!(listed["vaults"].as_array().unwrap().len(), 2);
    let found = remote.call(&phone, "search", json!({"query": "museum budget"}));
    assert_eq!(found["hits"][0]["vault"], "Trips");
    let named = remote.call_in("office", &phone, "read", json!({"note": "Budget"}));
    assert_eq!(code(&named), "vault_not_found");
    let follow_up = json!({"question": "And in total?", "conversation": answer["conversation"]});
    for told in [
        transcript,
        listed,
        found,
        named,
        remote.call(&phone, "ask", question),
        remote.call(&phone, "ask", follow_up),
        remote.call(&phone, "similar", json!({"note": "Kiln"})),
        remote.mcp(&client, &rpc("tools/list", json!({}))),
        remote.mcp(&client, &tool_call("search", json!({"query": "budget"}))),
        remote.mcp(
            &client,
            &tool_call("read", json!({"note": "Budget", "vault": "office"})),
        ),
    ] {
        let told = told.to_string();
        assert!(
            !told.contains("900 euros") && !told.contains("Office"),
            "{told}"
        );
    }
}

#[test]
fn a_device_cannot_watch_an_answer_that_draws_on_a_vault_that_is_not_shared() {
    let sandbox = three_vaults();
    let (release, released) = channel::<()>();
    let model = ScriptedServer::start([Step::with(move |_| {
        let _ = released.recv();
        Step::text("It is 900 euros [S1].")
    })]);
    sandbox.run(&["config", "set", "chat.model", "compatible:small"]);
    sandbox.run(&["config", "set", "chat.url", model.url()]);
    let remote = sharing_two(sandbox);
    let phone = remote.pair("Phone", "full");
    eventually(|| remote.served.call("search", json!({"query": "budget"}))["indexing"].is_null());

    let message = json!({"text": "What is the budget?", "operation": "ask"});
    let sent = remote.served.call("send_message", message);
    let chat = || json!({"conversation": sent["conversation"]});
    let on_computer = |name| remote.served.call(name, chat()).to_string();
    let on_phone = |name| remote.call(&phone, name, chat()).to_string();
    eventually(|| on_computer("chat_progress").contains("900 euros"));
    let watched = on_phone("chat_progress");
    assert!(watched.contains("What is the budget?"), "{watched}");

    drop(release);
    eventually(|| on_computer("conversation").contains("It is 900 euros"));
    eventually(|| remote.served.call("chat_progress", chat())["turn"].is_null());
    assert!(on_computer("conversation").contains("It is 900 euros"));
    for told in [watched, on_phone("conversation")] {
        assert!(
            !told.contains("900 euros") && !told.contains("Office"),
            "{told}"
        );
    }
}

#[test]
fn a_device_is_not_told_the_name_of_a_vault_that_gave_no_passage_or_is_away() {
    let remote = sharing_two(three_vaults());
    let phone = remote.pair("Phone", "read");
    eventually(|| remote.served.call("search", json!({"query": "budget"}))["indexing"].is_null());
    let is_told_on_computer_alone = |text: &str| {
        let message = json!({"text": text, "operation": "ask"});
        let sent = remote.served.call("send_message", message);
        let chat = || json!({"conversation": sent["conversation"]});
        eventually(|| remote.served.call("chat_progress", chat())["turn"].is_null());
        let on_computer = remote.served.call("conversation", chat()).to_string();
        let on_phone = remote.call(&phone, "conversation", chat()).to_string();
        assert!(on_computer.contains("Office"), "{on_computer}");
        assert!(!on_phone.contains("Office"), "{on_phone}");
    };
    is_told_on_computer_alone("What are my notes about?");
    let office = remote.sandbox.root().with_file_name("Office");
    std::fs::rename(&office, office.with_file_name("Away")).unwrap();
    is_told_on_computer_alone("How big is the kiln?");
}

#[test]
fn a_device_is_held_to_each_vaults_level_and_told_no_folder() {
    let sandbox = three_vaults();
    for (key, value) in [
        ("vaults.trips.path", "../Trips"),
        ("vaults.trips.access", "read"),
    ] {
        assert_eq!(sandbox.run(&["config", "set", key, value]).code, 0);
    }
    let remote = sharing_two(sandbox);
    let phone = remote.pair("Phone", "full");
    let task = json!({"task": "/compact", "access": "read"});
    assert_ne!(
        code(&remote.call_in("trips", &phone, "agent", task)),
        "read_only"
    );
    let note = || json!({"path": "New.md", "text": "Fresh."});
    assert_eq!(code(&remote.call(&phone, "create", note())), "vault_needed");
    assert_eq!(
        code(&remote.call_in("trips", &phone, "create", note())),
        "read_only"
    );
    assert_eq!(
        remote.call_in("vault", &phone, "create", note())["status"],
        "applied"
    );

    eventually(|| remote.call(&phone, "search", json!({"query": "museum"}))["indexing"].is_null());
    let answer = remote.call(&phone, "ask", json!({"question": "What does Lisbon have?"}));
    assert_eq!(answer["sources"][0]["vault"], "trips");
    let root = remote.sandbox.root();
    let above = root
        .parent()
        .unwrap()
        .file_name()
        .unwrap()
        .to_string_lossy();
    assert!(!answer.to_string().contains(&*above), "{answer}");
}
