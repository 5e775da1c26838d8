//! `agent` against a scripted model, and the write tools of `serve` and `mcp`.

#[cfg(unix)]
mod engines;

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::{Value, json};

use crate::harness::{Ran, Sandbox};
use crate::server::{Running, Served};

const KILN: &str = "The kiln reaches 1240 degrees in nine hours.\n";
const NOTES: &[(&str, &str)] = &[
    ("Kiln.md", KILN),
    ("Diary.md", "---\nai: deny\n---\nA marzipan kiln.\n"),
];

fn kiln(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.root().join("Kiln.md")).unwrap()
}

fn correct(new: &str) -> Step {
    Step::call(
        "replace",
        json!({"path": "Kiln", "old": "nine", "new": new}),
    )
}

fn correction() -> [Step; 3] {
    [
        Step::call("read", json!({"note": "Kiln"})),
        correct("ten"),
        Step::text("Corrected."),
    ]
}

fn agent(sandbox: &Sandbox, model: &ScriptedServer, args: &[&str], input: &str) -> Ran {
    sandbox.run_with_input(
        &[
            &[
                "agent",
                "--chat",
                "compatible:test",
                "--chat-url",
                model.url(),
            ],
            args,
        ]
        .concat(),
        input,
    )
}

fn events(ran: &Ran) -> Vec<Value> {
    ran.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_task_shows_its_diffs_and_a_card_whose_command_undoes_it() {
    let (sandbox, model) = (Sandbox::new(NOTES), ScriptedServer::start(correction()));
    let ran = agent(
        &sandbox,
        &model,
        &["--access", "full", "Correct the kiln's time"],
        "",
    );
    assert_eq!(ran.code, 0, "{ran:?}");
    for shown in [
        "+The kiln reaches 1240 degrees in ten hours.",
        "Corrected.",
        "300 tokens in",
        "changed  Kiln.md",
    ] {
        assert!(ran.stdout.contains(shown), "{shown}: {ran:?}");
    }
    let undo = ran
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix("Undo with: notegraph "))
        .unwrap();
    assert_eq!(sandbox.run(&undo.split(' ').collect::<Vec<_>>()).code, 0);
    assert_eq!(kiln(&sandbox), KILN);
}

#[test]
fn a_pipe_is_nobody_to_ask_so_the_proposal_is_kept() {
    let (sandbox, model) = (Sandbox::new(NOTES), ScriptedServer::start(correction()));
    let events = events(&agent(
        &sandbox,
        &model,
        &["--json", "Correct the kiln's time"],
        "y\n",
    ));
    let (first, last) = (&events[0], events.last().unwrap());
    assert_eq!(
        (&first["type"], &last["type"], &last["waiting"]),
        (&json!("started"), &json!("done"), &json!(1))
    );
    assert_eq!(kiln(&sandbox), KILN);
    sandbox.json(&["history", last["run"].as_str().unwrap(), "--approve"]);
    assert!(kiln(&sandbox).contains("ten hours"));
}

#[test]
fn the_prompt_takes_feedback_approval_and_commands() {
    let [read, first, last] = correction();
    let model = ScriptedServer::start([
        read,
        first,
        correct("eleven"),
        last,
        Step::text("It reaches 1240 degrees [S1]."),
    ]);
    let sandbox = Sandbox::new(NOTES);
    let typed = "Correct the kiln's time\nit is eleven\n\ny\nHow hot is the kiln?\n/save Heat\n/wiki-init\ne\ny\nn\ny\n/nonsense\n/help\n";
    let ran = agent(&sandbox, &model, &["--interactive"], typed);
    assert!(
        ran.code == 0
            && ran.stderr.contains("unknown_command")
            && ran.stdout.contains("/litreview"),
        "{ran:?}"
    );
    assert!(
        model.requests()[2].contains("it is eleven") && kiln(&sandbox).contains("eleven hours")
    );
    assert!(
        std::fs::read_to_string(sandbox.root().join("Heat.md"))
            .unwrap()
            .contains("1240 degrees ([[Kiln]])")
    );
    assert_eq!(
        ["Index", "Conventions", "Log"]
            .map(|name| sandbox.root().join(format!("Wiki/{name}.md")).exists()),
        [true, false, true]
    );
}

