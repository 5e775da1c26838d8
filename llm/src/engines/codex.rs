//! Codex.

use serde_json::json;

use super::{Heard, Invocation, Kind, Launch, SERVER, TOOL_SECONDS, event};
use crate::json::{count, text};
use crate::provider::Usage;

pub(super) const KIND: Kind = Kind {
    name: "codex",
    program: "codex",
    install: "install it with `npm install -g @openai/codex`",
    login: "run `codex login`",
    unconfined: |_| {
        Some(
            "it has no switch for all of its own tools, and its read-only sandbox still reads any file",
        )
    },
    launch: Some(launch),
    read,
};

fn launch(launch: &Launch) -> Invocation {
    // Values are TOML, which spells these strings and lists as JSON does.
    let server = [
        ("command", json!(launch.command)),
        ("args", json!(launch.args)),
        ("required", json!(true)),
        ("default_tools_approval_mode", json!("approve")),
        ("tool_timeout_sec", json!(TOOL_SECONDS)),
    ];
    let settings = ["shell_tool", "apps", "plugins", "view_image"]
        .map(|feature| format!("features.{feature}=false"));
    let settings = settings
        .into_iter()
        .chain(["web_search=\"disabled\"".to_owned()]);
    let settings =
        settings.chain(server.map(|(key, value)| format!("mcp_servers.{SERVER}.{key}={value}")));
    let args = [
        "exec",
        "--json",
        "--skip-git-repo-check",
        "--ignore-user-config",
        "--sandbox",
        "read-only",
    ];
    let mut invocation = settings
        .fold(
            Invocation::new(&args, launch.prompt),
            |invocation, setting| invocation.flag("-c", Some(&setting)),
        )
        .flag("--model", launch.model)
        .flag("resume", launch.session);
    invocation.args.push("-".into());
    invocation
}

fn read(line: &str) -> Vec<Heard> {
    let event = event(line);
    let item = &event["item"];
    let usage = &event["usage"];
    vec![match (text(&event["type"]), text(&item["type"])) {
        ("thread.started", _) => Heard::Session(text(&event["thread_id"]).into()),
        (_, own @ ("command_execution" | "file_change" | "web_search")) => {
            Heard::OwnTool(own.into())
        }
        ("item.completed", "agent_message") => Heard::Message(text(&item["text"]).into()),
        ("item.completed", "reasoning") => Heard::Thinking(text(&item["text"]).into()),
        ("turn.completed", _) => Heard::Usage(Usage {
            input: count(&usage["input_tokens"]),
            output: count(&usage["output_tokens"]),
            cached: count(&usage["cached_input_tokens"]),
        }),
        // A bare `error` also announces a retry; one that is fatal ends in this.
        ("turn.failed", _) => Heard::Failed(text(&event["error"]["message"]).into()),
        _ => return Vec::new(),
    }]
}
