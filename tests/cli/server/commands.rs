//! A command prints with `--json` what its operation returns over HTTP.

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::{Value, json};

use super::{NOTES, Served};
use crate::harness::Sandbox;

/// The commands that have no operation: they run a server, or work on settings, an index or a shell.
const WITHOUT_OPERATION: [&str; 11] = [
    "open",
    "autostart",
    "index",
    "watch",
    "serve",
    "mcp",
    "worker",
    "eval",
    "config",
    "completions",
    "help",
];
/// Fields that differ from one call or process to the next.
const VARYING: [&str; 10] = [
    "run",
    "trash",
    "conversation",
    "id",
    "started",
    "created",
    "updated",
    "seconds",
    "watching",
    "generation",
];

/// A command's arguments, its operation, and that operation's arguments.
fn cases() -> Vec<(&'static str, &'static str, Value)> {
    let kiln = || json!({"note": "Kiln"});
    vec![
        (
            "search flame -n 3",
            "search",
            json!({"query": "flame", "limit": 3}),
        ),
        (
            "search --regex k.ln -n 50",
            "search",
            json!({"query": "k.ln", "mode": "regex", "limit": 50}),
        ),
        (
            "read Kiln bread",
            "read",
            json!({"note": "Kiln", "more": ["bread"]}),
        ),
        ("similar Kiln", "similar", kiln()),
        ("similar --duplicates", "duplicates", json!({"limit": 100})),
        (
            "find --group file.folder",
            "find",
            json!({"group": "file.folder"}),
        ),
        ("topics", "topics", json!({})),
        ("devices", "devices", json!({})),
        ("graph neighbors Kiln", "neighbors", kiln()),
        (
            "graph path Kiln Glaze",
            "path",
            json!({"from": "Kiln", "to": "Glaze"}),
        ),
        ("graph links Kiln", "links", kiln()),
        (
            "graph backlinks Glaze",
            "backlinks",
            json!({"note": "Glaze"}),
        ),
        ("graph orphans", "orphans", json!({})),
        ("graph broken", "broken", json!({})),
        ("graph cycles", "cycles", json!({})),
        ("graph class Tool", "class", json!({"class": "Tool"})),
        ("graph ontology", "ontology", json!({})),
        ("graph export -f dot", "export", json!({"format": "dot"})),
        (
            "why Kiln fire",
            "why",
            json!({"note": "Kiln", "query": "fire"}),
        ),
        (
            "status --hidden",
            "status",
            json!({"check": true, "hidden": true}),
        ),
        ("manual undo", "manual", json!({"query": "undo"})),
        ("engines", "engines", json!({"versions": true})),
        ("agent --list", "agent_options", json!({})),
        (
            "ask celadon",
            "ask",
            json!({"question": "celadon", "conversation": "new"}),
        ),
        ("conversations", "conversations", json!({})),
        (
            "conversations export last",
            "conversation",
            json!({"conversation": "last"}),
        ),
        ("link Kiln", "link_choices", kiln()),
        (
            "link bread Kiln --dry-run",
            "link",
            json!({"note": "bread", "targets": ["Kiln"], "dry_run": true}),
        ),
        (
            "link bread Kiln",
            "link",
            json!({"note": "bread", "targets": ["Kiln"]}),
        ),
        ("link --all", "missing_links", json!({})),
        ("review", "review", json!({})),
        (
            "set tags=hot Kiln",
            "set_many",
            json!({"notes": ["Kiln"], "properties": {"tags": "hot"}}),
        ),
        ("tags", "tags", json!({})),
        (
            "tags suggest Glaze",
            "suggest_tags",
            json!({"note": "Glaze"}),
        ),
        (
            "tags rename hot warm",
            "rename_tag",
            json!({"old": "hot", "new": "warm"}),
        ),
        (
            "daily 2031-04-02 --append Hot",
            "append_daily",
            json!({"day": "2031-04-02", "text": "Hot"}),
        ),
        ("daily 2031-04-02", "daily", json!({"day": "2031-04-02"})),
        (
            "merge 2031-04-02 Glaze",
            "merge",
            json!({"from": "2031-04-02", "into": "Glaze"}),
        ),
        (
            "extract Glaze#2031-04-02 Day",
            "extract",
            json!({"note": "Glaze", "heading": "2031-04-02", "new": "Day"}),
        ),
        ("delete Day", "delete_many", json!({"notes": ["Day"]})),
        (
            "move Kiln#Cooling Rest",
            "move",
            json!({"from": "Kiln#Cooling", "to": "Rest"}),
        ),
        (
            "move Glaze Celadon --dry-run",
            "move",
            json!({"from": "Glaze", "to": "Celadon", "dry_run": true}),
        ),
        (
            "move Glaze Celadon",
            "move",
            json!({"from": "Glaze", "to": "Celadon"}),
        ),
        ("import cones.csv", "import", json!({"path": "cones.csv"})),
        ("undo", "undo", json!({})),
        ("redo", "redo", json!({})),
        (
            "history --file Celadon",
            "history",
            json!({"file": "Celadon"}),
        ),
        // Nothing is set up for these, and both front ends must say so alike.
        ("web search clay", "web_search", json!({"query": "clay"})),
        ("git status", "git", json!({"show": "status"})),
        (
            "transcribe talk.wav",
            "transcribe",
            json!({"file": "talk.wav"}),
        ),
        ("draw kiln", "draw", json!({"prompt": "kiln"})),
        ("speak Kiln", "speak", kiln()),
    ]
}

