//! A command from the person's settings. It reads the prompt on standard input, finds our server in
//! the file that `NOTEGRAPH_MCP_CONFIG` names, and prints its answer.

use serde_json::json;

use super::{Heard, Invocation, Kind, Launch, servers};

pub(super) const KIND: Kind = Kind {
    name: "custom",
    program: "",
    install: "name an installed program with `notegraph config set engines.custom \"PROGRAM ARGUMENTS\"`",
    login: "log in as that program requires",
    unconfined: |_| Some("notegraph cannot tell what tools your command has"),
    launch: Some(launch),
    read: |line| vec![Heard::Text(format!("{line}\n"))],
};

/// No shell reads the command, so nothing in it is expanded.
pub(super) fn words(command: &str) -> Vec<String> {
    serde_json::from_str(command)
        .unwrap_or_else(|_| command.split_whitespace().map(Into::into).collect())
}

fn launch(launch: &Launch) -> Invocation {
    let config = launch.folder.join("mcp.json").display().to_string();
    Invocation {
        files: vec![(
            "mcp.json",
            json!({"mcpServers": servers(launch, json!({}))}),
        )],
        env: vec![
            ("NOTEGRAPH_MCP_CONFIG", config),
            (
                "NOTEGRAPH_ENGINE_MODEL",
                launch.model.unwrap_or_default().into(),
            ),
        ],
        ..Invocation::new(&[], launch.prompt)
    }
}
