//! Similar notes, missing links and near copies.

use notegraph_query::{DuplicatesRequest, Engine, Hit, SimilarRequest};

use crate::{built, indexed, paths};

fn similar(engine: &Engine, note: &str, unlinked: bool) -> Vec<Hit> {
    engine
        .similar(&SimilarRequest {
            note: note.into(),
            limit: 10,
            unlinked,
        })
        .unwrap()
        .hits
}

#[test]
fn a_template_does_not_make_daily_notes_alike() {
    let (vault, _) = indexed(&[(
        "Beekeeping.md",
        "A bee swarm leaves the hive in spring. Catch the swarm in a box.",
    )]);
    let template: String = ["Mood", "Food", "Work", "Sleep", "Thanks", "Plans"]
        .map(|part| format!("## {part}\nWhat about {part} today?\n"))
        .concat();
    for day in 1..=30 {
        let own = if day == 9 {
            "Saw a bee swarm by the hive.".to_owned()
        } else {
            format!("Errand{day} done{day}.")
        };
        vault.write(&format!("2031-03-{day:02}.md"), format!("{template}{own}"));
    }
    let engine = built(&vault);
    assert_eq!(
        similar(&engine, "2031-03-09", false)[0].path,
        "Beekeeping.md"
    );
    assert!(
        engine
            .duplicates(&DuplicatesRequest { limit: 10 })
            .unwrap()
            .pairs
            .is_empty()
    );
}

#[test]
fn a_note_is_not_similar_to_itself() {
    let tides: String = (1..=8)
        .map(|n| format!("## Part {n}\nTides rise and fall, case {n}.\n"))
        .collect();
    let (_vault, engine) = indexed(&[
        ("Tides.md", &tides),
        (
            "Moon.md",
            "## Craters\nOld rock.\n## Pull\nTides rise with it.",
        ),
        ("Jam.md", "Boil plums."),
    ]);
    let hits = similar(&engine, "Tides.md", false);
    assert_eq!(
        (hits[0].path.as_str(), hits[0].heading.as_deref()),
        ("Moon.md", Some("Pull"))
    );
    assert!(
        hits[0].reason.as_ref().unwrap().contains("tides") && !paths(&hits).contains(&"Tides.md")
    );
}

#[test]
fn unlinked_leaves_out_links_both_ways_and_offers_mentions() {
    let (_vault, engine) = indexed(&[
        (
            "Kiln.md",
            "Fires a [[Glaze]]. Stack it on a Cordierite shelf.",
        ),
        ("Glaze.md", "Melts in the kiln."),
        ("Log.md", "Lit the [[Kiln]]."),
        ("Cordierite.md", "A mineral."),
        ("Jam.md", "Boil plums."),
    ]);
    assert_eq!(
        paths(&similar(&engine, "Kiln", true)),
        ["Cordierite.md", "Jam.md"]
    );
}

#[test]
fn near_copies_are_paired() {
    let text = "Wedge the clay until no air is left, centre it on the wheel, open it with both thumbs and pull the wall up slowly";
    let (_vault, engine) = indexed(&[
        ("Throwing.md", text),
        ("Throwing 2.md", &format!("{text} three times")),
        ("Jam.md", "Boil the plums."),
    ]);
    let pairs = engine
        .duplicates(&DuplicatesRequest { limit: 10 })
        .unwrap()
        .pairs;
    assert_eq!(
        pairs.iter().map(|pair| &pair.paths).collect::<Vec<_>>(),
        [&["Throwing 2.md", "Throwing.md"]]
    );
}

#[test]
fn notes_that_fill_in_one_template_are_no_copies() {
    let vault = notegraph_indexer::testing::Scratch::new(&[]);
    let template = "Write down here what the glaze is made of, how it was mixed and sieved, how thickly it was put on, \
        in which kiln it was fired, how long that took to cool, and what you would do differently the next time.\n\n";
    for number in 0..10 {
        let own = if number < 2 {
            "Came out glossy and a little runny today".to_owned()
        } else {
            number.to_string()
        };
        vault.write(
            &format!("Test {number}.md"),
            format!("---\nbatch: {number}\n---\n{template}{own}"),
        );
    }
    let found = crate::built(&vault).duplicates(&DuplicatesRequest { limit: 10 });
    assert!(found.unwrap().pairs.is_empty());
}

#[test]
fn a_reason_names_no_word_that_many_notes_have() {
    let vault = notegraph_indexer::testing::Scratch::new(&[]);
    (0..10).for_each(|n| {
        vault.write(
            &format!("{n}.md"),
            format!("---\nstatus: {n}\n---\nNote that pot{n} cracked."),
        )
    });
    for name in ["a.md", "b.md"] {
        vault.write(name, "---\nstatus: new\n---\nNote that celadon cracked.");
    }
    let engine = crate::built(&vault);
    let hits = engine
        .similar(&SimilarRequest {
            note: "a".into(),
            limit: 1,
            unlinked: false,
        })
        .unwrap()
        .hits;
    assert!(
        hits[0]
            .reason
            .as_ref()
            .unwrap()
            .ends_with("both say celadon"),
        "{hits:?}"
    );
}
