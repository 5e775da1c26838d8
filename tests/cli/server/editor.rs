//! What an editor sends along with a question. The rest of the interfaces is tested in `web/tests`.

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::json;

use super::Served;
use crate::harness::Sandbox;

#[test]
fn a_selection_is_withheld_once_its_note_is_hidden() {
    let sandbox = Sandbox::new(&[
        ("Kiln.md", "The kiln is hot."),
        ("Cake.md", "The cake has marzipan."),
    ]);
    let served = Served::start(&sandbox, &[]);
    for (operation, field) in [("ask", "question"), ("agent", "task")] {
        let model = ScriptedServer::start((0..4).map(|_| Step::text("Hello.")));
        let mut request = json!({
            field: "Is the kiln hot?",
            "chat": "compatible:test",
            "chat_url": model.url(),
            "conversation": (operation == "ask").then_some("new"),
            "editor": {"note": "Cake.md", "selection": "marzipan, unsaved"},
        });
        let last_sent = || format!("{:?}", model.requests().last().unwrap());
        sandbox.write("Cake.md", "The cake has marzipan.");
        request["conversation"] = served.call(operation, request.clone())["conversation"].clone();
        assert!(last_sent().contains("marzipan, unsaved"), "{operation}");

        sandbox.write("Cake.md", "---\nai: deny\n---\nThe cake has marzipan.");
        served.call(operation, request);
        assert!(
            !last_sent().contains("marzipan") && !last_sent().contains("Cake"),
            "{}",
            last_sent()
        );
    }
}

#[test]
fn text_for_an_editor_gets_the_checks_of_any_edit() {
    let query = "```dataviewjs\ndv.list([])\n```\n";
    let sandbox = Sandbox::new(&[("Kiln.md", query)]);
    let served = Served::start(&sandbox, &[]);
    let check = |path: Option<&str>, text: &str| {
        served.call("check_edit", json!({"path": path, "text": text}))
    };
    let note = Some("Kiln.md");
    assert_eq!(check(note, &format!("{query}Words."))["risks"], json!([]));
    let within_code = check(note, &query.replace("[]", "[1]"));
    assert_eq!(within_code["risks"][0]["kind"], "executable");
    let alone = check(None, "![](https://example.org/a.png)");
    assert_eq!(alone["risks"][0]["kind"], "remote_embed");
    assert_eq!(
        check(note, "---\nai: deny\n---\n")["error"]["code"],
        "forbidden"
    );
    assert_eq!(super::text_of(&sandbox, "Kiln.md"), query);
}
