//! Files that are read without a child process, and what a program gets that cannot start one.

use notegraph_indexer::testing::Scratch;
use notegraph_query::ReadRequest;
use serde_json::json;

use crate::{built, by_keyword, indexed, paths, search};

fn canvas() -> String {
    let card = |id: &str, kind: &str, content: &str, x: i32| json!({"id": id, "type": kind, kind: content, "x": x, "y": 0, "width": 50, "height": 50});
    let group = json!({"id": "g", "type": "group", "label": "Ideas", "x": 190, "y": -9, "width": 99, "height": 99});
    let cards = [
        card("a", "file", "Clay.md", 0),
        card("b", "file", "Kiln.md", 99),
        card("c", "text", "Try soda firing", 200),
    ];
    let nodes = [&cards[..], &[group]].concat();
    json!({"nodes": nodes, "edges": [{"id": "e", "fromNode": "a", "toNode": "b", "label": "Goes into"}]})
        .to_string()
}

#[test]
fn a_canvas_has_searchable_cards_and_its_arrows_are_typed_links_while_it_is_visible() {
    let (vault, engine) = indexed(&[
        ("Clay.md", "Mud."),
        ("Kiln.md", "Hot."),
        ("Plan.canvas", &canvas()),
    ]);
    let hits = by_keyword(&engine, "soda");
    assert_eq!(
        (hits[0].path.as_str(), hits[0].heading.as_deref()),
        ("Plan.canvas", Some("Ideas"))
    );
    let arrows = || {
        let searcher = engine.index().searcher().unwrap();
        let links = searcher
            .links_from(searcher.visible_at("Clay.md").unwrap())
            .unwrap();
        json!(
            links
                .iter()
                .map(|link| [&link.relation, &link.dest])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(arrows(), json!([["goes into", "Kiln.md"]]));
    vault.write(".notegraphignore", "*.canvas");
    assert_eq!(arrows(), json!([]));
    engine.refresh_text().unwrap();
    assert!(
        ["soda", "goes into"]
            .iter()
            .all(|words| vault.home_files_with(words).is_empty())
    );
}

#[test]
fn a_file_that_only_a_hidden_note_links_to_leaves_the_index() {
    let (vault, engine) = indexed(&[
        ("Pay.md", "See [[pay.csv]]."),
        ("pay.csv", "who,what\nme,marzipan\n"),
    ]);
    assert!(
        engine
            .read(&ReadRequest::new("pay.csv"))
            .unwrap()
            .text
            .contains("| me | marzipan |")
    );
    vault.write("Pay.md", "---\nai: deny\n---\nSee [[pay.csv]].");
    assert!(
        by_keyword(&engine, "marzipan").is_empty()
            && engine.read(&ReadRequest::new("pay.csv")).is_err()
    );
    assert!(engine.import_file("pay.csv", None).is_err());
    engine.refresh_text().unwrap();
    assert_eq!(
        vault.home_files_with("marzipan"),
        Vec::<std::path::PathBuf>::new()
    );
}

#[test]
fn a_large_table_gets_few_vectors_and_ranks_under_a_note() {
    let rows: String = (0..3000)
        .map(|row| format!("{row},kiln firing log entry w{row}x\n"))
        .collect();
    let (vault, engine) = indexed(&[
        ("Kiln.md", "How a firing goes."),
        ("log.csv", &format!("n,what\n{rows}")),
    ]);
    assert!(vault.embedder.take_seen().len() <= 9);
    assert_eq!(paths(&search(&engine, "firing"))[0], "Kiln.md");
    assert_eq!(paths(&by_keyword(&engine, "w2999x")), ["log.csv"]);
}

#[test]
fn any_history_of_documents_equals_a_fresh_build_and_a_move_embeds_nothing() {
    let (vault, engine) = indexed(&[
        ("Clay.md", "Mud."),
        ("Kiln.md", "Hot."),
        ("a/tips.txt", "Dry slowly."),
    ]);
    vault.embedder.take_seen();
    vault.rename("a/tips.txt", "b/tips.txt");
    engine.build(|_| {}).unwrap();
    assert!(vault.embedder.take_seen().is_empty());
    let (mut rng, drawn) = (fastrand::Rng::with_seed(9), canvas());
    let names = [
        "one.json",
        "two.json",
        "one.canvas",
        "two.canvas",
        "one.txt",
    ];
    for step in 0..24 {
        let (name, other) = (names[rng.usize(..5)], names[rng.usize(..5)]);
        match (vault.root().join(name).exists(), rng.u8(..4)) {
            (true, 0) => vault.remove(name),
            (true, 1) => vault.rename(name, other),
            _ => vault.write(
                name,
                [&drawn, "{\"glaze\": \"ash\"}", "{\"cut"][rng.usize(..3)],
            ),
        }
        engine.build(|_| {}).unwrap();
        if step % 4 == 3 {
            assert_eq!(
                engine.index().dump().unwrap(),
                vault.fresh_dump(),
                "step {step}"
            );
        }
    }
}

#[test]
fn a_program_that_cannot_start_a_reader_skips_the_file_and_says_why() {
    let vault = Scratch::new(&[("Kiln.md", "Hot."), ("page.html", "<p>Hot.</p>")]);
    let report = built(&vault).build(|_| {}).unwrap();
    assert_eq!(
        (report.notes, report.documents, report.skipped.len()),
        (1, 0, 1)
    );
    assert!(
        report.skipped[0].reason.contains("serve_if_asked"),
        "{report:?}"
    );
}
