//! Gemini CLI.

use serde_json::json;

use super::{Heard, Invocation, Kind, Launch, SERVER, TOOL_SECONDS, event, servers};
use crate::json::{count, text};
use crate::provider::Usage;

pub(super) const KIND: Kind = Kind {
    name: "gemini",
    program: "gemini",
    install: "install it with `npm install -g @google/gemini-cli`",
    login: "run `gemini` and sign in",
    unconfined: |version| {
        (version < [0, 61].as_slice())
            .then_some("its tools are known to switch off only from 0.61; update it")
    },
    launch: Some(launch),
    read,
};

fn launch(launch: &Launch) -> Invocation {
    // An empty `core` denies every tool, ours too, and `allowed` outranks that denial.
    let settings = json!({
        "mcpServers": servers(launch, json!({"trust": true, "timeout": TOOL_SECONDS * 1000})),
        "tools": {"core": [], "allowed": [format!("mcp_{SERVER}_*")]},
    });
    let args = [
        "-p",
        "Do as the text above asks.",
        "-o",
        "stream-json",
        "--skip-trust",
        "--allowed-mcp-server-names",
        SERVER,
    ];
    // It takes @path in a prompt for a file to read.
    Invocation {
        files: vec![(".gemini/settings.json", settings)],
        ..Invocation::new(&args, launch.prompt.replace('@', "\\@"))
    }
    .flag("--model", launch.model)
    .flag("--resume", launch.session)
}

fn read(line: &str) -> Vec<Heard> {
    let event = event(line);
    let (tool, stats) = (text(&event["tool_name"]), &event["stats"]);
    vec![match text(&event["type"]) {
        "init" => Heard::Session(text(&event["session_id"]).into()),
        "message" if event["role"] == "assistant" && event["delta"] == true => {
            Heard::Text(text(&event["content"]).into())
        }
        "message" if event["role"] == "assistant" => Heard::Message(text(&event["content"]).into()),
        "tool_use" if !tool.starts_with(&format!("mcp_{SERVER}_")) => Heard::OwnTool(tool.into()),
        "result" if event["status"] == "error" => {
            Heard::Failed(text(&event["error"]["message"]).into())
        }
        "result" => Heard::Usage(Usage {
            input: count(&stats["input_tokens"]),
            output: count(&stats["output_tokens"]),
            cached: count(&stats["cached"]),
        }),
        _ => return Vec::new(),
    }]
}
