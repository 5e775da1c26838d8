//! The commands that tend a vault, as a person and a tool use them.

mod sequences;

use std::sync::Arc;

use notegraph_ops::{Access, Call, Caller, Service};
use notegraph_query::Engine;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const DENY: &str = "---\nai: deny\n---\n";

fn text(vault: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(vault.root().join(path)).unwrap()
}

fn exists(vault: &Sandbox, path: &str) -> bool {
    vault.root().join(path).exists()
}

/// Calls operations by name, with an embedder that needs no model.
struct Client {
    service: Arc<Service>,
    /// `None` for the person, each of whose calls is a run of its own.
    tool: Option<Caller>,
    runtime: tokio::runtime::Runtime,
}

impl Client {
    fn new(vault: &Sandbox, tool: Option<Caller>) -> Self {
        let engine = Engine::open_with(&vault.root(), &vault.home(), vault.options()).unwrap();
        engine.build(|_| {}).unwrap();
        Self {
            service: Service::new(Arc::new(engine)),
            tool,
            runtime: tokio::runtime::Runtime::new().unwrap(),
        }
    }

    fn try_call(&self, name: &str, arguments: Value) -> notegraph_answer::Result<Value> {
        let operation = notegraph_agent::ops::operation(name).unwrap();
        let caller = self.tool.clone().unwrap_or_else(Caller::person);
        self.runtime
            .block_on(operation.call(Call::new(self.service.clone(), caller), arguments))
    }

    #[track_caller]
    fn call(&self, name: &str, arguments: Value) -> Value {
        self.try_call(name, arguments).unwrap()
    }
}

fn many_notes(count: usize) -> Sandbox {
    let vault = Sandbox::new(&[]);
    for number in 0..count {
        vault.write(
            &format!("Books/{number}.md"),
            format!("---\nrating: {number}\n---\n#book {number}\n"),
        );
    }
    vault
}

#[test]
fn tags_are_listed_and_merged_in_visible_notes_alone() {
    let secret = format!("{DENY}#recipes #zzyzx");
    let vault = Sandbox::new(&[
        ("a.md", "#recipe #Soup"),
        ("b.md", "---\ntags: [recipe, soup]\n---\n#soup"),
        (
            "c.md",
            "---\ntags: [recipes]\n---\n#recipes/old\n```dataview\nLIST FROM #recipes\n```",
        ),
        ("broken.md", "---\ntags: [recipes]\nx: [\n---\n#recipe"),
        ("secret.md", &secret),
    ]);
    let listed = vault.json(&["tags"]);
    assert_eq!(listed["tags"][0], json!({"tag": "recipe", "count": 3}));
    assert_eq!(listed["tags"].as_array().unwrap().len(), 4);
    assert_eq!(
        listed["alike"][0]["tag"],
        json!({"tag": "recipes", "count": 2})
    );

    let renamed = vault.run(&["tags", "rename", "recipes", "recipe"]);
    assert!(text(&vault, "c.md").starts_with("---\ntags: [recipe]\n---\n#recipe/old\n"));
    assert!(renamed.stderr.contains("broken.md") && renamed.stderr.contains("a query in `c.md`"));
    assert_eq!(text(&vault, "secret.md"), secret);
    assert!(
        vault
            .run(&["tags", "rename", "suop", "x"])
            .stderr
            .contains("the closest is `")
    );
    assert!(
        !vault
            .run(&["tags", "rename", "zzyzy", "x"])
            .stderr
            .contains("zzyzx")
    );
}