fn vault() -> Sandbox {
    Sandbox::new(
        &[
            NOTES,
            &[
                ("cones.csv", "cone,degrees\n6,1222\n"),
                ("Diary.md", "---\nai: deny\n---\n"),
            ],
        ]
        .concat(),
    )
}

/// A result without what varies, and without the folders of its sandbox.
fn comparable(mut result: Value, sandbox: &Sandbox) -> Value {
    fn blank(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    if VARYING.contains(&name.as_str()) {
                        *field = Value::Null
                    } else {
                        blank(field)
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(blank),
            _ => {}
        }
    }
    blank(&mut result);
    if let Some(index) = result.get_mut("index") {
        *index = Value::Null;
    }
    let quoted_folder = json!(sandbox.root().parent()).to_string();
    let folder = quoted_folder.trim_matches('"');
    serde_json::from_str(&result.to_string().replace(folder, "")).unwrap()
}

#[test]
fn every_command_prints_what_its_operation_returns() {
    // Each front end has a vault of its own, so that both can make the same edits.
    let [by_command, by_http] = [vault(), vault()];
    let _watching = Served::start(&by_command, &[]);
    let served = Served::start(&by_http, &[]);
    for (command, operation, arguments) in cases() {
        let words: Vec<_> = ["--json"].into_iter().chain(command.split(' ')).collect();
        let ran = by_command.run(&words);
        let printed =
            serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{command}: {ran:?}"));
        let returned = served.call(operation, arguments);
        assert_eq!(
            comparable(printed, &by_command),
            comparable(returned, &by_http),
            "{command}"
        );
    }

    let latest = |runs: Value| runs["runs"][0]["run"].as_str().unwrap().to_owned();
    let printed = by_command.json(&["history", &latest(by_command.json(&["history"]))]);
    let returned = served.call(
        "run",
        json!({"run": latest(served.call("history", json!({}))), "review": true}),
    );
    assert_eq!(
        comparable(printed, &by_command),
        comparable(returned, &by_http)
    );

    let model = ScriptedServer::start([Step::text("Nothing."), Step::text("Nothing.")]);
    let ran = by_command.run(&[
        "--json",
        "agent",
        "Rest",
        "--chat",
        "compatible:test",
        "--chat-url",
        model.url(),
    ]);
    let mut card: Value = serde_json::from_str(ran.stdout.lines().last().unwrap()).unwrap();
    assert_eq!(
        card.as_object_mut().unwrap().remove("type").unwrap(),
        "done"
    );
    let returned = served.call(
        "agent",
        json!({"task": "Rest", "chat": "compatible:test", "chat_url": model.url()}),
    );
    assert_eq!(
        comparable(card, &by_command),
        comparable(returned, &by_http)
    );
}

#[test]
fn every_command_is_compared_or_has_no_operation() {
    let sandbox = vault();
    let cases = cases();
    for parent in ["", "graph "] {
        let words: Vec<_> = parent.split_whitespace().chain(["--help"]).collect();
        let help = sandbox.run(&words).stdout;
        let listed = help
            .split("Commands:\n")
            .nth(1)
            .unwrap()
            .split("\n\n")
            .next()
            .unwrap();
        // A description that is wrapped goes on further to the right.
        for line in listed.lines().filter(|line| !line.starts_with("   ")) {
            let name = line.split_whitespace().next().unwrap();
            let is_compared = cases
                .iter()
                .any(|case| case.0.starts_with(&format!("{parent}{name}")));
            assert!(
                is_compared || WITHOUT_OPERATION.contains(&name),
                "add a case for `{parent}{name}`"
            );
        }
    }
}
