//! What is left out past a limit on size or count.

use notegraph_indexer::testing::Scratch;
use notegraph_query::ListRequest;
use notegraph_query::evidence::EvidenceRequest;
use serde_json::json;

use crate::{built, by_keyword, indexed, paths};

#[test]
fn a_passage_past_the_limit_gets_no_vector_and_is_found_by_keyword() {
    let sections =
        |count| String::from_iter((1..=count).map(|at| format!("# Part {at}\nPot w{at}x.\n\n")));
    let canvas = json!({"nodes": [{"id": "a", "type": "text", "text": sections(2001)}]});
    let rows = String::from_iter((1..=400).map(|at| format!("{at},a pot from the kiln w{at}x\n")));
    for (path, text, most, last) in [
        ("a.canvas", canvas.to_string(), 2000, "w2001x"),
        ("a.txt", sections(201), 200, "w201x"),
        ("a.csv", rows, 8, "w400x"),
    ] {
        let (vault, engine) = indexed(&[(path, &text)]);
        let seen = vault.embedder.take_seen();
        assert_eq!(
            (seen.len(), seen.concat().contains(last)),
            (most, false),
            "{path}"
        );
        assert_eq!(paths(&by_keyword(&engine, last)), [path]);
    }
}

#[test]
fn a_name_past_the_limit_makes_no_edge() {
    let ending_at = |bytes| format!("{:>bytes$}", "Orla Venn");
    let (within, past) = (ending_at(32 << 10), ending_at((32 << 10) + 1));
    let (_vault, engine) = indexed(&[
        ("Orla Venn.md", "A smith."),
        ("Within.md", &within),
        ("Past.md", &past),
    ]);
    let searcher = engine.index().searcher().unwrap();
    let orla = searcher.catalog().id_at("Orla Venn.md").unwrap();
    let names_her = |path| {
        let edges = searcher.neighbours(searcher.visible_at(path).unwrap());
        edges.unwrap().iter().any(|edge| edge.note == orla)
    };
    assert!(names_her("Within.md") && !names_her("Past.md"));
}

#[test]
fn a_link_past_the_limit_makes_no_edge() {
    let hub = "[[Near]]\n".repeat(200) + "[[Far]]";
    let (_vault, engine) = indexed(&[("Near.md", "Mud."), ("Far.md", "Ash."), ("Hub.md", &hub)]);
    let searcher = engine.index().searcher().unwrap();
    let edges = searcher.link_neighbours(searcher.visible_at("Hub.md").unwrap());
    let others: Vec<_> = edges.unwrap().iter().map(|edge| edge.note).collect();
    assert_eq!(others, [searcher.catalog().id_at("Near.md").unwrap(); 200]);
}

#[test]
fn unlinked_mentions_past_the_limits_are_not_listed() {
    let vault = Scratch::new(&[(
        "Kiln.md",
        &String::from_iter((0..201).map(|at| format!("Pot{at}\n"))),
    )]);
    (0..201).for_each(|at| vault.write(&format!("Pot{at}.md"), "From the Kiln."));
    (0..201).for_each(|at| vault.write(&format!("Linked{at}.md"), "From the [[Kiln]]."));
    let mentions = built(&vault).unlinked_mentions("Kiln").unwrap();
    let outward = mentions
        .iter()
        .filter(|mention| mention.from == "Kiln.md")
        .count();
    assert_eq!((outward, mentions.len() - outward), (200, 200));
}

#[test]
fn a_reference_past_the_limits_of_a_question_is_not_followed() {
    let (_vault, engine) = indexed(&[("Kiln.md", "Hot.")]);
    let looked_up = |question: String| {
        engine
            .evidence(&EvidenceRequest::new(&question))
            .unwrap()
            .unresolved
            .len()
    };
    assert_eq!(
        looked_up((0..33).map(|at| format!("[[Pot{at}]] ")).collect()),
        32
    );
    let ending_at = |chars| format!("{:.>chars$}", " [[Pot]]");
    assert_eq!([2000, 2001].map(ending_at).map(looked_up), [1, 0]);
}

#[test]
fn a_list_past_the_limit_is_refused() {
    let (_vault, engine) = indexed(&[("Kiln.md", "Hot.")]);
    let list = |limit| {
        engine.list(&ListRequest {
            limit,
            ..ListRequest::default()
        })
    };
    assert_eq!(
        (
            list(10_000).unwrap().total,
            list(10_001).unwrap_err().code()
        ),
        (1, "bad_request")
    );
}
