//! Hits that the graph leads to.

use notegraph_indexer::testing::Scratch;
use notegraph_query::{EdgeKind, Hit, SearchRequest};

use crate::{built, paths, search};

const QUESTION: &str = "in which town was the maker of the copper teapot born";

/// The teapot's note says who made it in the words `made`, and many notes are about towns and teapots.
fn vault(made: &str) -> Scratch {
    let vault = Scratch::new(&[
        (
            "Copper teapot.md",
            &format!("The copper teapot has one maker. {made}"),
        ),
        (
            "Orla Venn.md",
            "A smith from the town of Skerry. She joined the Harbour Guild.",
        ),
    ]);
    let fillers = [
        "The town has a market.",
        "A teapot stood on the shelf.",
        "The copper roof of the hall.",
    ];
    (0..45).for_each(|n| vault.write(&format!("f{n}.md"), format!("{} Item{n}.", fillers[n % 3])));
    vault
}

fn smith(hits: &[Hit]) -> Option<&Hit> {
    hits.iter().take(3).find(|hit| hit.path == "Orla Venn.md")
}

#[test]
fn each_kind_of_edge_leads_on_and_says_how() {
    let kinds = [
        ("It came from [[Orla Venn|her]].", EdgeKind::Link),
        ("\nby:: [[Orla Venn]]", EdgeKind::Relation),
        ("It came from Orla Venn.", EdgeKind::Mention),
        ("It came from the Harbour Guild.", EdgeKind::Phrase),
    ];
    for (made, kind) in kinds {
        let vault = vault(made);
        let hits = search(&built(&vault), QUESTION);
        let via = smith(&hits)
            .and_then(|hit| hit.via.as_ref())
            .unwrap_or_else(|| panic!("{kind:?}: {:?}", paths(&hits)));
        assert_eq!(
            (hits[0].path.as_str(), via.seed.as_str(), via.edge),
            ("Copper teapot.md", "Copper teapot.md", kind)
        );
        assert_eq!(via.sentence, notegraph_text::prose(made));
    }
}

#[test]
fn no_expand_adds_nothing() {
    let vault = vault("It came from [[Orla Venn]].");
    let hits = built(&vault)
        .search(&SearchRequest {
            expand: false,
            ..SearchRequest::new(QUESTION)
        })
        .unwrap()
        .hits;
    assert!(hits.iter().all(|hit| hit.via.is_none()));
}

#[test]
fn a_note_hidden_since_indexing_is_no_seed() {
    let vault = vault("It came from [[Orla Venn]].");
    let engine = built(&vault);
    vault.write(".notegraphignore", "Copper teapot.md");
    assert!(
        !serde_json::to_string(&search(&engine, QUESTION))
            .unwrap()
            .contains("Copper teapot.md")
    );
}

#[test]
fn a_hub_does_not_flood_the_hits() {
    let vault = vault("");
    (0..80).for_each(|n| vault.write(&format!("x{n}.md"), format!("Nothing{n}.")));
    vault.write(
        "Copper teapot.md",
        format!(
            "The copper teapot has one maker.\n{}",
            (0..80).map(|n| format!("- [[x{n}]]\n")).collect::<String>()
        ),
    );
    let hits = search(&built(&vault), QUESTION);
    assert!(
        hits.iter().filter(|hit| hit.path.starts_with('x')).count() <= 1,
        "{:?}",
        paths(&hits)
    );
}

#[test]
fn the_sentence_of_a_link_decides_which_notes_a_question_leads_to() {
    let vault = vault("");
    vault.write("Acme.md", "Acme makes anvils.");
    for name in ["Bo", "Cy", "Di", "Ed"] {
        vault.write(
            &format!("{name}.md"),
            "Once bought a rocket from [[Acme]]. Works from home.",
        );
    }
    vault.write(
        "Zoe.md",
        "Has worked at [[Acme]] since spring. Plays the oboe, keeps hens.",
    );
    let hits = search(&built(&vault), "Who works at Acme?");
    let mut best = paths(&hits)[..2].to_vec();
    best.sort_unstable();
    assert_eq!(best, ["Acme.md", "Zoe.md"]);
}
