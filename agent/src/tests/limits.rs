//! The agent's limits on size and count, each met just past its value.

use super::*;

#[tokio::test]
async fn a_run_ends_after_forty_replies() {
    let fixture = Fixture::new(&[]);
    let card = fixture
        .alone(json!({"task": "Loop"}), (0..41).map(|_| read("Kiln")))
        .await;
    assert_eq!(
        (&card["error"]["code"], fixture.model.requests().len()),
        (&json!("step_limit"), 40)
    );
}

#[tokio::test]
async fn a_plan_with_a_step_too_many_is_refused() {
    let fixture = Fixture::new(&[]);
    let request = json!({"task": "Write notes", "plan": true});
    let plan = |steps| {
        Step::text(&String::from_iter(
            (1..=steps).map(|number| format!("{number}. Write\n")),
        ))
    };
    assert_eq!(
        fixture.alone(request.clone(), [plan(20)]).await["ending"],
        "planned"
    );
    assert_eq!(
        fixture.alone(request, [plan(21), plan(21)]).await["error"]["code"],
        "bad_plan"
    );
}

#[tokio::test]
async fn a_plan_that_is_sent_back_a_sixth_time_stops_the_run() {
    let fixture = Fixture::new(&[]);
    let (request, plans) = (
        json!({"task": "Write notes", "plan": true}),
        ["1. Write"; 9].map(Step::text),
    );
    let ran = fixture
        .attended(
            request,
            plans,
            on("question", "agent_reply", json!({"text": "shorter"})),
        )
        .await;
    assert_eq!(
        (ran.all("question").len(), &ran.card["ending"]),
        (6, &json!("stopped"))
    );
}

#[tokio::test]
async fn too_few_or_too_many_subtasks_are_refused() {
    let fixture = Fixture::new(&[]);
    let hand_out =
        [1, 9, 8].map(|count| call("delegate", json!({"subtasks": vec!["sweep"; count]})));
    let steps = hand_out.into_iter().chain(["Done."; 9].map(Step::text));
    let ran = fixture
        .attended(json!({"task": "Split it", "delegate": true}), steps, |_| {
            Vec::new()
        })
        .await;
    assert_eq!(ran.outcomes(), ["bad_arguments", "bad_arguments", "ok"]);
}

#[tokio::test]
async fn a_pdf_past_the_limit_is_not_shown() {
    let fixture = Fixture::new(&[]);
    fixture
        .scratch
        .write("huge.pdf", "%PDF-".to_owned() + &" ".repeat((20 << 20) - 4));
    let ran = fixture
        .full(
            "Look",
            [call("look", json!({"path": "huge.pdf"})), Step::text("No.")],
        )
        .await;
    assert!(
        ran.outcomes() == ["cannot_show"] && fixture.last_sent("limit of 20 MiB"),
        "{:?}",
        ran.outcomes()
    );
}

#[tokio::test]
async fn instructions_and_memory_past_their_limits_are_cut() {
    let fixture = Fixture::new(&[]);
    // Four letters or spaces count as a token.
    let words = |word: &str, tokens: usize| word.repeat(tokens - 1) + "ends";
    for past in [0, 1] {
        let instructions = words("pot ", 1500 + past);
        let memory = words("mug ", 600 + past);
        fixture.scratch.write("AGENTS.md", &instructions);
        fixture.scratch.write("memory.md", &memory);
        fixture.service.engine.refresh().unwrap();
        fixture
            .alone(json!({"task": "Hi"}), [Step::text("Hi.")])
            .await;
        let sent = [&instructions, &memory, "Cut here", "Only part of it"]
            .map(|text| fixture.last_sent(text));
        assert_eq!(sent, [past == 0, past == 0, past == 1, past == 1]);
    }
}

#[tokio::test]
async fn a_selection_past_the_limit_is_cut() {
    let fixture = Fixture::new(&[]);
    let shown = "clay ".repeat(1600);
    let editor = json!({"note": "Kiln.md", "selection": format!("{shown}z")});
    fixture
        .alone(json!({"task": "Hi", "editor": editor}), [Step::text("Hi.")])
        .await;
    assert!(fixture.sent(&format!(
        "(only its start is shown):\n<selection>\n{shown}\n</selection>"
    )));
}

#[tokio::test]
async fn a_piece_of_speech_past_the_limit_is_not_sent() {
    let fixture = Fixture::new(&[]);
    fixture.set("speech.model", json!("compatible:say"));
    fixture.set("speech.url", json!(fixture.model.url()));
    let piece = json!({"path": "Kiln.md", "text": "a".repeat(3001)});
    let failure = fixture
        .as_caller(&Caller::person(), "say", piece)
        .await
        .unwrap_err();
    assert!(
        failure.code == "bad_request" && failure.message.contains("3000 bytes"),
        "{failure}"
    );
    assert!(fixture.model.requests().is_empty());
}
