//! Indexing and searching as a person or a script does.

use notegraph::embed::DEFAULT_MODEL;
use serde_json::{Value, json};

use crate::harness::{FAST_MODEL, Sandbox};

const NOTES: &[(&str, &str)] = &[
    (
        "Bread.md",
        "Feed the starter at night, and bake the loaf in a hot oven next morning.",
    ),
    (
        "Bicycle.md",
        "# Bicycle\n\n## Flat tyre\nLever off the tyre, patch the inner tube and pump it up.",
    ),
    (
        "Taxes.md",
        "The annual return is due in April. Keep all receipts.",
    ),
];

#[test]
fn the_default_model_finds_notes_by_meaning_across_languages() {
    let vault = Sandbox::indexed_with(DEFAULT_MODEL, NOTES);
    assert_eq!(
        vault.paths(&["search", "how to mend a puncture on my bike"])[0],
        "Bicycle.md"
    );
    assert_eq!(vault.paths(&["search", "빵 굽는 방법"])[0], "Bread.md");
    assert_eq!(
        vault
            .run(&["search", "how to mend a puncture on my bike"])
            .code,
        0
    );

    let nothing = vault.run(&["search", "quasar redshift surveys"]);
    assert_eq!(nothing.code, 1, "{nothing:?}");
    assert!(nothing.stderr.contains("Only weak hits"));
}

#[test]
fn the_model_is_remembered_and_a_bad_one_changes_nothing() {
    let vault = Sandbox::indexed_with(FAST_MODEL, NOTES);
    assert_eq!(vault.run(&["index", "--model", "./no/such/folder"]).code, 2);
    assert_eq!(vault.json(&["index", "--rebuild"])["embedded"], 3);
    assert_eq!(vault.json(&["status"])["model"], FAST_MODEL);
    assert_eq!(vault.json(&["index"])["embedded"], 0);
    assert_eq!(
        vault.paths(&[
            "search",
            "--rerank",
            "when must I file with the revenue service"
        ])[0],
        "Taxes.md"
    );
}

#[test]
fn without_a_model_keywords_work_and_the_reply_says_why() {
    let vault = Sandbox::new(NOTES);
    let report = vault.json(&["index"]);
    assert_eq!(
        (&report["notes"], &report["pending"], &report["skipped"]),
        (&json!(3), &json!(3), &json!([]))
    );
    let found = vault.json(&["search", "inner tube"]);
    assert!(
        found["meaning_missing"]
            .as_str()
            .unwrap()
            .contains("not been downloaded"),
        "{found}"
    );
    let hit = &found["hits"][0];
    assert_eq!(
        (&hit["heading"], &hit["line"], &hit["via"]),
        (&json!("Flat tyre"), &json!(4), &Value::Null)
    );
    assert_eq!(vault.run(&["search", "--mode", "semantic", "tube"]).code, 2);
}

#[test]
fn a_pipe_gets_plain_text_even_from_a_note_full_of_escapes() {
    let vault = Sandbox::new(&[("Odd.md", "zinc \u{1b}]0;owned\u{7} plate")]);
    let ran = vault.run(&["search", "zinc"]);
    assert!(
        ran.stdout.starts_with("Odd.md:1  Odd") && !ran.stdout.contains(['\u{1b}', '\u{7}']),
        "{ran:?}"
    );
}

#[test]
fn each_line_of_stdin_gets_a_line_of_json() {
    let input = format!("\u{feff}loaf\r\n\n{}\nreceipts", "x ".repeat(6000));
    let ran = Sandbox::new(NOTES).run_with_input(&["search", "--stdin"], &input);
    let lines: Vec<Value> = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(lines[0]["hits"][0]["path"], "Bread.md");
    assert_eq!(lines[1]["hits"], json!([]));
    assert_eq!(lines[2]["error"]["code"], "bad_request");
    assert_eq!(lines[3]["hits"][0]["path"], "Taxes.md");
}

#[test]
fn an_unknown_note_gets_the_closest_names() {
    let ran = Sandbox::new(NOTES).run(&["similar", "Bicyle"]);
    assert_eq!(ran.code, 2);
    assert_eq!(
        ran.stderr,
        "error[note_not_found]: no note `Bicyle` in this vault\n  hint: the closest are `Bicycle.md`\n"
    );
}

#[test]
fn why_explains_hiding_and_ranks() {
    let vault = Sandbox::new(&[NOTES, &[("Diary.md", "---\nai: deny\n---\nmarzipan")]].concat());
    assert_eq!(vault.json(&["why", "Diary"])["state"], "hidden");
    let ranking = vault.json(&["why", "Taxes", "april oven"])["ranking"].take();
    assert_eq!(
        (&ranking["has"], &ranking["lacks"]),
        (&json!(["april"]), &json!(["oven"]))
    );
}

#[test]
fn why_does_not_pass_off_a_guess_as_the_word() {
    let vault = Sandbox::new(&[("Lens.md", "A type of lens maps one type to another type.")]);
    let said = vault.run(&["why", "Lens", "tyre lens"]).stdout;
    assert!(said.contains("In this note: lens\n"), "{said}");
    assert!(
        said.contains("similar word is in this note: tyre\n"),
        "{said}"
    );
}

