//! Importing, canvases and looking at files.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

#[tokio::test]
async fn it_imports_what_is_visible_or_attached_and_nothing_else() {
    let fixture = Fixture::new(&[
        ("stock.csv", "Clay;Kilos\nBall;2,5\n"),
        ("Private/pay.csv", "a,b\nmarzipan,1\n"),
    ]);
    let attachments =
        json!([{"name": "tips.txt", "base64": BASE64_STANDARD.encode("Dry slowly.")}]);
    let import = |path: &str| call("import", json!({ "path": path }));
    let steps = [
        import("stock.csv"),
        import("tips.txt"),
        import("Private/pay.csv"),
        import("../x.txt"),
        Step::text("Done."),
    ];
    let card = fixture
        .alone(
            json!({"task": "Import", "access": "full", "attachments": attachments}),
            steps,
        )
        .await;
    assert_eq!(card["files"].as_array().unwrap().len(), 2, "{card}");
    assert!(
        fixture.text("stock.md").ends_with("| Ball | 2,5 |\n")
            && fixture.text("tips.md").ends_with("Dry slowly.\n")
    );
    let sent = format!("{:?}", fixture.model.requests());
    assert!(sent.contains("attached `tips.txt`") && !sent.contains("marzipan"));
}

#[tokio::test]
async fn a_mind_map_reads_back_as_a_plan() {
    let fixture = Fixture::new(&[]);
    let outline = "- Firing\n  - [[Kiln]]\n  - [[Accounts]]\n";
    fixture
        .full(
            "Draw",
            [
                call("mind_map", json!({"path": "Map", "outline": outline})),
                Step::text("Done."),
            ],
        )
        .await;
    let plan = fixture
        .person("read_canvas", json!({"path": "Map.canvas"}))
        .await;
    let cards: Vec<_> = plan["cards"]
        .as_array()
        .unwrap()
        .iter()
        .map(|card| [&card["kind"], &card["text"]])
        .collect();
    assert_eq!(
        json!(cards),
        json!([
            ["text", "Firing"],
            ["file", "Kiln.md"],
            ["text", "[[Accounts]]"]
        ])
    );
}

#[tokio::test]
async fn a_file_is_shown_if_it_is_visible_and_only_for_its_own_task() {
    let fixture = Fixture::new(&[
        ("pot.gif", "GIF89a pot"),
        ("plan.pdf", "%PDF plan"),
        ("Private/x.gif", "GIF89a x"),
    ]);
    let look = |path: &str| call("look", json!({ "path": path }));
    let steps = [
        look("pot.gif"),
        look("plan.pdf"),
        look("Private/x.gif"),
        Step::text("Done."),
    ];
    let card = fixture.alone(json!({"task": "Look"}), steps).await;
    let was_sent = |kind: &str, bytes: &str| {
        let url = format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes));
        format!("{:?}", fixture.model.requests().last()).contains(&url)
    };
    assert!(was_sent("image/gif", "GIF89a pot") && was_sent("application/pdf", "%PDF plan"));
    assert!(!was_sent("image/gif", "GIF89a x"));
    fixture
        .alone(
            json!({"task": "Thanks", "conversation": card["conversation"]}),
            [Step::text("Done.")],
        )
        .await;
    assert!(!was_sent("image/gif", "GIF89a pot"));
}

#[tokio::test]
async fn one_reply_gets_only_so_many_calls_and_pictures() {
    let huge = format!("GIF89a{}", " ".repeat((5 << 20) - 5));
    let fixture = Fixture::new(&[("pot.gif", "GIF89a"), ("huge.gif", &huge)]);
    let look = |path: &str| ("look", json!({ "path": path }));
    let calls = std::iter::once(look("huge.gif")).chain(std::iter::repeat_n(look("pot.gif"), 50));
    let ran = fixture
        .full("Look", [Step::calls(calls), Step::text("Seen.")])
        .await;
    let expected = [
        &["cannot_show"][..],
        &["ok"; 4],
        &["cannot_show"; 45],
        &["too_many_calls"],
    ]
    .concat();
    assert_eq!(ran.outcomes(), expected);
}
