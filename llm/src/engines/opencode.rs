//! opencode.

use serde_json::json;

use super::{Heard, Invocation, Kind, Launch, SERVER, TOOL_SECONDS, event};
use crate::json::{count, text};
use crate::provider::Usage;

pub(super) const KIND: Kind = Kind {
    name: "opencode",
    program: "opencode",
    install: "install it with `npm install -g opencode-ai`",
    login: "run `opencode auth login`",
    unconfined: |version| {
        let is_known = ([1, 1, 1].as_slice()..[2].as_slice()).contains(&version);
        (!is_known).then_some(
            "only versions from 1.1.1 and before 2 take the permissions that notegraph writes",
        )
    },
    launch: Some(launch),
    read,
};

fn launch(launch: &Launch) -> Invocation {
    // The last rule that matches wins, and an agent's rules come after the person's own.
    let mut permission = json!({"*": "deny"});
    // A pattern would also allow a server of the person's whose name starts as ours does.
    for tool in launch.tools {
        permission[format!("{SERVER}_{}", tool.name)] = "allow".into();
    }
    let command = [&[launch.command.to_owned()], launch.args].concat();
    let config = json!({
        "mcp": {SERVER: {"type": "local", "command": command, "enabled": true, "timeout": TOOL_SECONDS * 1000}},
        "share": "disabled",
        "permission": permission,
        "agent": {"notegraph": {"mode": "primary", "permission": permission}},
    });
    let args = ["run", "--format", "json", "--agent", "notegraph"];
    Invocation {
        env: vec![
            ("OPENCODE_CONFIG_CONTENT", config.to_string()),
            // It would take settings, plugins and instructions from every folder above its own.
            ("OPENCODE_DISABLE_PROJECT_CONFIG", "true".into()),
        ],
        ..Invocation::new(&args, launch.prompt)
    }
    .flag("-m", launch.model)
    .flag("--session", launch.session)
}

fn read(line: &str) -> Vec<Heard> {
    let event = event(line);
    let part = &event["part"];
    let tool = text(&part["tool"]);
    let tokens = &part["tokens"];
    vec![match text(&event["type"]) {
        "step_start" => Heard::Session(text(&event["sessionID"]).into()),
        "text" => Heard::Message(text(&part["text"]).into()),
        // `invalid` is how it reports a call that it could not make.
        "tool_use" if !tool.starts_with(&format!("{SERVER}_")) && tool != "invalid" => {
            Heard::OwnTool(tool.into())
        }
        "step_finish" => {
            let cached = count(&tokens["cache"]["read"]);
            Heard::Usage(Usage {
                input: count(&tokens["input"]) + cached,
                output: count(&tokens["output"]),
                cached,
            })
        }
        "error" => Heard::Failed(
            event["error"]["data"]["message"]
                .as_str()
                .map_or_else(|| event["error"].to_string(), Into::into),
        ),
        _ => return Vec::new(),
    }]
}
