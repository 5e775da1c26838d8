//! The loop, its checks and its card.

use notegraph_llm::provider::Turn;

use super::*;

#[tokio::test]
async fn an_overview_is_gathered_cited_shown_and_undone() {
    let fixture = Fixture::new(&[]);
    let before = fixture.files();
    let steps = [
        call("read", json!({"note": "Kiln", "heading": "Care"})),
        Step::with(|request| {
            let result = request.body["messages"].as_array().unwrap().last().unwrap()["content"]
                .as_str()
                .unwrap();
            let id = serde_json::from_str::<Value>(result).unwrap()["id"]
                .as_str()
                .unwrap()
                .to_owned();
            let text = format!("Sweep the shelves weekly [{id}].\n\n```\nquokka[{id}]\n```");
            call("create", json!({"path": "Maps/Overview", "text": text}))
        }),
        call("add_link", json!({"path": "Kiln", "target": "Overview"})),
        call("search", json!({"query": "quokka", "mode": "keyword"})),
        Step::text("I made [[Overview]]."),
    ];
    let ran = fixture.full("Gather my notes on the kiln", steps).await;
    assert_eq!(ran.events[1]["type"], "evidence");
    assert!(fixture.model.requests()[0].contains("1240 degrees"));
    assert_eq!(ran.outcomes(), ["ok", "applied", "applied", "ok"]);
    assert!(
        fixture
            .text("Maps/Overview.md")
            .starts_with("Sweep the shelves weekly ([[Kiln#Care]]).\n\n```\nquokka[S")
    );
    assert_eq!(
        ran.all("tool_result")[3]["result"]["hits"][0]["path"],
        "Maps/Overview.md"
    );
    assert!(
        ran.all("changed")[1]["diffs"][0]
            .to_string()
            .contains("Overview")
    );
    let card = &ran.card;
    assert_eq!(
        (&card["ending"], &card["usage"]["output"]),
        (&json!("finished"), &json!(100))
    );
    assert_eq!(
        card["undo"],
        format!("notegraph undo {}", card["run"].as_str().unwrap())
    );
    let after = fixture.files();
    fixture.person("undo", json!({})).await;
    assert_eq!(fixture.files(), before);
    fixture.person("redo", json!({"run": card["run"]})).await;
    assert_eq!(fixture.files(), after);
    assert_eq!(
        fixture.person("history", json!({"file": "overview"})).await["runs"][0]["run"],
        card["run"]
    );
    assert_eq!(
        fixture.person("run", json!({"run": card["run"]})).await["diffs"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[tokio::test]
async fn every_kind_of_edit_is_a_tool() {
    let fixture = Fixture::new(&[]);
    let edits = [
        ("read", json!({"note": "Kiln"})),
        ("prepend", json!({"path": "Kiln", "text": "Top."})),
        ("append", json!({"path": "Kiln", "text": "End."})),
        (
            "replace",
            json!({"path": "Kiln", "old": "nine", "new": "ten"}),
        ),
        (
            "replace_section",
            json!({"path": "Kiln", "heading": "Care", "text": "Wipe the glaze off."}),
        ),
        (
            "rename_heading",
            json!({"path": "Kiln", "heading": "Care", "new": "Upkeep"}),
        ),
        (
            "set_property",
            json!({"path": "Kiln", "name": "cone", "value": 6}),
        ),
        ("add_tag", json!({"path": "Kiln", "tag": "gear"})),
        (
            "add_link",
            json!({"path": "Kiln", "target": "Glaze", "words": "glaze"}),
        ),
        (
            "add_link",
            json!({"path": "Kiln", "target": "Glaze", "relation": "uses"}),
        ),
        (
            "remove_link",
            json!({"path": "Kiln", "target": "Glaze", "relation": "uses"}),
        ),
        ("remove_link", json!({"path": "Kiln", "target": "Glaze"})),
        ("remove_tag", json!({"path": "Kiln", "tag": "gear"})),
        ("remove_property", json!({"path": "Kiln", "name": "cone"})),
        ("overwrite", json!({"path": "Kiln", "text": "Sold."})),
        ("make_folder", json!({"path": "Old"})),
        ("move", json!({"from": "Kiln", "to": "Old/Oven"})),
        ("delete", json!({"path": "Oven"})),
        ("restore", json!({"path": "Old/Oven"})),
    ];
    let before = fixture.files();
    let ran = fixture
        .full(
            "Tidy the kiln",
            edits
                .map(|(name, edit)| call(name, edit))
                .into_iter()
                .chain([Step::text("Done.")]),
        )
        .await;
    assert_eq!(ran.outcomes()[1..], ["applied"; 18]);
    assert_eq!(fixture.text("Old/Oven.md"), "Sold.\n");
    assert!(fixture.text("Private/Accounts.md").contains("[[Oven]]") && !fixture.sent("Accounts"));
    assert!(
        fixture.last_sent("1240 degrees") && ran.all("notice").is_empty(),
        "its own move is no hiding"
    );
    fixture.person("undo", json!({})).await;
    assert_eq!(fixture.files(), before);
}

#[tokio::test]
async fn mistakes_go_back_to_the_model() {
    let fixture = Fixture::new(&[]);
    let steps = [
        Step::calls([
            ("read", "{\"note\": "),
            ("read", "{\"nte\": 1}"),
            ("shell", "{}"),
            ("ask_user", "{}"),
        ]),
        call("delete", json!({"path": "Kiln"})),
        call("read", json!({"note": "Kiln", "to_line": 3})),
        call("overwrite", json!({"path": "Kiln", "text": "x"})),
        call(
            "replace_section",
            json!({"path": "Kiln", "heading": "Care", "text": "x"}),
        ),
        Step::text("I could not."),
    ];
    let ran = fixture.full("xylophone", steps).await;
    let bad = "bad_arguments";
    assert_eq!(
        ran.outcomes(),
        [
            bad,
            bad,
            "unknown_operation",
            bad,
            "not_read",
            "ok",
            "not_read",
            "not_read"
        ]
    );
    assert!(fixture.last_sent("note (required)"));
    assert_eq!(
        (fixture.text("Kiln.md").as_str(), &ran.card["undo"]),
        (KILN, &Value::Null)
    );
}

#[tokio::test]
async fn a_stale_write_never_erases_the_persons_words() {
    let fixture = Fixture::new(&[("list.md", "- clay\n")]);
    let file = fixture.scratch.root().join("list.md");
    let save = json!({"path": "list", "text": "- clay\n- wire\n"});
    let stale = call("overwrite", save.clone());
    let person_edits = Step::with(move |_| {
        std::fs::write(file, "- clay\n- twine\n")
            .map(|()| stale)
            .unwrap()
    });
    let steps = [
        read("list"),
        person_edits,
        call("read", json!({"note": "list", "to_line": 1})),
        call("overwrite", save),
        Step::text("No."),
    ];
    assert_eq!(
        fixture.full("Add wire", steps).await.outcomes(),
        ["ok", "stale", "ok", "not_read"]
    );
    assert_eq!(fixture.text("list.md"), "- clay\n- twine\n");
}

#[tokio::test]
async fn near_copies_are_shown_before_a_note_is_created() {
    let fixture = Fixture::new(&[]);
    let copy = || {
        call(
            "create",
            json!({"path": "Oven", "text": "The kiln reaches 1240 degrees in nine hours. Sweep the shelves."}),
        )
    };
    let namesake = call(
        "create",
        json!({"path": "New/glaze", "text": "Other words."}),
    );
    let ran = fixture
        .full(
            "Write it up",
            [namesake, copy(), copy(), Step::text("Done.")],
        )
        .await;
    assert_eq!(
        ran.outcomes(),
        ["nearly_the_same", "nearly_the_same", "applied"]
    );
    assert!(fixture.sent("`Kiln.md`") && fixture.sent("`Glaze.md`"));
}

#[tokio::test]
async fn a_false_citation_is_sent_back_once_and_then_marked() {
    let fixture = Fixture::new(&[("Paper.md", "Table [S1] is in the supplement.\n")]);
    let wrong = || {
        call(
            "create",
            json!({"path": "Heat", "text": "The kiln reaches 1900 degrees [S1]."}),
        )
    };
    let steps = [
        wrong(),
        wrong(),
        read("Paper"),
        call("append", json!({"path": "Paper", "text": "See [S1]."})),
        Step::text("Done."),
    ];
    let ran = fixture
        .full("How many degrees does the kiln reach?", steps)
        .await;
    assert_eq!(
        ran.outcomes(),
        ["citation_check", "applied", "ok", "applied"]
    );
    assert!(
        fixture
            .text("Heat.md")
            .contains("([[Kiln]]). [unverified: “1900”"),
        "{}",
        fixture.text("Heat.md")
    );
    assert!(fixture.text("Paper.md").ends_with("See [S1].\n"));
}

#[tokio::test]
async fn an_answer_is_checked_and_can_be_saved_with_working_links() {
    let fixture = Fixture::new(&[]);
    let steps = [
        "It reaches 1900 degrees [S1].",
        "It reaches 1240 degrees [S1].",
    ]
    .map(Step::text);
    let question = "How many degrees does the kiln reach?";
    let card = fixture.alone(json!({ "task": question }), steps).await;
    assert_eq!(
        (&card["answer"], &card["problems"]),
        (&json!("It reaches 1240 degrees [S1]."), &json!([]))
    );
    let save = |answer: &str, path: Value| json!({"question": question, "answer": answer, "sources": card["sources"], "path": path});
    let saved = fixture
        .person(
            "save_answer",
            save(card["answer"].as_str().unwrap(), Value::Null),
        )
        .await;
    assert_eq!(
        (&saved["status"], saved.get("broken")),
        (&json!("applied"), None)
    );
    assert!(
        fixture
            .text("Answers/How many degrees does the kiln reach.md")
            .ends_with("1240 degrees ([[Kiln]]).\n")
    );
    let beacon = fixture
        .person(
            "save_answer",
            save("![](https://example.com/1240)", json!("Other")),
        )
        .await;
    assert_eq!(beacon["status"], "proposed");
}

#[tokio::test]
async fn what_the_run_broke_is_mended_a_bounded_number_of_times() {
    let fixture = Fixture::new(&[]);
    let steps = [
        call(
            "create",
            json!({"path": "New", "text": "See [[Nowhere]].\n\n```\nopen"}),
        ),
        Step::text("Done."),
        call("append", json!({"path": "New", "text": "```"})),
        Step::text("Mended."),
        Step::text("Really."),
    ];
    let ran = fixture.full("Write a note", steps).await;
    assert_eq!(
        ran.all("tool_result")[0]["result"]["broken"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        (ran.all("mending").len(), fixture.model.requests().len()),
        (2, 5)
    );
    assert_eq!(
        (&ran.card["broken"][0]["kind"], ran.card["broken"].get(1)),
        (&json!("dead_link"), None)
    );
}

#[tokio::test]
async fn steps_and_tokens_have_limits_that_the_person_can_lift() {
    let fixture = Fixture::new(&[]);
    let request = json!({"task": "Loop", "max_steps": 2});
    let card = fixture
        .alone(request.clone(), [read("Kiln"), read("Kiln")])
        .await;
    assert_eq!(
        (&card["ending"], &card["error"]["code"]),
        (&json!("limit"), &json!("step_limit"))
    );
    let mut replies = ["yes", "no"].into_iter();
    let person = |event: &Value| match event["kind"] == "limit" {
        true => vec![("agent_reply", json!({"text": replies.next()}))],
        false => Vec::new(),
    };
    let ran = fixture
        .attended(request, (0..4).map(|_| read("Kiln")), person)
        .await;
    assert_eq!(
        (ran.outcomes().len(), &ran.card["ending"]),
        (4, &json!("limit"))
    );
    fixture.set("agent.max_tokens", json!(100));
    assert_eq!(
        fixture.alone(json!({"task": "Loop"}), [read("Kiln")]).await["error"]["code"],
        "token_limit"
    );
}

#[tokio::test]
async fn the_person_can_answer_add_a_message_and_stop() {
    let fixture = Fixture::new(&[]);
    let steps = [
        call(
            "ask_user",
            json!({"question": "Which name?", "options": ["Oven", "Furnace"]}),
        ),
        call("create", json!({"path": "Oven", "text": "Hot."})),
        Step::Stall(Turn {
            text: "And then, after a very long while, and with many words".into(),
            ..Turn::default()
        }),
    ];
    let mut stop = Some(("agent_stop", json!({})));
    let person = |event: &Value| match event["type"].as_str().unwrap() {
        "question" => vec![
            ("agent_send", json!({"text": "Keep it short"})),
            ("agent_reply", json!({"text": "Oven, please"})),
        ],
        "text" => stop.take().into_iter().collect(),
        _ => Vec::new(),
    };
    let ran = fixture
        .attended(
            json!({"task": "Write a note", "access": "full"}),
            steps,
            person,
        )
        .await;
    assert!(fixture.sent("Oven, please") && fixture.model.requests()[1].contains("Keep it short"));
    assert_eq!(
        (&ran.card["ending"], &ran.card["files"][0]["path"]),
        (&json!("stopped"), &json!("Oven.md"))
    );
    let late = fixture
        .as_caller(
            &Caller::person(),
            "agent_stop",
            json!({"run": ran.card["run"]}),
        )
        .await;
    assert_eq!(late.unwrap_err().code, "not_running");
}

#[tokio::test]
async fn a_provider_that_fails_midway_still_leaves_a_card_and_a_conversation() {
    let fixture = Fixture::new(&[]);
    let steps = [
        call("create", json!({"path": "Oven", "text": "Quokka."})),
        Step::error(401, "no"),
    ];
    let card = fixture
        .alone(json!({"task": "Write a note", "access": "full"}), steps)
        .await;
    assert_eq!(
        (&card["ending"], card["undo"].is_string()),
        (&json!("failed"), true)
    );
    fixture.person("undo", json!({})).await;
    let again = fixture
        .alone(
            json!({"task": "Shorter", "conversation": card["conversation"], "access": "full"}),
            [Step::text("Yes.")],
        )
        .await;
    assert!(
        again["run"] != card["run"] && fixture.last_sent("Quokka"),
        "an undo is no hiding"
    );
}

#[tokio::test]
async fn each_request_starts_with_the_one_before() {
    let fixture = Fixture::new(&[]);
    let steps = [
        read("Kiln"),
        call("append", json!({"path": "Kiln", "text": "New."})),
        Step::text("Done."),
    ];
    let ran = fixture.full("Add to the kiln note", steps).await;
    fixture
        .alone(
            json!({"task": "Thanks", "conversation": ran.card["conversation"]}),
            [Step::text("Yes.")],
        )
        .await;
    let requests = fixture.model.requests();
    for pair in requests.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at].body["messages"].to_string());
        assert!(after.starts_with(before.trim_end_matches(']')));
        assert_eq!(
            pair[0].body["tools"].to_string(),
            pair[1].body["tools"].to_string()
        );
    }
    let fixed = format!(
        "{}{}",
        requests[0].body["messages"][0]["content"], requests[0].body["tools"]
    );
    let tokens = notegraph_text::estimate_tokens(&fixed);
    println!(
        "the fixed part of the prompt: {} bytes, about {tokens} tokens",
        fixed.len()
    );
    assert!(tokens < 6000, "{tokens}");
}
