//! What the model is told at the start, and how it reaches the rest.

use super::*;

fn finish(report: &str) -> (&'static str, Value) {
    ("finish", json!({ "report": report }))
}

#[tokio::test]
async fn a_greeting_costs_little() {
    let fixture = Fixture::new(&[]);
    fixture.full("Say hello", [Step::text("Hello.")]).await;
    let request = fixture.model.requests()[0].body.to_string();
    assert!(
        request.len() < 7500 && !request.contains("1240"),
        "{}: {request}",
        request.len()
    );
}

#[tokio::test]
async fn the_sketch_names_what_is_common_and_nothing_that_is_hidden() {
    let note = "---\ncone: 6\n---\n#tested";
    let secret = "---\niban: 1\n---\n#debt";
    let fixture = Fixture::new(&[
        ("Tiles/A.md", note),
        ("Tiles/B.md", note),
        ("Private/A.md", secret),
        ("Private/B.md", secret),
        (
            ".obsidian/daily-notes.json",
            r#"{"folder": "Days", "format": "[Day] YYYY", "template": "Form"}"#,
        ),
        ("Form.md", "## Firings"),
        ("Days/Day 1999.md", "Rain."),
    ]);
    let card = fixture
        .alone(json!({"task": "xylophone"}), [Step::text("Nightjar.")])
        .await;
    let today = format!("Days/Day {}.md", jiff::Zoned::now().year());
    for told in [
        "folders: Days, Tiles.",
        "tags: tested.",
        "properties: cone.",
        &today,
        "Form.md",
    ] {
        assert!(fixture.last_sent(told), "{told}");
    }
    assert!(
        !["Private", "iban", "debt"]
            .iter()
            .any(|name| fixture.sent(name))
    );

    let again = json!({"task": "xylophone", "conversation": card["conversation"]});
    fixture.alone(again.clone(), [Step::text("Yes.")]).await;
    let request = fixture.model.requests()[1].body.to_string();
    assert_eq!(request.matches("tags: tested").count(), 1);

    fixture
        .scratch
        .write(".notegraphignore", "Private/\nTiles/\nForm.md\n");
    fixture.alone(again, [Step::text("Yes.")]).await;
    assert!(
        !["Tiles", "tested", "cone", "Form", "Nightjar"]
            .iter()
            .any(|name| fixture.last_sent(name))
    );
}

#[tokio::test]
async fn a_note_that_the_task_names_comes_whole_and_counts_as_read() {
    let long = "Stir the slip.\n\n".repeat(200) + "## End\n\nSieve it last.\n";
    let fixture = Fixture::new(&[("Slip.md", &long)]);
    let overwrite = || call("overwrite", json!({"path": "Slip", "text": "Stir."}));
    let ran = fixture
        .full("xylophone", [overwrite(), Step::text("No.")])
        .await;
    assert_eq!(ran.outcomes(), ["not_read"]);
    let ran = fixture
        .full("Shorten [[Slip]]", [overwrite(), Step::text("Done.")])
        .await;
    assert!(ran.outcomes() == ["applied"] && fixture.last_sent(&long));
}

#[tokio::test]
async fn other_tools_are_listed_explained_and_run_through_one() {
    let fixture = Fixture::new(&[]);
    let steps = [
        call("use_tool", json!({"tool": "move"})),
        call(
            "use_tool",
            json!({"tool": "move", "arguments": {"from": "Glaze", "to": "Slip"}}),
        ),
        call(
            "use_tool",
            json!({"tool": "add_tag", "path": "Slip", "tag": "wet"}),
        ),
        call("use_tool", json!({"tool": "shell", "arguments": {}})),
        Step::text("Done."),
    ];
    let ran = fixture.full("Rename it", steps).await;
    assert_eq!(
        ran.outcomes(),
        ["ok", "applied", "applied", "unknown_operation"]
    );
    assert_eq!(ran.all("tool_call")[1]["name"], "move");
    let requests = fixture.model.requests();
    assert!(requests[0].contains("move(from,to") && !requests[0].contains("Links follow"));
    assert!(requests[1].contains("Links follow"));
    assert_eq!(requests[0].body["tools"], requests[4].body["tools"]);

    let delete = call(
        "use_tool",
        json!({"tool": "delete", "arguments": {"path": "Slip"}}),
    );
    let request = json!({"task": "Delete [[Slip]]", "access": "read"});
    let ran = fixture
        .attended(request, [delete, Step::text("No.")], |_| Vec::new())
        .await;
    assert!(ran.outcomes() == ["read_only"] && !fixture.last_sent("move(from"));
}

#[tokio::test]
async fn a_report_beside_the_edits_stands_only_if_they_went_as_asked() {
    let fixture = Fixture::new(&[]);
    let append = |path: &str, text: &str| ("append", json!({"path": path, "text": text}));
    let steps = [
        Step::calls([append("Nowhere", "Thin."), finish("Failed.")]),
        Step::calls([("read", json!({"note": "Glaze"})), finish("Unread.")]),
        Step::calls([append("Glaze", "Thin."), finish("Added.")]),
    ];
    let ran = fixture.full("Add a word", steps).await;
    assert_eq!(
        (&ran.card["answer"], fixture.model.requests().len()),
        (&json!("Added."), 3)
    );

    let steps = [
        Step::calls([append("Glaze", "Thick."), finish("Added.")]),
        Step::text("It waits."),
    ];
    let request = json!({"task": "Another", "conversation": ran.card["conversation"]});
    assert_eq!(fixture.alone(request, steps).await["answer"], "It waits.");
}

#[tokio::test]
async fn the_date_and_task_outlast_a_small_context_and_the_rest_returns_with_a_larger() {
    let fixture = Fixture::new(&[("Log.md", &"Fired a load of bowls.\n".repeat(800))]);
    let mut request = fixture.request(json!({"task": "How hot does the kiln get?"}));
    fixture.set("chat.context_tokens", json!(4000));
    fixture
        .model
        .push([read("Log"), read("Log"), Step::text("Hot.")]);
    let card = fixture.person("agent", request.clone()).await;
    assert!(
        fixture.last_sent("Today is") && fixture.last_sent("How hot") && !fixture.last_sent("1240")
    );
    let last = fixture.model.requests().pop().unwrap();
    let result = last.body["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap();
    assert!(serde_json::from_str::<Value>(result).unwrap()["cut"].is_string());

    request["task"] = "xylophone".into();
    request["conversation"] = card["conversation"].clone();
    fixture.alone(request, [Step::text("Yes.")]).await;
    assert!(fixture.last_sent("1240") && !fixture.last_sent("was cut"));
}

#[tokio::test]
async fn a_file_that_the_server_refuses_does_not_end_the_run() {
    let fixture = Fixture::new(&[("pot.gif", "GIF89a")]);
    let steps = [
        call("look", json!({"path": "pot.gif"})),
        Step::error(400, "image input is not supported"),
        Step::text("I cannot see it."),
    ];
    assert_eq!(fixture.full("Look", steps).await.card["ending"], "finished");
    assert!(fixture.last_sent("cannot be shown") && !fixture.last_sent("base64"));
}
