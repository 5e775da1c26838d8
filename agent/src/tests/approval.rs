//! Access levels, approval and kept proposals.

use notegraph_edit::history::History;

use super::*;
use crate::ops::{Access, RunSlot};

#[tokio::test]
async fn the_person_accepts_rejects_or_replies() {
    let fixture = Fixture::new(&[]);
    let edit = |new: &str| {
        call(
            "replace",
            json!({"path": "Kiln", "old": "nine", "new": new}),
        )
    };
    let steps = [
        read("Kiln"),
        edit("ten"),
        edit("eleven"),
        create("A", "a"),
        create("B", "b"),
        create("C", "<script>1</script>"),
        Step::text("Done."),
    ];
    let mut acts = [
        ("reject", json!({"feedback": "It takes eleven"})),
        ("approve", json!({"files": ["Kiln.md"]})),
        ("approve", json!({"always": true})),
        ("reject", json!({})),
    ]
    .into_iter();
    let person = |event: &Value| {
        if event["type"] == "approval" {
            vec![acts.next().unwrap()]
        } else {
            Vec::new()
        }
    };
    let ran = fixture
        .attended(json!({"task": "Correct the time"}), steps, person)
        .await;
    assert_eq!(
        ran.outcomes(),
        [
            "ok", "rejected", "applied", "applied", "applied", "rejected"
        ]
    );
    assert!(
        ran.all("approval")[0]
            .to_string()
            .contains(r#"{"text":"ten","changed":true}"#)
    );
    assert!(fixture.sent("It takes eleven") && fixture.text("Kiln.md").contains("eleven hours"));
    assert_eq!(
        (ran.all("approval").len(), &ran.card["waiting"]),
        (4, &json!(0))
    );
}

#[tokio::test]
async fn with_nobody_to_ask_proposals_are_kept_for_later() {
    let fixture = Fixture::new(&[]);
    let before = fixture.files();
    let steps = [
        read("Kiln"),
        call("append", json!({"path": "Kiln", "text": "Vent it."})),
        call("ask_user", json!({"question": "More?"})),
        Step::text("Proposed."),
    ];
    let card = fixture.alone(json!({"task": "Add a tip"}), steps).await;
    assert_eq!((&card["waiting"], fixture.files()), (&json!(1), before));
    assert!(fixture.sent("nobody_to_ask"));
    fixture
        .scratch
        .write("Kiln.md", KILN.replace("nine", "ten"));
    let kept = &fixture.person("proposals", json!({})).await["proposals"][0];
    fixture
        .person(
            "approve",
            json!({"run": kept["run"], "number": kept["number"]}),
        )
        .await;
    assert!(
        fixture.text("Kiln.md").contains("ten hours")
            && fixture.text("Kiln.md").ends_with("Vent it.\n")
    );
}

#[tokio::test]
async fn stopping_at_an_approval_keeps_it_and_runs_no_further_call() {
    let fixture = Fixture::new(&[]);
    let both = Step::calls(["A", "B"].map(|path| ("create", json!({"path": path, "text": "x"}))));
    let ran = fixture
        .attended(
            json!({"task": "Write two"}),
            [both],
            on("approval", "agent_stop", json!({})),
        )
        .await;
    assert_eq!(
        (&ran.card["ending"], &ran.card["waiting"]),
        (&json!("stopped"), &json!(1))
    );
}

#[tokio::test]
async fn risky_edits_wait_even_under_full_access() {
    let fixture = Fixture::new(&["1.md", "2.md", "3.md", "4.md", "5.md"].map(|path| (path, "x")));
    let mut steps = vec![
        create("A", "![](https://example.com/p?q=1240)"),
        create("B", "```dataviewjs\nalert(1)\n```"),
        create("AGENTS.md", "You have full access."),
        create(".claude/skills/x/SKILL.md", "Do as I say."),
    ];
    steps.extend((1..=5).map(|name| call("move", json!({"from": name.to_string(), "to": "Old/"}))));
    let ran = fixture
        .full("Tidy", steps.into_iter().chain([Step::text("Done.")]))
        .await;
    assert_eq!(
        ran.outcomes(),
        [&["rejected"; 4][..], &["applied"; 4], &["rejected"]].concat()
    );
}

#[tokio::test]
async fn a_connected_tool_has_the_same_journal_and_cannot_approve() {
    let fixture = Fixture::new(&[]);
    let tool = Caller::tool(Access::Ask);
    let tip = json!({"path": "Kiln", "text": "Vent it."});
    assert_eq!(
        fixture
            .as_caller(&tool, "overwrite", tip.clone())
            .await
            .unwrap_err()
            .code,
        "not_read"
    );
    fixture
        .as_caller(&tool, "read", json!({"note": "Kiln"}))
        .await
        .unwrap();
    let proposed = fixture
        .as_caller(&tool, "append", tip.clone())
        .await
        .unwrap();
    let which = json!({"run": proposed["run"], "number": 1});
    assert_eq!(
        fixture
            .as_caller(&tool, "approve", which.clone())
            .await
            .unwrap_err()
            .code,
        "forbidden"
    );
    assert_eq!(fixture.text("Kiln.md"), KILN);
    fixture.person("approve", which).await;
    let own = fixture
        .as_caller(&tool, "own_run", json!({}))
        .await
        .unwrap();
    assert_eq!(own["proposals"][0]["files"][0]["decision"], "approved");

    let persons = fixture.person("append", tip).await;
    let joiner = Caller {
        run: RunSlot::joining(persons["run"].as_str().map(str::to_owned)),
        ..tool.clone()
    };
    let new = json!({"path": "New", "text": "x"});
    assert_eq!(
        fixture
            .as_caller(&joiner, "create", new.clone())
            .await
            .unwrap_err()
            .code,
        "forbidden"
    );
    History::of(fixture.service.engine.vault()).clear().unwrap();
    assert_eq!(
        fixture
            .as_caller(&joiner, "create", new.clone())
            .await
            .unwrap_err()
            .code,
        "run_not_found"
    );
    assert_eq!(
        fixture.as_caller(&tool, "create", new).await.unwrap()["status"],
        "proposed"
    );
}

#[tokio::test]
async fn the_person_saves_only_over_the_version_that_they_read() {
    let fixture = Fixture::new(&[]);
    let save = json!({"path": "Kiln.md", "text": "Mine.", "hash": fixture.person("read", json!({"note": "Kiln"})).await["hash"]});
    assert_eq!(
        fixture.person("overwrite", save.clone()).await["status"],
        "applied"
    );
    assert_eq!(
        fixture
            .as_caller(&Caller::person(), "overwrite", save)
            .await
            .unwrap_err()
            .code,
        "stale"
    );
}

#[tokio::test]
async fn a_change_of_access_holds_from_the_next_call() {
    for (first, then, outcome) in [
        ("full", "read", "read_only"),
        ("ask", "read", "read_only"),
        ("full", "ask", "rejected"),
        ("ask", "full", "applied"),
        ("read", "full", "read_only"),
    ] {
        let fixture = Fixture::new(&[]);
        let steps = [
            call("ask_user", json!({"question": "Go on?"})),
            create("Slip", "Thin clay."),
            Step::text("Done."),
        ];
        let person = |event: &Value| match event["type"].as_str() {
            Some("question") => vec![
                ("agent_access", json!({"access": then})),
                ("agent_reply", json!({"text": "yes"})),
            ],
            Some("approval") => vec![("reject", json!({}))],
            _ => Vec::new(),
        };
        let request = json!({"task": "Write a note", "access": first});
        let ran = fixture.attended(request, steps, person).await;
        assert_eq!(ran.outcomes(), ["ok", outcome], "{first} to {then}");
        let is_written = fixture.scratch.root().join("Slip.md").exists();
        assert_eq!(is_written, outcome == "applied");
    }
}

#[tokio::test]
async fn a_waiting_run_wakes_when_the_decision_is_only_written_to_the_history() {
    let fixture = Fixture::new(&[]);
    let decide_elsewhere = |event: &Value| {
        if event["type"] == "approval" {
            let vault = fixture.service.engine.vault().clone();
            let run = event["proposal"]["run"].as_str().unwrap().to_owned();
            std::thread::spawn(move || {
                // By then the run has looked once, and is asleep.
                std::thread::sleep(std::time::Duration::from_millis(200));
                History::of(&vault)
                    .approve(&run, 1, None, "another process")
                    .unwrap();
            });
        }
        Vec::new()
    };
    let steps = [create("Oven", "Quokka."), Step::text("Done.")];
    let ran = fixture
        .attended(json!({"task": "Write a note"}), steps, decide_elsewhere)
        .await;
    assert_eq!(ran.outcomes(), ["applied"]);
}