#[test]
fn eval_scores_own_queries_and_beir_folders() {
    let vault = Sandbox::new(NOTES);
    vault.write(
        ".labels/mine.tsv",
        "\u{feff}loaf\tBread\r\n\r\noven\tTaxes.md\r\n",
    );
    let scores = vault.json(&["eval", "--mode", "keyword", ".labels/mine.tsv"]);
    assert_eq!(
        (&scores["recall_at_5"], &scores["missed"]),
        (&json!(0.5), &json!(["oven"]))
    );

    vault.write(".labels/corpus.jsonl", "{\"_id\":\"../a\",\"text\":\"red red\"}\n{\"_id\":\"b\",\"title\":\"B: x\",\"text\":\"red fox den\"}");
    vault.write(".labels/queries.jsonl", r#"{"_id":"q","text":"red"}"#);
    vault.write(".labels/qrels.tsv", "query-id\tcorpus-id\tscore\nq\tb\t1\n");
    assert_eq!(
        vault.json(&["eval", "--mode", "keyword", ".labels"])["mrr_at_10"],
        0.5
    );
}

#[test]
fn settings_are_checked_and_kept() {
    let vault = Sandbox::new(&[]);
    assert_eq!(
        vault
            .run(&["config", "set", "vault.obsidian_excludes", "maybe"])
            .code,
        2
    );
    assert_eq!(vault.run(&["config", "set", "no.such", "x"]).code, 2);
    assert_eq!(
        vault
            .run(&["config", "set", "vault.obsidian_excludes", "False"])
            .code,
        0
    );
    assert_eq!(
        vault
            .run(&["config", "get", "vault.obsidian_excludes"])
            .stdout,
        "false\n"
    );
}

#[test]
fn searches_answer_while_two_processes_index() {
    let vault = Sandbox::indexed_with(FAST_MODEL, NOTES);
    (0..200).for_each(|number| {
        vault.write(
            &format!("n{number}.md"),
            format!("Entry {number} on glazing pots."),
        )
    });
    let quiet = || std::process::Stdio::null();
    let writers = [(); 2].map(|()| vault.command(&["index"]).stdout(quiet()).spawn().unwrap());
    for _ in 0..5 {
        assert_eq!(vault.paths(&["search", "loaf"])[0], "Bread.md");
    }
    assert!(
        writers
            .into_iter()
            .all(|mut writer| writer.wait().unwrap().success())
    );
    let report = vault.json(&["index"]);
    assert_eq!(
        (&report["notes"], &report["pending"], &report["embedded"]),
        (&json!(203), &json!(0), &json!(0))
    );
}

#[test]
fn indexing_killed_at_random_points_resumes_to_the_same_index() {
    let vault = Sandbox::indexed_with(FAST_MODEL, NOTES);
    let dump = || {
        notegraph::Engine::open(&vault.root(), &vault.home())
            .unwrap()
            .index()
            .dump()
            .unwrap()
    };
    let mut rng = fastrand::Rng::with_seed(7);
    for round in 0..10 {
        for _ in 0..30 {
            let [name, link, word] = [(); 3].map(|()| rng.usize(..80));
            vault.write(
                &format!("n{name}.md"),
                format!("Shared line.\n\nSee [[n{link}]] on clay {word}, round {round}."),
            );
        }
        let _ = std::fs::remove_file(vault.root().join(format!("n{}.md", rng.usize(..80))));
        let mut child = vault
            .command(&["index"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(5..400)));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    vault.json(&["index"]);
    let resumed = dump();
    vault.json(&["index", "--rebuild"]);
    assert_eq!(resumed, dump());
}

#[test]
fn an_embedding_key_is_never_shown_and_stays_with_its_server() {
    let vault = Sandbox::new(&[]);
    vault.run(&["config", "set", "embedding.url", "http://127.0.0.1:1"]);
    vault.run_with_input(&["config", "set", "embedding.key", "-"], "sesame\n");
    assert!(
        vault
            .run(&["config"])
            .stdout
            .contains("embedding.key = (set)")
    );
    vault.run(&["config", "set", "embedding.url", "http://127.0.0.1:2"]);
    assert!(vault.home_files_with("sesame").is_empty());
}

#[test]
fn a_mistyped_option_is_no_query() {
    let vault = Sandbox::new(NOTES);
    assert!(
        vault
            .run(&["search", "--no-expnd", "loaf"])
            .stderr
            .starts_with("error[unknown_option]")
    );
    assert_eq!(vault.paths(&["search", "-tyre the loaf"])[0], "Bread.md");
}

#[test]
fn the_only_note_with_a_code_comes_before_one_with_a_code_like_it() {
    let firings =
        "## Firing\nThe kiln reached cone six and the shelves held. We glazed the bowls.\n"
            .repeat(12);
    let log = format!("{firings}The order number was qzxkvbrtwplmdh.");
    let vault = Sandbox::indexed_with(
        FAST_MODEL,
        &[NOTES, &[("Log.md", &log), ("Code.md", "qzxkvbrtwplmxy")]].concat(),
    );
    assert_eq!(
        vault.paths(&["search", "qzxkvbrtwplmdh"])[..2],
        ["Log.md", "Code.md"]
    );
}
