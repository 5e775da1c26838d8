//! Claude Code.

use serde_json::json;

use super::{Heard, Invocation, Kind, Launch, SERVER, TOOL_SECONDS, event, servers};
use crate::json::{items, text};
use crate::provider::anthropic_usage;

pub(super) const KIND: Kind = Kind {
    name: "claude",
    program: "claude",
    install: "install it with `npm install -g @anthropic-ai/claude-code`",
    login: "run `claude` and type /login",
    unconfined: |version| {
        (version < [2, 1, 248].as_slice())
            .then_some("before 2.1.248 it reads any file that a note names as @path; update it")
    },
    launch: Some(launch),
    read,
};

/// If it starts with one of these, it has not heeded `--tools`.
const FILE_AND_SHELL: [&str; 8] = [
    "Bash",
    "PowerShell",
    "Read",
    "Write",
    "Edit",
    "Glob",
    "Grep",
    "WebFetch",
];

fn launch(launch: &Launch) -> Invocation {
    // `client_composed` keeps @path and /command in the text from being expanded.
    let message = json!({"type": "user", "message": {"role": "user", "content": launch.prompt}, "client_composed": true});
    let args = [
        [
            "-p",
            "--verbose",
            "--include-partial-messages",
            "--strict-mcp-config",
        ],
        [
            "--input-format",
            "stream-json",
            "--output-format",
            "stream-json",
        ],
        ["--tools", "", "--setting-sources", ""],
        [
            "--allowedTools",
            "mcp__notes__*",
            "--permission-mode",
            "dontAsk",
        ],
    ];
    Invocation {
        files: vec![(
            "mcp.json",
            json!({"mcpServers": servers(launch, json!({"alwaysLoad": true}))}),
        )],
        // A call that waits for the person's approval is both long and silent.
        env: ["MCP_TOOL_TIMEOUT", "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT"]
            .map(|name| (name, (TOOL_SECONDS * 1000).to_string()))
            .into(),
        ..Invocation::new(args.as_flattened(), format!("{message}\n"))
    }
    .flag("--mcp-config", launch.folder.join("mcp.json").to_str())
    .flag("--model", launch.model)
    .flag("--resume", launch.session)
}

fn read(line: &str) -> Vec<Heard> {
    let event = event(line);
    let delta = &event["event"]["delta"];
    let usage = &event["usage"];
    match text(&event["type"]) {
        "system" if event["subtype"] == "init" => {
            let own = items(&event["tools"])
                .iter()
                .map(text)
                .filter(|tool| FILE_AND_SHELL.contains(tool));
            let failed = items(&event["mcp_servers"])
                .iter()
                .filter(|server| server["name"] == SERVER && server["status"] == "failed");
            let failed =
                failed.map(|_| Heard::Failed("it could not start notegraph's MCP server".into()));
            own.map(|tool| Heard::OwnTool(tool.into()))
                .chain(failed)
                .chain([Heard::Session(text(&event["session_id"]).into())])
                .collect()
        }
        "stream_event" if delta["type"] == "text_delta" => {
            vec![Heard::Text(text(&delta["text"]).into())]
        }
        "stream_event" if delta["type"] == "thinking_delta" => {
            vec![Heard::Thinking(text(&delta["thinking"]).into())]
        }
        "assistant" => items(&event["message"]["content"])
            .iter()
            .filter_map(|block| match (text(&block["type"]), text(&block["name"])) {
                ("text", _) => Some(Heard::Message(text(&block["text"]).into())),
                ("tool_use", name) if FILE_AND_SHELL.contains(&name) => {
                    Some(Heard::OwnTool(name.into()))
                }
                _ => None,
            })
            .collect(),
        "result" if event["is_error"] == true => {
            let errors: Vec<&str> = items(&event["errors"]).iter().map(text).collect();
            let errors = errors.join("; ");
            let causes = [
                errors.as_str(),
                text(&event["result"]),
                text(&event["subtype"]),
            ];
            let cause = causes.into_iter().find(|cause| !cause.is_empty());
            vec![Heard::Failed(cause.unwrap_or_default().into())]
        }
        "result" => vec![Heard::Usage(anthropic_usage(usage))],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_told_in_the_words_of_its_errors() {
        let event = json!({"type": "result", "subtype": "error_during_execution", "is_error": true, "errors": ["No session"]});
        let heard = read(&event.to_string());
        assert!(matches!(&heard[..], [Heard::Failed(cause)] if cause == "No session"));
    }
}
