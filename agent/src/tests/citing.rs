//! Citations in what a model writes and says, and the arguments that name a note.

use super::*;
use crate::ops::Access;

#[tokio::test]
async fn text_that_only_looks_like_a_citation_is_written_as_it_is() {
    let lines = [
        "Backups go to [[S3]] and [[S1]].",
        "Use buf[s0], buf[S1] and grid[0][S1].",
        "See [S1](https://example.com/a) and a footnote[^S1].",
        "`[S1]` is code, and \\[S1] is escaped.",
        "Meet in room [S1] at noon.",
    ];
    let fixture = Fixture::new(&[("S3.md", "Buckets."), ("S1.md", "First.")]);
    let report = "I added a link to [[S3]], and a line on buf[s0].";
    let text = format!(
        "{}\n\nThe kiln reaches 1240 degrees [S1].",
        lines.join("\n\n")
    );
    let steps = [
        read("Glaze"),
        call("append", json!({"path": "Glaze", "text": text})),
        Step::text(report),
    ];
    let ran = fixture
        .full(
            "How many degrees does the kiln reach? Add: Meet in room [S1] at noon.",
            steps,
        )
        .await;
    assert_eq!(ran.outcomes(), ["ok", "applied"], "{:?}", ran.events);
    assert_eq!(ran.card["answer"], report);
    assert_eq!(ran.card["problems"], json!([]));
    let written = fixture.text("Glaze.md");
    assert!(lines.iter().all(|line| written.contains(line)), "{written}");
    assert!(written.contains("1240 degrees ([[Kiln]])."), "{written}");
}

#[tokio::test]
async fn advice_stops_no_edit_and_is_not_written() {
    let fixture = Fixture::new(&[("Suppliers.md", "Elements: delivery takes five weeks.\n")]);
    let lines = [
        "Die Lieferzeit beträgt fünf Wochen [S1].",
        "New ones take 5 weeks to arrive [S1].",
        "Delivery from Potterycrafts takes five weeks [S1].",
    ];
    let append = call(
        "append",
        json!({"path": "Glaze", "text": lines.join("\n\n")}),
    );
    let ran = fixture
        .full("Copy from [[Suppliers]]", [append, Step::text("Done.")])
        .await;
    assert_eq!(ran.outcomes(), ["applied"]);
    let written = lines.join("\n\n").replace("[S1]", "([[Suppliers]])");
    assert!(fixture.text("Glaze.md").ends_with(&format!("{written}\n")));
    let advice = ran.all("notice").pop().unwrap()["text"].as_str().unwrap();
    assert!(advice.contains("“Potterycrafts” is not in S1"), "{advice}");
}

#[tokio::test]
async fn a_client_cites_the_ids_of_all_its_calls_of_evidence() {
    let fixture = Fixture::new(&[("Bread.md", "Spelt rises overnight.")]);
    let client = Caller::tool(Access::Full);
    let mut ids = Vec::new();
    for question in [
        "How many degrees does the kiln reach?",
        "When does spelt rise?",
    ] {
        let evidence = fixture
            .as_caller(&client, "evidence", json!({ "question": question }))
            .await
            .unwrap();
        ids.push(evidence["sources"][0]["id"].as_str().unwrap().to_owned());
    }
    let text = format!("Hot [{}]. Slow [{}]. Seat [S77].", ids[0], ids[1]);
    fixture
        .as_caller(&client, "create", json!({"path": "Facts", "text": text}))
        .await
        .unwrap();
    assert_eq!(
        fixture.text("Facts.md"),
        "Hot ([[Kiln]]). Slow ([[Bread]]). Seat [S77].\n"
    );
}

#[tokio::test]
async fn an_answer_is_checked_after_a_tool_that_gives_no_passage() {
    let fixture = Fixture::new(&[]);
    let task = json!({"task": "How many degrees does the kiln reach?"});
    for tool in ["list", "topics", "find", "orphans"] {
        let invented = Step::text("The kiln holds 900 litres and burns gas.");
        let card = fixture
            .alone(task.clone(), [call(tool, json!({})), invented])
            .await;
        assert_eq!(card["problems"][0]["kind"], "uncited", "{tool}: {card}");
    }
    let listed = [
        call("list", json!({})),
        Step::text("The 2 notes are Glaze and Kiln."),
    ];
    let card = fixture.alone(task, listed).await;
    assert_eq!(card["problems"], json!([]), "{card}");
}

#[tokio::test]
async fn every_operation_takes_a_note_by_either_name() {
    let fixture = Fixture::new(&[]);
    for operation in ops::operations() {
        let takes = |name: &str| operation.parameters()["properties"].get(name).is_some();
        for name in ["note", "path"]
            .into_iter()
            .filter(|_| takes("note") != takes("path"))
        {
            // A number is never a note, so nothing is run: the value is refused, and not the name.
            let refused = fixture
                .as_caller(&Caller::person(), operation.name, json!({ name: 7 }))
                .await
                .unwrap_err();
            assert!(
                refused.code == "bad_arguments" && !refused.message.contains("has no argument"),
                "{}: {refused}",
                operation.name
            );
        }
    }
    let steps = [
        call("read", json!({"path": "Glaze"})),
        call("append", json!({"note": "Glaze", "text": "Thin."})),
        Step::text("Done."),
    ];
    assert_eq!(
        fixture.full("Add a word", steps).await.outcomes(),
        ["ok", "applied"]
    );
}
