//! What a conversation does when a note that it has drawn on is hidden or renamed.

use super::*;
use crate::ops::Risk;
use crate::run::agent_tools;

/// Its name has a backtick, and no query below has to name it to draw on it.
const SECRET: &str = "Zoo/quo`kka.md";
const SECRET_TEXT: &str = "---\nhabitat: zanzibar\ntags: [beast]\n---\n# Feeding\n\nThe wallaby eats saffron leaves at dusk, and then sleeps under the old fig tree. [[Kiln]] [[Nowhere]]\n";
/// What the model says in sight of a result, and so might have copied from it.
const ECHO: &str = "Nightjar.";

fn zoo() -> Fixture {
    let twin = SECRET_TEXT.replace("zanzibar", "pemba");
    Fixture::new(&[
        (SECRET, SECRET_TEXT),
        ("Zoo/Twin.md", &twin),
        ("Zoo/Keeper.md", "The wallaby eats saffron leaves. [[Twin]]"),
        ("Zoo/Alone.md", "Unlinked."),
        ("Zoo/Visit.md", "We met the Keeper."),
        ("Zoo/2031-04-02.md", "Rain."),
        ("Other/Slip.md", "Clay and water."),
        ("Zoo/Plan.canvas", r#"{"nodes": [], "edges": []}"#),
        ("Zoo/Counts.csv", "beast,count\nwallaby,2\n"),
        (
            "Zoo/Zoo.base",
            "views:\n  - type: table\n    name: All\n    limit: 1\n",
        ),
        ("Zoo/photo.gif", "GIF89a"),
        (
            "AGENT/skills/feed/SKILL.md",
            "---\ndescription: Feeding\n---\nAt dusk.",
        ),
    ])
}

/// Calls of `tool` whose results draw on a file, with that file. `None` for a tool without a case.
fn cases(tool: &str) -> Option<Vec<(Value, &'static str)>> {
    let on_secret = |arguments: Value| vec![(arguments, SECRET)];
    let edit = |mut arguments: Value| {
        arguments["path"] = SECRET.into();
        on_secret(arguments)
    };
    Some(match tool {
        "search" => [
            json!({"query": "zanzibar saffron"}),
            json!({"query": "wallaby", "mode": "literal", "limit": 1}),
            json!({"query": "tag:beasts"}),
        ]
        .into_iter()
        .flat_map(on_secret)
        .collect(),
        "evidence" => on_secret(json!({"question": "What does the wallaby eat in zanzibar?"})),
        // The last two fail, and their hints name the note and its headings.
        "read" => [
            json!({"note": SECRET}),
            json!({"note": "Twin", "more": [SECRET]}),
            json!({"note": "quo`kkas"}),
            json!({"note": SECRET, "heading": "Nope"}),
        ]
        .into_iter()
        .flat_map(on_secret)
        .collect(),
        "list" => on_secret(json!({"tag": "beast", "limit": 1, "offset": 5})),
        "find" => [
            json!({"group": "habitat", "limit": 0}),
            json!({"conditions": ["habitat=zanzibar"], "limit": 0}),
            json!({"base": "Zoo/Zoo.base"}),
        ]
        .into_iter()
        .flat_map(on_secret)
        .collect(),
        "topics" => on_secret(json!({"max_notes": 0})),
        "similar" => on_secret(json!({"note": "Twin"})),
        "neighbors" => on_secret(json!({"note": "Kiln"})),
        "path" => on_secret(json!({"from": SECRET, "to": "Glaze"})),
        "duplicates" | "broken" | "tags" | "review" => on_secret(json!({})),
        "suggest_tags" => on_secret(json!({"note": "Keeper"})),
        "missing_links" => vec![(json!({}), "Zoo/Visit.md")],
        "rename_tag" => on_secret(json!({"old": "beast", "new": "animal"})),
        "merge" => on_secret(json!({"from": "Keeper", "into": SECRET})),
        "extract" => on_secret(json!({"note": SECRET, "heading": "Nope"})),
        "set_many" => on_secret(json!({"tag": "beast", "properties": {"legs": 2}})),
        "delete_many" => on_secret(json!({"conditions": ["habitat=zanzibar"]})),
        "move_many" => vec![(json!({"notes": ["Alone"], "to": "Old"}), "Old/Alone.md")],
        "add_links" => on_secret(json!({"links": [{"from": SECRET, "to": "Alone"}]})),
        "fix_links" => on_secret(json!({"fixes": [{"target": "Nowhere", "to": "Alone"}]})),
        "daily" => vec![(json!({"day": "2031-04-02"}), "Zoo/2031-04-02.md")],
        "append_daily" => vec![(
            json!({"day": "2031-04-02", "text": "Fed."}),
            "Zoo/2031-04-02.md",
        )],
        "orphans" => vec![(json!({}), "Zoo/Alone.md")],
        "read_canvas" => vec![(json!({"path": "Zoo/Plan"}), "Zoo/Plan.canvas")],
        "look" => vec![(json!({"path": "Zoo/photo.gif"}), "Zoo/photo.gif")],
        "skill" => vec![(json!({"name": "feed"}), "AGENT/skills/feed/SKILL.md")],
        "import" => vec![(json!({"path": "Zoo/Counts.csv"}), "Zoo/Counts.md")],
        "mind_map" => vec![(json!({"path": "Map", "outline": "- a"}), "Map.canvas")],
        "create" => on_secret(json!({"path": "Copy", "text": SECRET_TEXT})),
        "remember" => vec![(json!({"text": "Cats."}), "AGENT/memory.md")],
        "save_skill" => vec![(
            json!({"name": "a", "description": "b", "text": "c"}),
            "AGENT/skills/a/SKILL.md",
        )],
        "move" => on_secret(json!({"from": "Kiln", "to": "Oven"})),
        // Those that need the note to have been read fail, and say where it is.
        "append" | "prepend" | "overwrite" => edit(json!({"text": "More."})),
        "replace" => edit(json!({"old": "dusk", "new": "dawn"})),
        "replace_section" => edit(json!({"heading": "Feeding", "text": "Hay."})),
        "rename_heading" => edit(json!({"heading": "Feeding", "new": "Food"})),
        "set_property" => edit(json!({"name": "legs", "value": 2})),
        "remove_property" => edit(json!({"name": "habitat"})),
        "add_tag" | "remove_tag" => edit(json!({"tag": "beast"})),
        "add_link" | "remove_link" => edit(json!({"target": "Kiln"})),
        "delete" | "make_folder" => edit(json!({})),
        "open_note" => on_secret(json!({"note": SECRET})),
        // Their results hold only the model's own words, the person's, or those of an outside service.
        "manual" | "web_search" | "fetch" | "import_url" | "ask_user" | "run_command"
        | "consult" | "submit_plan" | "continue_plan" | "stop_plan" | "report_failure"
        | "submit_review" | "finish" => Vec::new(),
        // `restore` and `delegate` have tests below. The rest need a program or a service, and
        // either declare the whole vault or return the edit that every writing tool returns.
        "restore" | "delegate" | "git" | "git_change" | "transcribe" | "draw" | "speak" => {
            Vec::new()
        }
        _ => return None,
    })
}

impl Fixture {
    /// Runs a task whose own evidence holds no note of the zoo. Returns the conversation.
    async fn use_tools(&self, steps: impl IntoIterator<Item = Step>) -> Value {
        let request =
            json!({"task": "xylophone /Other", "access": "full", "delegate": true, "editor": {}});
        let reply = |event: &Value| match event["type"].as_str() {
            Some("question") => vec![("agent_reply", json!({"text": "opened"}))],
            Some("approval") => vec![("approve", json!({}))],
            _ => Vec::new(),
        };
        let ran = self
            .attended(request, steps.into_iter().chain([Step::text(ECHO)]), reply)
            .await;
        assert_eq!(ran.card["answer"], ECHO, "{:?}", ran.events);
        ran.card["conversation"].clone()
    }

    /// Whether the model is sent its earlier words again when the conversation goes on.
    async fn still_sends(&self, conversation: &Value) -> bool {
        self.service.engine.refresh().unwrap();
        let request = json!({"task": "xylophone /Other", "conversation": conversation});
        self.alone(request, [Step::text("Nothing.")]).await;
        self.last_sent(ECHO)
    }

    fn hide(&self, path: &str) {
        self.scratch
            .write(".notegraphignore", format!("Private/\n/{path}\n"));
    }
}

#[tokio::test]
async fn nothing_that_any_tool_derived_from_a_note_is_sent_once_that_is_hidden() {
    for tool in agent_tools() {
        let cases = cases(tool.name).unwrap_or_else(|| panic!("add a case for `{}`", tool.name));
        for (arguments, drawn_on) in cases {
            let fixture = zoo();
            let conversation = fixture
                .use_tools([call(tool.name, arguments.clone())])
                .await;
            if tool.risk == Risk::Read {
                assert!(
                    fixture.still_sends(&conversation).await,
                    "{} {arguments}",
                    tool.name
                );
            }
            fixture.hide(drawn_on);
            assert!(
                !fixture.still_sends(&conversation).await,
                "{} {arguments}",
                tool.name
            );
        }
    }
}

#[tokio::test]
async fn hiding_a_note_that_played_no_part_withholds_nothing() {
    let fixture = zoo();
    let counted = call("find", json!({"tag": "beast", "group": "habitat"}));
    let conversation = fixture.use_tools([read("Zoo/Keeper"), counted]).await;
    fixture.hide("Zoo/Alone.md");
    assert!(fixture.still_sends(&conversation).await);

    // The sketch of the vault rests on one of the twins, and not on this one.
    let fixture = zoo();
    let conversation = fixture.use_tools([]).await;
    fixture.hide(SECRET);
    assert!(fixture.still_sends(&conversation).await);
}

#[tokio::test]
async fn a_restored_note_and_the_notes_of_a_subtask_count() {
    let fixture = zoo();
    fixture.person("delete", json!({"path": "Zoo/Alone"})).await;
    let conversation = fixture
        .use_tools([call("restore", json!({"path": "Zoo/Alone.md"}))])
        .await;
    fixture.hide("Zoo/Alone.md");
    assert!(!fixture.still_sends(&conversation).await);

    let delegate = call("delegate", json!({"subtasks": ["zanzibar", "saffron"]}));
    let conversation = fixture
        .use_tools([delegate, Step::text("Seen."), Step::text("Seen.")])
        .await;
    fixture.hide(SECRET);
    assert!(!fixture.still_sends(&conversation).await);
}

#[tokio::test]
async fn a_conversation_follows_a_rename_but_not_into_a_hidden_folder() {
    let fixture = zoo();
    let root = fixture.scratch.root();
    let conversation = fixture.use_tools([read(SECRET)]).await;
    std::fs::rename(root.join(SECRET), root.join("Renamed.md")).unwrap();
    fixture.scratch.write("Renamed.md", "Edited since.");
    assert!(fixture.still_sends(&conversation).await);

    // A sync client writes the new file and then removes the old one.
    std::fs::copy(root.join("Renamed.md"), root.join("Synced.md")).unwrap();
    std::fs::remove_file(root.join("Renamed.md")).unwrap();
    assert!(fixture.still_sends(&conversation).await);

    std::fs::copy(root.join("Synced.md"), root.join("Copy.md")).unwrap();
    std::fs::rename(root.join("Synced.md"), root.join("Private/Away.md")).unwrap();
    assert!(!fixture.still_sends(&conversation).await);
}

#[tokio::test]
async fn the_prompt_of_a_command_is_not_sent_once_its_file_is_hidden() {
    let path = "_ObsiKO/commands/feed.md";
    let fixture = Fixture::new(&[(path, "Use the saffron rule on $ARGUMENTS")]);
    let card = fixture
        .alone(json!({"task": "/feed Glaze"}), [Step::text(ECHO)])
        .await;
    fixture.hide(path);
    assert!(!fixture.still_sends(&card["conversation"]).await);
    assert!(fixture.last_sent("/feed Glaze") && !fixture.last_sent("saffron"));
}

#[tokio::test]
async fn a_saved_answer_is_withheld_while_its_note_is_hidden_and_not_once_it_is_deleted() {
    let fixture = Fixture::new(&[]);
    let root = fixture.scratch.root();
    let question =
        json!({"question": "How many degrees does the kiln reach?", "conversation": "new"});
    let id = fixture.person("ask", question).await["conversation"].take();
    let shows_passage = async || {
        let transcript = fixture
            .person("conversation", json!({ "conversation": id }))
            .await;
        let found = fixture
            .person("conversations", json!({"search": "1240"}))
            .await;
        let shows = transcript.to_string().contains("1240 degrees");
        assert_eq!(shows, found["conversations"] != json!([]));
        assert_eq!(transcript["exchanges"][0]["withheld"], !shows);
        shows
    };
    assert!(shows_passage().await);
    fixture.hide("Kiln.md");
    assert!(!shows_passage().await);
    fixture.hide("Nothing.md");
    std::fs::rename(root.join("Kiln.md"), root.join("Private/Oven.md")).unwrap();
    assert!(!shows_passage().await);
    std::fs::remove_file(root.join("Private/Oven.md")).unwrap();
    assert!(shows_passage().await);
}