#[test]
fn ask_saves_its_answer_with_links() {
    let sandbox = Sandbox::new(NOTES);
    assert_eq!(
        sandbox
            .run(&[
                "ask",
                "--save",
                "Heat",
                "How many degrees does the kiln reach?"
            ])
            .code,
        0
    );
    assert!(
        std::fs::read_to_string(sandbox.root().join("Heat.md"))
            .unwrap()
            .contains("([[Kiln]])")
    );
}

#[test]
fn with_no_model_nothing_starts() {
    let ran = Sandbox::new(NOTES).run(&["agent", "Tidy up"]);
    assert!(
        ran.code == 2 && ran.stderr.contains("config setup"),
        "{ran:?}"
    );
}

#[test]
fn connected_tools_write_only_with_access_and_never_approve() {
    let sandbox = Sandbox::new(NOTES);
    let edit = json!({"path": "Kiln", "old": "nine", "new": "ten"});
    assert_eq!(
        Running::mcp(&sandbox, &[]).tool("replace", edit.clone())["error"]["code"],
        "read_only"
    );
    let mut mcp = Running::mcp(&sandbox, &["--access", "ask"]);
    assert_eq!(
        mcp.tool("delete", json!({"path": "Kiln"}))["error"]["code"],
        "not_read"
    );
    let proposed = mcp.tool("replace", edit);
    let (served, which) = (
        Served::start(&sandbox, &["--access", "full"]),
        json!({"run": proposed["run"], "number": 1}),
    );
    assert_eq!(
        served
            .post(&served.tools_token, "approve")
            .json(&which)
            .send()
            .unwrap()
            .status(),
        403
    );
    assert_eq!(kiln(&sandbox), KILN);
    served.call("approve", which);
    assert!(kiln(&sandbox).contains("ten hours"));
    let created = served
        .post(&served.tools_token, "create")
        .json(&json!({"path": "Zoo", "text": "A quokka."}));
    assert_eq!(
        created.send().unwrap().json::<Value>().unwrap()["status"],
        "applied"
    );
    assert_eq!(
        served.call("search", json!({"query": "quokka"}))["hits"][0]["path"],
        "Zoo.md"
    );
    (0..2).for_each(|_| drop(sandbox.json(&["undo"])));
    assert!(kiln(&sandbox) == KILN && !sandbox.root().join("Zoo.md").exists());
}

#[test]
#[ignore = "needs llama.cpp's server: see tests/services/models.sh"]
fn a_real_model_calls_a_tool_and_the_loop_ends() {
    let (sandbox, url) = (
        Sandbox::new(NOTES),
        std::env::var("NOTEGRAPH_TEST_LLAMACPP_URL").unwrap(),
    );
    sandbox.run(&[
        "config",
        "setup",
        "llamacpp:smol",
        "--url",
        &url,
        "--no-test",
    ]);
    sandbox.run(&["config", "set", "chat.max_output_tokens", "200"]);
    // A model this small makes no call of its own accord, so it is shown one.
    let task = "Reply with exactly this:\n<tool_call>\n{\"name\": \"read\", \"arguments\": {\"note\": \"Kiln\"}}\n</tool_call>";
    let ran = sandbox.run(&[
        "agent",
        "--json",
        "--access",
        "read",
        "--max-steps",
        "6",
        task,
    ]);
    let events = events(&ran);
    println!("{}", ran.stdout);
    assert!(
        events
            .iter()
            .any(|event| event["type"] == "tool_result" && event["is_error"] == false)
    );
    assert_eq!(events.last().unwrap()["ending"], "finished");
}
