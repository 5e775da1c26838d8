use std::path::{Path, PathBuf};
use std::process::Command;

use notegraph_agent::ops::{self, Access, Caller};
use serde_json::{Value, json};

use super::{NOTES, Running, Served, first_path, rpc};
use crate::harness::Sandbox;

/// The official Python client, which is installed on first use.
const CLIENT: &str = "mcp==2.4.1";

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn python_with_client() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(CLIENT.replace("==", "-"));
    let (python, marker) = (
        folder.join(if cfg!(windows) {
            "Scripts/python"
        } else {
            "bin/python"
        }),
        folder.join("installed"),
    );
    if !marker.exists() {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&folder));
        succeed(Command::new(&python).args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            CLIENT,
        ]));
        std::fs::write(marker, "").unwrap();
    }
    python
}

#[test]
fn the_official_client_lists_and_calls_every_tool_over_both_transports() {
    let sandbox = Sandbox::new(NOTES);
    sandbox.write("Plans/Kiln.canvas", "{}");
    let served = Served::start(&sandbox, &[]);
    // The printed configuration is what starts the server, so this also shows that it works.
    let mut stdio = sandbox.json(&["mcp", "--print-config"])["mcpServers"]["notegraph"].take();
    stdio["env"]["HF_HUB_OFFLINE"] = "1".into();
    let job = json!({"stdio": stdio, "url": format!("{}/mcp", served.url), "token": served.tools_token, "text": "Kiln"});
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/cli/server/mcp_client.py"
    );
    let output = succeed(
        Command::new(python_with_client())
            .env_clear()
            .envs(crate::harness::variables_that_windows_needs())
            .env("HOME", sandbox.home_dir())
            .arg(script)
            .arg(job.to_string()),
    );
    let sessions: Vec<Value> = serde_json::from_slice(&output).unwrap();

    let versions: Vec<_> = sessions
        .iter()
        .map(|session| session["version"].as_str().unwrap())
        .collect();
    assert_eq!(
        versions,
        ["2026-07-28", "2025-11-25", "2026-07-28", "2025-11-25"]
    );
    let expected: Vec<_> = ops::tools(&Caller::tool(Access::Read))
        .map(|tool| tool.name)
        .collect();
    for session in &sessions {
        let tools = session["tools"].as_object().unwrap();
        assert_eq!(Vec::from_iter(tools.keys()), expected);
        assert!(
            tools
                .values()
                .all(|tool| tool["read_only"] == true && tool["is_error"] == false),
            "{session}"
        );
        assert_eq!(first_path(&tools["search"]["result"]), "Kiln.md");
        assert_eq!(tools["read"]["result"]["text"], NOTES[0].1);
    }
}

#[test]
fn bad_messages_get_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::new(NOTES);
    let mut mcp = Running::mcp(&sandbox, &["--json"]);
    let huge = rpc(
        "tools/call",
        json!({"name": "search", "arguments": {"query": "a".repeat(4 << 20)}}),
    );
    for (line, id, code) in [
        ("{not json".to_owned(), Value::Null, "bad_json"),
        (json!({"id": 7}).to_string(), json!(7), "bad_request"),
        (huge.to_string(), json!(1), "request_too_large"),
        (
            super::tool_call("serach", json!({})).to_string(),
            json!(1),
            "unknown_operation",
        ),
    ] {
        let reply = mcp.ask(line);
        assert_eq!(
            (&reply["id"], reply["error"]["data"]["code"].as_str()),
            (&id, Some(code)),
            "{reply}"
        );
        assert!(reply["error"]["data"]["hint"].is_string());
    }
    assert!(mcp.ask(rpc("tools/call", json!({"name": 3})))["error"].is_object());
    assert_eq!(
        mcp.tool("search", json!({"limit": 2}))["error"]["code"],
        "bad_arguments"
    );
    assert_eq!(
        mcp.tool("read", json!({"note": "Kiln", "heading": "Cooling"}))["text"],
        "## Cooling\nWait a day.\n"
    );
    drop(mcp.child.stdin.take());
    assert!(mcp.child.wait().unwrap().success());
}

#[test]
fn it_answers_while_the_first_index_builds_and_says_what_is_pending() {
    let sandbox = Sandbox::new(NOTES);
    let index = sandbox.index();
    index.writer().clear().unwrap();
    // As a long first commit by another process would.
    let lock = std::fs::File::open(index.dir().join("commit.lock")).unwrap();
    lock.lock().unwrap();
    let mut mcp = Running::mcp(&sandbox, &[]);
    let early = mcp.tool("search", json!({"query": "kiln"}));
    assert!(
        early["indexing"].is_string() && early["pending"] != 0,
        "{early}"
    );
    drop(lock);
    notegraph_indexer::testing::eventually(|| {
        mcp.tool("list", json!({})).get("indexing").is_none()
    });
    let found = mcp.tool("search", json!({"query": "kiln"}));
    assert!(
        first_path(&found) == "Kiln.md" && found["pending"].as_u64() > Some(0),
        "{found}"
    );
}

#[test]
fn it_never_guesses_its_vault_and_prints_nothing_but_protocol() {
    let sandbox = Sandbox::new(NOTES);
    let ran = sandbox.run(&["mcp", "--json"]);
    assert_eq!(
        (
            ran.code,
            ran.stdout.as_str(),
            ran.stderr.contains("no_vault")
        ),
        (2, "", true)
    );
    let codex: toml::Table = sandbox
        .run(&["mcp", "--print-config", "codex", "--access", "ask"])
        .stdout
        .parse()
        .unwrap();
    assert_eq!(
        codex["mcp_servers"]["notegraph"]["args"][4].as_str(),
        Some("ask")
    );
}
