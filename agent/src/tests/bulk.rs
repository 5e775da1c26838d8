//! Edits that need no read, edits of many notes, and objections that come together.

use super::*;

const TILES: &[(&str, &str)] = &[
    ("Tiles/A.md", "---\ncone: 6\n---\nMatt.\n"),
    ("Tiles/B.md", "Matt too. See [[Unwritten]].\n"),
];

fn message(ran: &Ran, at: usize) -> &str {
    ran.all("tool_result")[at]["result"]["error"]["message"]
        .as_str()
        .unwrap()
}

#[tokio::test]
async fn edits_that_drop_no_unseen_words_need_no_read_and_take_many_notes() {
    let fixture = Fixture::new(TILES);
    let before = fixture.files();
    let paths = json!(["Tiles/A", "B", "Tiles/A.md"]);
    let steps = [
        call("append", json!({"paths": paths, "text": "Fired."})),
        call(
            "replace",
            json!({"paths": paths, "old": "Matt", "new": "Gloss"}),
        ),
        call("add_tag", json!({"paths": paths, "tag": "test"})),
        call(
            "set_property",
            json!({"paths": paths, "name": "shelf", "value": "2"}),
        ),
        call(
            "set_property",
            json!({"path": "A", "name": "cone", "value": "7", "old": "6"}),
        ),
        Step::text("Done."),
    ];
    assert_eq!(
        fixture.full("xylophone", steps).await.outcomes(),
        ["applied"; 5]
    );
    let text = fixture.text("Tiles/A.md");
    assert!(
        text.contains("cone: 7\n") && text.contains("shelf: 2\n"),
        "{text}"
    );
    assert!(text.ends_with("Gloss.\n\nFired.\n"), "{text}");
    assert!(fixture.text("Tiles/B.md").contains("test"));
    fixture.person("undo", json!({})).await;
    assert_eq!(fixture.files(), before);
}

#[tokio::test]
async fn one_objection_stops_the_whole_edit_and_all_are_told() {
    let fixture = Fixture::new(TILES);
    let before = fixture.files();
    let steps = [
        call(
            "set_property",
            json!({"paths": ["A", "B", "Gone", "Diary"], "name": "Cone", "value": 7}),
        ),
        call(
            "set_property",
            json!({"path": "A", "name": "cone", "value": 7, "old": 5}),
        ),
        Step::text("No."),
    ];
    let ran = fixture.full("xylophone", steps).await;
    assert_eq!(ran.outcomes(), ["not_read"; 2]);
    let objections: Vec<&str> = message(&ran, 0).lines().collect();
    assert_eq!(objections[0], "`cone` of `Tiles/A.md` is 6");
    assert_eq!(objections[1].replace("Gone", "Diary"), objections[2]);
    assert_eq!(fixture.files(), before);
}

#[tokio::test]
async fn a_new_note_meets_only_true_objections_and_those_at_once() {
    let fixture = Fixture::new(&[]);
    let summary =
        "The kiln reaches 1240 degrees in nine hours [S1]. Sweep the shelves weekly [S1].";
    let steps = [
        create("New/Glaze", "The kiln reaches 1900 degrees [S1]."),
        create("Summary", summary),
        call("overwrite", json!({"path": "Summary", "text": "Shorter."})),
        Step::text("Done."),
    ];
    let ran = fixture.full("Sum up [[Kiln]]", steps).await;
    assert_eq!(ran.outcomes(), ["citation_check", "applied", "applied"]);
    assert!(message(&ran, 0).contains("1900") && message(&ran, 0).contains("`Glaze.md`"));
}

#[tokio::test]
async fn only_newly_dead_links_are_reported_and_only_once() {
    let fixture = Fixture::new(TILES);
    let steps = [
        create("C", "Compare [[Unwritten]] and [[Nowhere]]."),
        call("append", json!({"path": "C", "text": "More."})),
        call(
            "replace",
            json!({"path": "C", "old": " and [[Nowhere]]", "new": ""}),
        ),
        Step::text("Done."),
    ];
    let ran = fixture.full("xylophone", steps).await;
    let broken = |at: usize| &ran.all("tool_result")[at]["result"]["broken"];
    assert_eq!(broken(0)[0]["message"], "[[Nowhere]] leads to no file");
    assert!(broken(0)[1].is_null() && broken(1).is_null());
    assert_eq!(ran.card["broken"], json!([]));
}

#[tokio::test]
async fn approving_a_plan_approves_the_moves_that_it_lists_and_no_others() {
    let names = ["A", "B", "C", "D", "E", "AGENTS"].map(|name| format!("{name}.md"));
    let notes = names.each_ref().map(|name| (name.as_str(), "Clay."));
    let plan = |count: usize| {
        let moves = names[..count]
            .iter()
            .map(|name| json!({"from": name, "to": "Old/"}));
        [
            call("submit_plan", json!({"moves": Vec::from_iter(moves)})),
            Step::text("Over."),
        ]
    };
    let agree = |event: &Value| match event["type"].as_str() {
        Some("question") => vec![("agent_reply", json!({"text": "yes"}))],
        Some("approval") => vec![("reject", json!({}))],
        _ => Vec::new(),
    };
    for (count, is_unseen, is_covered) in [(5, false, true), (5, true, false), (6, false, false)] {
        let fixture = Fixture::new(&notes);
        let request =
            json!({"task": "Tidy", "plan": true, "access": "full", "approve_plan": is_unseen});
        let ran = fixture.attended(request, plan(count), agree).await;
        let shown = ran.all("plan")[0]["steps"][0]["text"].as_str().unwrap();
        assert!(shown.contains("E.md → Old/E.md"), "{shown}");
        assert_eq!(ran.all("approval").is_empty(), is_covered);
        assert_eq!(fixture.scratch.root().join("Old/E.md").exists(), is_covered);
    }
}
