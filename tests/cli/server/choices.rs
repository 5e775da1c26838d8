//! The person's last choice of a model wins, however long an earlier one takes to try.

use std::sync::mpsc;

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::{Value, json};

use super::{NOTES, Served};
use crate::harness::Sandbox;

/// Runs `set_up` with a model's address, and `meanwhile` before that model answers.
fn while_trying<T: Send>(set_up: impl FnOnce(&str) -> T + Send, meanwhile: impl FnOnce()) -> T {
    let (tell_asked, asked) = mpsc::channel();
    let (let_answer, may_answer) = mpsc::channel::<()>();
    let model = ScriptedServer::start([Step::with(move |_| {
        tell_asked.send(()).unwrap();
        // It goes on when the sender is dropped, so a failed test does not hang.
        let _ = may_answer.recv();
        Step::text("ready")
    })]);
    std::thread::scope(|scope| {
        let trial = scope.spawn(|| set_up(model.url()));
        asked.recv().unwrap();
        meanwhile();
        drop(let_answer);
        trial.join().unwrap()
    })
}

fn set_up(served: &Served, model: &str, url: &str) -> Value {
    served.call("set_up_chat", json!({"chat": model, "chat_url": url}))
}

fn saved_model(sandbox: &Sandbox) -> Value {
    sandbox.json(&["config", "get", "chat.model"])["value"].take()
}

#[test]
fn a_slow_trial_does_not_undo_a_later_choice() {
    let sandbox = Sandbox::new(NOTES);
    let served = Served::start(&sandbox, &[]);
    let quick = ScriptedServer::start([Step::text("ready")]);
    let later_choices: [(&dyn Fn(), Value); 4] = [
        (
            &|| drop(served.call("set_up_chat", json!({"chat": "none"}))),
            Value::Null,
        ),
        (
            &|| drop(set_up(&served, "compatible:quick", quick.url())),
            json!("compatible:quick"),
        ),
        (
            &|| drop(sandbox.run(&["config", "unset", "chat.model"])),
            Value::Null,
        ),
        (
            &|| drop(sandbox.run(&["config", "setup", "none"])),
            Value::Null,
        ),
    ];
    for (choose, expected) in later_choices {
        let slow = while_trying(|url| set_up(&served, "compatible:slow", url), choose);
        assert_eq!(slow["error"]["code"], "superseded");
        assert_eq!(saved_model(&sandbox), expected);
    }
}

#[test]
fn a_slow_trial_at_the_command_line_does_not_undo_a_later_choice() {
    let sandbox = Sandbox::new(NOTES);
    let served = Served::start(&sandbox, &[]);
    let slow = while_trying(
        |url| sandbox.run(&["config", "setup", "compatible:slow", "--url", url]),
        || drop(served.call("set_up_chat", json!({"chat": "none"}))),
    );
    assert!(slow.stderr.contains("superseded"), "{slow:?}");
    assert_eq!(saved_model(&sandbox), Value::Null);
}

#[test]
fn a_later_choice_that_fails_and_other_settings_do_not_get_in_the_way() {
    let sandbox = Sandbox::new(NOTES);
    let served = Served::start(&sandbox, &[]);
    let refusing = ScriptedServer::start([Step::error(401, "no")]);
    while_trying(
        |url| set_up(&served, "compatible:slow", url),
        || {
            set_up(&served, "compatible:refusing", refusing.url());
            sandbox.run(&["config", "set", "agent.access", "read"]);
        },
    );
    assert_eq!(saved_model(&sandbox), "compatible:slow");
    assert_eq!(
        sandbox.json(&["config", "get", "agent.access"])["value"],
        "read"
    );
}

#[test]
fn saving_one_setting_does_not_put_back_the_old_value_of_another() {
    let sandbox = Sandbox::new(NOTES);
    sandbox.run(&["config", "set", "chat.model", "compatible:old"]);
    let mut read_earlier = sandbox.home().settings().unwrap();
    sandbox.run(&["config", "setup", "none"]);
    read_earlier.set("git.tools", true.into());
    read_earlier.save().unwrap();
    assert_eq!(saved_model(&sandbox), Value::Null);
    assert_eq!(sandbox.json(&["config", "get", "git.tools"])["value"], true);
}

#[test]
fn a_running_agent_sends_nothing_more_once_the_model_is_switched_off() {
    let sandbox = Sandbox::new(NOTES);
    let served = Served::start(&sandbox, &[]);
    let home = sandbox.home();
    let switch_off = Step::with(move |_| {
        let mut settings = home.settings().unwrap();
        settings.unset("chat.model");
        settings.save().unwrap();
        Step::call("read", json!({"note": "bread"}))
    });
    let model = ScriptedServer::start([Step::text("ready"), switch_off, Step::text("Spelt.")]);
    set_up(&served, "compatible:test", model.url());
    let card = served.call("agent", json!({"task": "Read on"}));
    assert_eq!(card["error"]["code"], "no_chat_model", "{card}");
    assert_eq!(model.requests().len(), 2);
}
