//! The agent's limits on size and count, each met just past its value.

use super::*;

#[tokio::test]
async fn a_run_ends_after_forty_replies() {
    let studio = Studio::new(&[]);
    let card = studio
        .alone(json!({"task": "Loop"}), (0..41).map(|_| read("Kiln")))
        .await;
    assert_eq!(
        (&card["error"]["code"], studio.model.requests().len()),
        (&json!("step_limit"), 40)
    );
}

#[tokio::test]
async fn a_plan_with_a_step_too_many_is_refused() {
    let studio = Studio::new(&[]);
    let request = json!({"task": "Write notes", "plan": true});
    let plan = |steps| {
        Step::text(&String::from_iter(
            (1..=steps).map(|number| format!("{number}. Write\n")),
        ))
    };
    assert_eq!(
        studio.alone(request.clone(), [plan(20)]).await["ending"],
        "planned"
    );
    assert_eq!(
        studio.alone(request, [plan(21), plan(21)]).await["error"]["code"],
        "bad_plan"
    );
}

#[tokio::test]
async fn a_plan_that_is_sent_back_a_sixth_time_stops_the_run() {
    let studio = Studio::new(&[]);
    let (request, plans) = (
        json!({"task": "Write notes", "plan": true}),
        ["1. Write"; 9].map(Step::text),
    );
    let ran = studio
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
    let studio = Studio::new(&[]);
    let hand_out =
        [1, 9, 8].map(|count| call("delegate", json!({"subtasks": vec!["sweep"; count]})));
    let steps = hand_out.into_iter().chain(["Done."; 9].map(Step::text));
    let ran = studio
        .attended(json!({"task": "Split it", "delegate": true}), steps, |_| {
            Vec::new()
        })
        .await;
    assert_eq!(ran.outcomes(), ["bad_arguments", "bad_arguments", "ok"]);
}

#[tokio::test]
async fn a_pdf_past_the_limit_is_not_shown() {
    let studio = Studio::new(&[]);
    studio
        .scratch
        .write("huge.pdf", "%PDF-".to_owned() + &" ".repeat((20 << 20) - 4));
    let ran = studio
        .full(
            "Look",
            [call("look", json!({"path": "huge.pdf"})), Step::text("No.")],
        )
        .await;
    assert!(
        ran.outcomes() == ["cannot_show"] && studio.last_sent("limit of 20 MiB"),
        "{:?}",
        ran.outcomes()
    );
}

#[tokio::test]
async fn instructions_and_memory_past_their_limits_are_cut() {
    let studio = Studio::new(&[]);
    // Four letters or spaces count as a token.
    let words = |word: &str, tokens: usize| word.repeat(tokens - 1) + "ends";
    for past in [0, 1] {
        let (instructions, memory) = (words("pot ", 1500 + past), words("mug ", 600 + past));
        studio.scratch.write("AGENTS.md", &instructions);
        studio.scratch.write("memory.md", &memory);
        studio.service.engine.refresh().unwrap();
        studio
            .alone(json!({"task": "Hi"}), [Step::text("Hi.")])
            .await;
        let sent = [&instructions, &memory, "Cut here", "Only part of it"]
            .map(|text| studio.last_sent(text));
        assert_eq!(sent, [past == 0, past == 0, past == 1, past == 1]);
    }
}

#[tokio::test]
async fn a_selection_past_the_limit_is_cut() {
    let studio = Studio::new(&[]);
    let shown = "clay ".repeat(1600);
    let editor = json!({"note": "Kiln.md", "selection": format!("{shown}z")});
    studio
        .alone(json!({"task": "Hi", "editor": editor}), [Step::text("Hi.")])
        .await;
    assert!(studio.sent(&format!(
        "(only its start is shown):\n<selection>\n{shown}\n</selection>"
    )));
}

#[tokio::test]
async fn a_piece_of_speech_past_the_limit_is_not_sent() {
    let studio = Studio::new(&[]);
    studio.set("speech.model", json!("compatible:say"));
    studio.set("speech.url", json!(studio.model.url()));
    let piece = json!({"path": "Kiln.md", "text": "a".repeat(3001)});
    let failure = studio
        .as_caller(&Caller::person(), "say", piece)
        .await
        .unwrap_err();
    assert!(
        failure.code == "bad_request" && failure.message.contains("3000 bytes"),
        "{failure}"
    );
    assert!(studio.model.requests().is_empty());
}
