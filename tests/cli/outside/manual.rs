use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use serde_json::json;

use super::{agent, assert_fails, assert_has, set};
use crate::harness::Sandbox;

#[test]
fn the_manual_needs_no_vault_and_no_model() {
    let sandbox = Sandbox::new(&[]);
    for (query, page) in [
        ("how do I transcribe a recording?", "docs/media.md"),
        ("git hooks", "docs/git.md"),
    ] {
        assert_eq!(
            sandbox.paths(&["--vault", "nowhere", "manual", query])[0],
            page
        );
    }
    assert_eq!(sandbox.run(&["manual", "xylophone"]).code, 1);
    assert!(
        sandbox
            .run(&["manual", "--page", "git"])
            .stdout
            .starts_with("# ")
    );
    assert_fails(
        sandbox.run(&["manual", "--page", "xylophone"]),
        "page_not_found",
    );
}

#[test]
fn the_agent_has_the_manual_and_only_the_tools_that_are_set_up() {
    let sandbox = Sandbox::new(&[("Kiln.md", "Fire slowly.")]);
    let outside = [
        "web_search",
        "fetch",
        "import_url",
        "git",
        "git_change",
        "transcribe",
        "draw",
        "speak",
    ];
    let offered = || {
        let model = ScriptedServer::start([
            Step::call("manual", json!({"query": "git hooks"})),
            Step::text("Done."),
        ]);
        assert_eq!(sandbox.run(&agent(&model, &["Explain hooks"])).code, 0);
        assert_has(
            &model.requests()[1].body.to_string(),
            &["notegraph git trust", r#"\"id\":\"S"#],
        );
        let body = model.requests()[0].body.clone();
        let tokens = notegraph_text::estimate_tokens(&format!(
            "{}{}",
            body["tools"], body["messages"][0]["content"]
        ));
        println!("the fixed part of the prompt: about {tokens} tokens");
        assert!(tokens < 7000, "{tokens}");
        outside
            .iter()
            .filter(|name| body["tools"].to_string().contains(&format!(" {name}(")))
            .count()
    };
    assert_eq!(offered(), 0);
    set(&sandbox, "web.search", "searxng");
    set(&sandbox, "git.tools", "true");
    for section in ["transcription", "images", "speech"] {
        set(&sandbox, &format!("{section}.model"), "compatible:test");
    }
    assert_eq!(offered(), outside.len());
}
