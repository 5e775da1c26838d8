//! Gemini CLI.

use std::sync::LazyLock;

use notegraph_extract::Format;
use notegraph_vault::path::{has_extension, is_note};
use regex::Regex;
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

const ENVIRONMENT: [(&str, &str); 3] = [
    // It drops the settings of a folder that it does not trust, and keeps its own tools. Its flag
    // `--skip-trust` comes too late, since settings are loaded before flags are read.
    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    // This would outrank the trust. The folder holds only what notegraph wrote.
    ("GEMINI_RESTRICTED_MODE", "false"),
    // An editor's terminal names the open folder here, which may be the vault.
    ("GEMINI_CLI_IDE_WORKSPACE_PATH", ""),
];

const PROMPT: &str = "Do as the text above asks.";
/// Without a terminal it leaves the backslashes in, so the model is told what they are.
const ESCAPE_NOTE: &str =
    "A backslash before an at sign there was added in transit. Leave it out of what you write.";

fn launch(launch: &Launch) -> Invocation {
    let settings = json!({
        "mcpServers": servers(launch, json!({"trust": true, "timeout": TOOL_SECONDS * 1000})),
        // An empty `core` denies every tool, ours too, and `allowed` outranks that denial.
        "tools": {"core": [], "allowed": [format!("mcp_{SERVER}_*")]},
        // The person's own list of folders cannot be emptied, so their files are kept from the prompt.
        "context": {"includeDirectoryTree": false, "loadMemoryFromIncludeDirectories": false},
        "ide": {"enabled": false},
        "hooksConfig": {"enabled": false},
        "experimental": {"enableAgents": false, "autoMemory": false},
    });
    let text = with_paths_escaped(launch.prompt);
    let prompt = if text == launch.prompt {
        PROMPT.to_owned()
    } else {
        format!("{PROMPT} {ESCAPE_NOTE}")
    };
    let args = [
        ["-p", &prompt],
        ["-o", "stream-json"],
        ["--allowed-mcp-server-names", SERVER],
        ["--extensions", "none"],
        ["--approval-mode", "default"],
    ];
    Invocation {
        files: vec![(".gemini/settings.json", settings)],
        env: ENVIRONMENT
            .map(|(name, value)| (name, value.to_owned()))
            .into(),
        ..Invocation::new(args.as_flattened(), text)
    }
    .flag("--model", launch.model)
    .flag("--resume", launch.session)
}

/// `text` with a backslash before each `@` that could name a file, which Gemini CLI would read.
fn with_paths_escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c == '@' && could_name_file(&text[..at], &text[at + 1..]) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Whether an `@` between these two texts neither stands alone nor is part of a mail address.
fn could_name_file(before: &str, after: &str) -> bool {
    /// A host name, and then one of the characters at which Gemini CLI takes a path to end.
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"^([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)>?(?:\.?(?:[ \t\r\n]|$)|[,;!?()\[\]{}"'`])"#,
        )
        .expect("the pattern is valid")
    });
    if after.is_empty() || after.starts_with([' ', '\t', '\r', '\n']) {
        return false;
    }
    let is_file_name = |host: &str| {
        is_note(host)
            || Format::of(host).is_some()
            || ["base", "log"]
                .iter()
                .any(|ending| has_extension(host, ending))
    };
    let is_mail_address = before.ends_with(char::is_alphanumeric)
        && HOST
            .captures(after)
            .is_some_and(|found| !is_file_name(&found[1]));
    !is_mail_address
}

fn read(line: &str) -> Vec<Heard> {
    let event = event(line);
    let tool = text(&event["tool_name"]);
    let stats = &event["stats"];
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