#[test]
fn tags_are_suggested_from_similar_notes() {
    let secret = format!("{DENY}leek soup with stock #zzyzx");
    let vault = Sandbox::new(&[
        ("Leek.md", "leek soup with stock and salt"),
        ("Onion.md", "onion soup with stock #recipe"),
        ("Kiln.md", "the kiln fires #pottery"),
        ("Glaze.md", "the glaze runs #pottery"),
        ("secret.md", &secret),
    ]);
    let suggested = vault.json(&["tags", "suggest", "Leek"]);
    assert_eq!(suggested["tags"][0]["tag"], "recipe");
    assert!(
        suggested["tags"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("most like it")
    );
    assert!(!suggested.to_string().contains("zzyzx"));
}

#[test]
fn a_tag_that_never_goes_with_one_of_the_notes_own_is_not_suggested() {
    let vault = Sandbox::new(&[("Mine.md", "A poem. #draft")]);
    for number in 0..24 {
        let state = ["draft", "done"][number % 2];
        vault.write(&format!("{number}.md"), format!("A poem. #verse #{state}"));
    }
    let suggested = vault.json(&["tags", "suggest", "Mine"])["tags"].take();
    assert_eq!(suggested.as_array().unwrap().len(), 1, "{suggested}");
    assert_eq!(suggested[0]["tag"], "verse");
}

#[test]
fn notes_are_chosen_by_name_or_by_condition() {
    let vault = many_notes(4);
    vault.write("Books/secret.md", "---\nai: deny\nrating: 9\n---\n");
    vault.write("Index.md", "[[Books/3]]");
    vault.json(&[
        "set",
        "0",
        "read=true",
        "isbn=007",
        "by=[[Ida]]",
        "--unset",
        "rating",
    ]);
    assert_eq!(
        text(&vault, "Books/0.md"),
        "---\nread: true\nisbn: \"007\"\nby: \"[[Ida]]\"\n---\n#book 0\n"
    );
    vault.json(&["move", "--where", "rating>=2", "Best"]);
    assert_eq!(text(&vault, "Index.md"), "[[Best/3]]");
    assert!(exists(&vault, "Best/2.md") && exists(&vault, "Books/secret.md"));
    vault.json(&["move", "2", "Two", "--rename"]);
    vault.json(&["move", "0", "1", "/"]);
    vault.json(&["delete", "--folder", "Best", "--where", "rating=3"]);
    assert!(
        exists(&vault, "Best/Two.md") && exists(&vault, "1.md") && !exists(&vault, "Best/3.md")
    );
    for nothing_chosen in [
        &["delete"][..],
        &["set", "a=1"],
        &["delete", "--where", "rating=9"],
    ] {
        assert_eq!(vault.run(nothing_chosen).code, 2);
    }
    assert!(
        vault
            .run(&["delete", "Index", "Twoo"])
            .stderr
            .contains("Best/Two.md")
    );
    assert!(exists(&vault, "Index.md"));
}

#[test]
fn a_script_has_to_say_yes_to_more_than_twenty_notes() {
    let vault = many_notes(21);
    let refused = vault.run(&["tags", "rename", "book", "read"]);
    assert!(
        refused.code == 2
            && refused.stdout.contains("+#read 20")
            && refused.stderr.contains("--yes")
    );
    assert!(text(&vault, "Books/0.md").contains("#book"));
    assert_eq!(
        vault.json(&["set", "a=1", "--where", "rating>0"])["status"],
        "applied"
    );
    assert_eq!(
        vault.json(&["tags", "rename", "book", "read", "--yes"])["status"],
        "applied"
    );
}

#[test]
fn a_confirmation_covers_only_what_was_shown() {
    let vault = many_notes(22);
    let person = Client::new(&vault, None);
    let delete =
        |confirm: &Value| person.call("delete_many", json!({"tag": "book", "confirm": confirm}));
    let shown = delete(&Value::Null);
    assert_eq!(shown["status"], "preview");
    vault.write("Books/new.md", "#book");
    person.service.engine.refresh_text().unwrap();
    let shown_again = delete(&shown["confirm"]);
    assert_eq!(shown_again["status"], "preview");
    assert_eq!(delete(&shown_again["confirm"])["status"], "applied");
}

#[test]
fn a_tool_cannot_say_yes_and_its_merges_count_as_deletions() {
    let vault = many_notes(21);
    let tool = Client::new(&vault, Some(Caller::tool(Access::Full)));
    let renamed = tool.call(
        "rename_tag",
        json!({"old": "book", "new": "read", "yes": true}),
    );
    assert_eq!(
        renamed["risks"],
        json!([{"kind": "many_notes", "files": 21}])
    );
    let statuses: Vec<_> = (1..=5)
        .map(|number| {
            tool.call("merge", json!({"from": number.to_string(), "into": "0"}))["status"].take()
        })
        .collect();
    assert_eq!(
        statuses,
        ["applied", "applied", "applied", "applied", "proposed"]
    );
    for unread in [
        ("delete_many", json!({"notes": ["9"]})),
        (
            "set_many",
            json!({"notes": ["9"], "properties": {"rating": 1}}),
        ),
    ] {
        assert_eq!(
            tool.try_call(unread.0, unread.1).unwrap_err().code,
            "not_read"
        );
    }
}

#[test]
fn a_daily_note_is_made_from_the_vaults_template_and_format() {
    let vault = Sandbox::new(&[
        (
            ".obsidian/daily-notes.json",
            r#"{"folder": "Log", "format": "YYYY/DD-MM-YYYY", "template": "meta/Day"}"#,
        ),
        (
            "meta/Day.md",
            "# {{date:dddd}}\n\n## Done\n- coffee\n\n## Later\n",
        ),
    ]);
    assert_eq!(vault.run(&["daily", "2031-04-02"]).code, 1);
    for item in ["- kiln", "- glaze"] {
        vault.json(&["daily", "02/04/2031", "--append", item, "--heading", "Done"]);
    }
    let expected = "# Wednesday\n\n## Done\n- coffee\n- kiln\n- glaze\n\n## Later\n";
    assert_eq!(text(&vault, "Log/2031/02-04-2031.md"), expected);
    assert_eq!(vault.run(&["daily", "2", "April", "2031"]).stdout, expected);
    assert!(
        vault
            .run(&["daily", "last week"])
            .stderr
            .contains("more than one day")
    );

    vault.write("meta/Day.md", format!("{DENY}zzyzx"));
    vault.json(&["daily", "2031-04-03", "--append", "New"]);
    assert_eq!(text(&vault, "Log/2031/03-04-2031.md"), "New\n");
    vault.write("Log/2031/03-04-2031.md", format!("{DENY}zzyzx"));
    assert_eq!(vault.run(&["daily", "2031-04-03"]).stdout, "");
    assert_eq!(
        vault.run(&["daily", "2031-04-03", "--append", "More"]).code,
        2
    );
}

#[test]
fn without_settings_a_daily_note_goes_where_the_last_one_is() {
    let recent = jiff::Zoned::now().date().yesterday().unwrap();
    let vault = Sandbox::new(&[(&format!("Diary/{recent}.md"), "")]);
    assert_eq!(
        vault.json(&["daily", "2031-04-02"])["path"],
        "Diary/2031-04-02.md"
    );
}

#[test]
fn a_mention_counts_only_where_it_means_the_note() {
    let vault = Sandbox::new(&[
        (
            "Time.md",
            "An essay on clocks, calendars and how the hours pass.",
        ),
        ("REST.md", "An interface."),
        (
            "a.md",
            "They win every time they play. Time flies. It runs in real-time, said Time Magazine. I rest.",
        ),
        (
            "b.md",
            "It is the first time.\nI wrote about it in Time, last year.",
        ),
        (
            "c.md",
            "What clocks and calendars measure is time, as the hours pass.",
        ),
    ]);
    vault.json(&["link", "Time", "--mentions"]);
    vault.json(&["link", "REST", "--mentions"]);
    assert!(!text(&vault, "a.md").contains("[["));
    assert_eq!(
        text(&vault, "b.md"),
        "It is the first time.\nI wrote about it in [[Time]], last year."
    );
    assert!(text(&vault, "c.md").contains("is [[Time|time]],"));
}

#[test]
fn the_missing_links_of_the_vault_are_listed_and_made() {
    let secret = format!("{DENY}The gas kiln.");
    let vault = Sandbox::new(&[
        ("Gas kiln.md", "Burns propane."),
        ("Log.md", "Lit the gas kiln, as in Diary.\n"),
        ("Linked.md", "The [[Gas kiln]] is a gas kiln."),
        ("Code.md", "`gas kiln`"),
        ("Diary.md", &secret),
    ]);
    let links = vault.json(&["link", "--all"])["links"].take();
    assert_eq!(links.as_array().unwrap().len(), 1, "{links}");
    assert_eq!(links[0]["reason"], "Lit the gas kiln, as in Diary.");
    vault.json(&["link", "--all", "--yes"]);
    assert_eq!(
        text(&vault, "Log.md"),
        "Lit the [[Gas kiln|gas kiln]], as in Diary.\n"
    );
}

#[test]
fn broken_links_are_grouped_and_mended() {
    let vault = Sandbox::new(&[
        ("Kiln.md", "---\naliases: [Oven]\n---\n## Cooling"),
        ("Week 1.md", ""),
        ("Diary.md", DENY),
        ("img/pot.png", ""),
        (
            "a.md",
            "[[Kilm]] [[Oven]] [[Week 2]] [[Diari]] ![[old/pot.png]] [[Kiln#Coling]]",
        ),
        ("b.md", "[[kilm|it]]"),
    ]);
    let expected = "Missing notes\nKilm  probably Kiln.md\n  a.md:1\n  b.md:1\nDiari\n  a.md:1\nOven  probably Kiln.md\n  a.md:1\n\
        Week 2\n  a.md:1\n\nMissing headings and blocks\nKiln.md#Coling  probably Kiln.md#Cooling\n  a.md:1\n\n\
        Missing attachments\nold/pot.png  probably img/pot.png\n  a.md:1\n";
    assert_eq!(vault.run(&["graph", "broken"]).stdout, expected);
    vault.run(&["graph", "broken", "--fix"]);
    assert_eq!(text(&vault, "b.md"), "[[kilm|it]]");
    vault.json(&["graph", "broken", "--fix", "Kilm", "Week 2=Week 1"]);
    assert_eq!(text(&vault, "b.md"), "[[Kiln|it]]");
    vault.json(&["graph", "broken", "--fix", "--yes"]);
    assert_eq!(
        text(&vault, "a.md"),
        "[[Kiln]] [[Kiln|Oven]] [[Week 1]] [[Diari]] ![[img/pot.png]] [[Kiln#Cooling]]"
    );
}

#[test]
fn the_review_fixes_what_it_finds_and_remembers_what_is_dismissed() {
    let soup = "Sweat the leeks in butter, add the stock and potatoes, and simmer for twenty minutes. [[Kiln]]";
    let secret = format!("{DENY}{soup} [[zzyzx]] #pot");
    let vault = Sandbox::new(&[
        ("Soup.md", soup),
        ("Soup 2.md", &format!("{soup} Serve hot.")),
        ("Kiln.md", "#pots [[Glase]]"),
        ("Glaze.md", "#pots #pot Fired in the Kiln log. [[Soup]]"),
        ("Kiln log.md", "Dates. [[Soup]]"),
        ("Alone.md", "Nothing else."),
        ("2031-04-02.md", "A day."),
        ("Templates/Day.md", "A template."),
        (".obsidian/templates.json", r#"{"folder": "Templates"}"#),
        ("secret.md", &secret),
    ]);
    let person = || Client::new(&vault, None);
    let items = || {
        person().call("review", json!({}))["items"]
            .as_array()
            .unwrap()
            .clone()
    };
    let found = items();
    let kinds: Vec<_> = found
        .iter()
        .map(|item| item["kind"].as_str().unwrap())
        .collect();
    assert_eq!(
        kinds,
        [
            "duplicate",
            "broken_link",
            "alike_tags",
            "missing_link",
            "orphan"
        ]
    );
    assert!(!json!(found).to_string().contains("secret"));

    for item in &found[..4] {
        assert_eq!(
            person().call("accept", json!({"fix": item["fix"]}))["status"],
            "applied"
        );
    }
    person().call("dismiss", json!({"ids": [found[4]["id"]]}));
    person().call("move", json!({"from": "Alone", "to": "Old/"}));
    assert_eq!(json!(items()), json!([]));
    assert!(text(&vault, "Soup.md").contains("Serve hot.") && !exists(&vault, "Soup 2.md"));
    person().call("dismiss", json!({"restore": true}));
    assert_eq!(items().len(), 1);
}
