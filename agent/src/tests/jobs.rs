//! Plans, the critic, consulting and delegation.

use notegraph_llm::provider::scripted::Received;

use super::*;

fn plan(steps: &[&str]) -> Step {
    call("submit_plan", json!({ "steps": steps }))
}

fn go_on(message: &str) -> Step {
    call("continue_plan", json!({ "message": message }))
}

fn give_up() -> Step {
    call("report_failure", json!({"reason": "Kein Ton."}))
}

fn send_back(feedback: &str) -> Step {
    call(
        "submit_review",
        json!({"approved": false, "feedback": feedback}),
    )
}

fn states(event: &Value) -> Vec<&str> {
    event["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["state"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn a_plan_fails_midway_is_made_anew_and_is_undone_whole() {
    let fixture = Fixture::new(&[]);
    let before = fixture.files();
    let steps = [
        create("Early", "The planner may not write."),
        plan(&["Write One"]),
        Step::text("Here it is:\n\n1. Write One\n   - briefly\n2. Write Two\n3. Write Three"),
        create("One", "Quokka."),
        Step::text("Wrote One."),
        go_on("use short words"),
        Step::error(400, "no"),
        plan(&["Write Other"]),
        create("Other", "Wombat."),
        Step::text("Wrote Other."),
        go_on("Both notes are written."),
    ];
    let mut replies = ["three notes, please", "yes", "yes"].into_iter();
    let person = |event: &Value| match event["kind"] == "plan" {
        true => vec![("agent_reply", json!({"text": replies.next()}))],
        false => Vec::new(),
    };
    let request =
        json!({"task": "/plan Write notes", "access": "full", "planner": "compatible:wise"});
    let ran = fixture.attended(request, steps, person).await;
    assert_eq!(
        ran.outcomes(),
        ["read_only", "ok", "applied", "ok", "ok", "applied", "ok"]
    );
    assert_eq!(
        states(ran.all("plan").last().unwrap()),
        ["done", "failed", "done"]
    );
    assert_eq!(
        (&ran.card["ending"], &ran.card["answer"]),
        (&json!("finished"), &json!("Both notes are written."))
    );
    let requests = fixture.model.requests();
    assert_eq!(
        (&requests[0].body["model"], &requests[3].body["model"]),
        (&json!("wise"), &json!("test"))
    );
    assert!(
        requests[6].contains("use short words") && !requests[6].contains("Wrote One"),
        "a step starts fresh"
    );
    fixture.person("undo", json!({})).await;
    assert_eq!(fixture.files(), before);
}

#[tokio::test]
async fn a_plan_waits_for_approval_and_resumes_where_it_was_stopped() {
    let fixture = Fixture::new(&[]);
    let card = fixture
        .alone(
            json!({"task": "Write notes", "plan": true}),
            [Step::text("1. One\n2. Two")],
        )
        .await;
    assert_eq!(
        (&card["ending"], card["resume"].is_string()),
        (&json!("planned"), true)
    );
    let resume = json!({"resume_plan": card["run"], "approve_plan": true});
    let steps = [Step::text("Nothing to do."), go_on(""), create("Two", "x")];
    let ran = fixture
        .attended(resume, steps, on("approval", "agent_stop", json!({})))
        .await;
    assert_eq!(states(ran.all("plan").last().unwrap()), ["done", "running"]);
    let resume = json!({"resume_plan": card["run"], "access": "full"});
    let last = fixture
        .alone(
            resume.clone(),
            [create("Two", "y"), Step::text("Wrote it."), go_on("Done.")],
        )
        .await;
    assert!(fixture.sent("Do step 2 and nothing else. It was interrupted"));
    assert_eq!(
        (&last["run"], &last["ending"], &last["resume"]),
        (&card["run"], &json!("finished"), &Value::Null)
    );
    let again = fixture
        .as_caller(&Caller::person(), "agent", fixture.request(resume))
        .await;
    assert_eq!(again.unwrap_err().code, "no_plan");
}

#[tokio::test]
async fn a_malformed_plan_is_named_and_replanning_has_an_end() {
    let fixture = Fixture::new(&[]);
    let request = json!({"task": "Write notes", "plan": true, "approve_plan": true});
    assert_eq!(
        fixture
            .alone(request.clone(), ["Sure!", "Of course!"].map(Step::text))
            .await["error"]["code"],
        "bad_plan"
    );
    let rounds = (0..4).flat_map(|_| [give_up(), plan(&["Again"])]);
    let card = fixture
        .alone(request.clone(), [plan(&["Try"])].into_iter().chain(rounds))
        .await;
    assert_eq!(card["error"]["code"], "replan_limit");
    let card = fixture
        .alone(
            request,
            [
                plan(&["Try", "More"]),
                give_up(),
                call("stop_plan", json!({"reason": "no clay"})),
            ],
        )
        .await;
    assert!(
        card["error"]["message"]
            .as_str()
            .unwrap()
            .contains("no clay")
    );
}

#[tokio::test]
async fn steps_written_in_sight_of_a_note_are_dropped_when_it_is_hidden() {
    let fixture = Fixture::new(&[("Zoo.md", "A quokka.")]);
    let card = fixture
        .alone(
            json!({"task": "Tidy", "plan": true}),
            [read("Zoo"), Step::text("1. Feed the quokka")],
        )
        .await;
    fixture
        .scratch
        .write("Zoo.md", "---\nai: deny\n---\nA quokka.");
    let sent = fixture.model.requests().len();
    let steps = [plan(&["Sweep"]), Step::text("Swept."), go_on("Done.")];
    let last = fixture
        .alone(
            json!({"resume_plan": card["run"], "approve_plan": true}),
            steps,
        )
        .await;
    assert_eq!(last["ending"], "finished");
    assert!(
        !fixture.model.requests()[sent..]
            .iter()
            .any(|request| request.contains("quokka"))
    );
}

/// Subtasks ask in any order, so every step decides by who is asking.
fn subtask(request: &Received) -> Step {
    let messages = request.body["messages"].as_array().unwrap();
    let task = messages[1]["content"]
        .as_str()
        .unwrap()
        .lines()
        .last()
        .unwrap();
    match (task, messages.len()) {
        ("break", _) => Step::error(400, "no"),
        ("nest", 2) => call("delegate", json!({"subtasks": ["a", "b"]})),
        ("left" | "right", 2) => read("Kiln"),
        ("left" | "right", 4) => call("append", json!({"path": "Kiln", "text": task})),
        _ => Step::text("Over."),
    }
}

#[tokio::test]
async fn two_subtasks_never_touch_one_file_and_one_failure_stops_no_other() {
    let fixture = Fixture::new(&[]);
    let script = || {
        let hand_out = call(
            "delegate",
            json!({"subtasks": ["left", "right", "break", "nest"]}),
        );
        [read("Kiln"), hand_out]
            .into_iter()
            .chain((0..9).map(|_| Step::with(subtask)))
    };
    let rest = || {
        [
            call("overwrite", json!({"path": "Kiln", "text": "x"})),
            Step::text("Done."),
        ]
    };
    let request = |access: &str| json!({"task": "Split it", "access": access, "delegate": true});
    let ran = fixture
        .attended(request("full"), script().chain(rest()), |_| Vec::new())
        .await;
    let count = |ran: &Ran, outcome: &str| {
        ran.outcomes()
            .iter()
            .filter(|found| **found == outcome)
            .count()
    };
    let counts = ["applied", "file_claimed", "unknown_operation", "not_read"]
        .map(|outcome| count(&ran, outcome));
    assert_eq!(counts, [1; 4], "{:?}", ran.outcomes());
    assert!(fixture.text("Kiln.md").contains("left") != fixture.text("Kiln.md").contains("right"));
    let running = ran.all("subtask").into_iter().scan(0, |running, event| {
        *running += if event["state"] == "running" { 1 } else { -1 };
        Some(*running)
    });
    assert_eq!(running.max(), Some(3));
    assert!(fixture.last_sent("provider_rejected"));

    let ran = fixture
        .attended(request("read"), script().chain(rest()), |_| Vec::new())
        .await;
    assert_eq!(
        (count(&ran, "read_only"), &ran.card["undo"]),
        (3, &Value::Null)
    );
    let off = fixture
        .full(
            "Split it",
            [
                call("delegate", json!({"subtasks": ["a", "b"]})),
                Step::text("No."),
            ],
        )
        .await;
    assert_eq!(off.outcomes(), ["unknown_operation"]);
}

#[tokio::test]
async fn a_critic_that_never_approves_gets_its_rounds_and_no_more() {
    let fixture = Fixture::new(&[]);
    let request = json!({"task": "Write a note", "access": "full", "critic": "compatible:harsh"});
    let steps = [
        create("Oven", "Quokka."),
        Step::text("Done."),
        send_back("I cannot APPROVE: too short."),
        Step::text("Done again."),
        send_back("Still short."),
        Step::text("Done thrice."),
        send_back("No."),
    ];
    let ran = fixture
        .attended(request.clone(), steps, |_| Vec::new())
        .await;
    let requests = fixture.model.requests();
    assert!(
        requests[2].body["model"] == "harsh"
            && requests[2].contains("+Quokka.")
            && requests[3].contains("too short")
    );
    assert_eq!(
        (requests.len(), ran.all("review").len(), &ran.card["answer"]),
        (7, 3, &json!("Done thrice."))
    );
    assert!(
        ran.all("notice")[0]["text"]
            .as_str()
            .unwrap()
            .contains("not approved")
    );
    let ran = fixture
        .attended(
            request,
            [
                Step::text("Done."),
                Step::text("Sieht gut aus."),
                call("submit_review", json!({"approved": true})),
            ],
            |_| Vec::new(),
        )
        .await;
    assert_eq!(ran.all("review")[0]["approved"], true);
}

#[tokio::test]
async fn only_configured_models_can_be_consulted() {
    let fixture = Fixture::new(&[]);
    fixture.set("agent.consult", json!("compatible:one, compatible:two"));
    let steps = [
        call(
            "consult",
            json!({"question": "Draft it", "models": ["openai:other"]}),
        ),
        call("consult", json!({"question": "Draft it"})),
        Step::text("First draft."),
        Step::text("Second draft."),
        Step::text("Merged."),
    ];
    assert_eq!(
        fixture.full("Draft a title", steps).await.outcomes(),
        ["bad_arguments", "ok"]
    );
    assert!(fixture.last_sent("First draft.") && fixture.last_sent("Second draft."));
}

#[tokio::test]
async fn a_step_is_done_only_if_its_edits_are_in_the_vault() {
    let fixture = Fixture::new(&[]);
    let request = json!({"task": "Tidy", "plan": true, "approve_plan": true, "access": "ask"});
    let steps = || {
        [
            plan(&["Move Glaze"]),
            call("move", json!({"from": "Glaze", "to": "Celadon"})),
            Step::text("Moved."),
            go_on("Fertig."),
        ]
    };
    let card = fixture.alone(request.clone(), steps()).await;
    let run = notegraph_edit::history::History::of(fixture.service.engine.vault())
        .load(card["run"].as_str().unwrap())
        .unwrap();
    assert_eq!(states(&run.extra["plan"]), ["proposed"]);
    assert_eq!(card["answer"], "Fertig.");

    let ran = fixture
        .attended(request, steps(), on("approval", "reject", json!({})))
        .await;
    assert_eq!(states(ran.all("plan").last().unwrap()), ["failed"]);
}
