//! Topics, as a person or a script sees them.

use serde_json::Value;

use crate::harness::{FAST_MODEL, Sandbox};

const NOTES: &[(&str, &str)] = &[
    (
        "Sourdough.md",
        "Sourdough is bread raised by a starter of flour and water.",
    ),
    (
        "Starter.md",
        "Feed the sourdough starter with flour every night before baking.",
    ),
    (
        "Crust.md",
        "Steam in the oven gives sourdough bread a better crust.",
    ),
    (
        "Rye.md",
        "Rye flour makes a dense sourdough bread that keeps for weeks.",
    ),
    (
        "Sailing.md",
        "Sailing upwind means tacking, with the boat close to the wind.",
    ),
    (
        "Reefing.md",
        "Reef the sail before the wind rises, and keep sailing in comfort.",
    ),
    (
        "Anchors.md",
        "After a day of sailing, anchor the boat out of the wind.",
    ),
    (
        "Tides.md",
        "Plan sailing around the tide, so that the boat is carried along.",
    ),
];

fn topic_of(vault: &Sandbox, path: &str) -> Value {
    let topics = vault.json(&["topics"])["topics"].take();
    let holds = |topic: &&Value| topic["notes"].as_array().unwrap().contains(&path.into());
    topics
        .as_array()
        .unwrap()
        .iter()
        .find(holds)
        .unwrap_or_else(|| panic!("{path} in none of {topics:#}"))
        .clone()
}

fn check_subjects(vault: &Sandbox) {
    let (bread, boats) = (topic_of(vault, "Rye.md"), topic_of(vault, "Tides.md"));
    for (topic, label) in [(&bread, "Sourdough"), (&boats, "Sailing")] {
        assert!(
            topic["label"].as_str().unwrap().starts_with(label) && topic["size"] == 4,
            "{topic:#}"
        );
        let quote = &topic["overview"][0];
        assert!(
            NOTES.contains(&(
                quote["path"].as_str().unwrap(),
                quote["text"].as_str().unwrap()
            )),
            "{quote}"
        );
    }
}

#[test]
fn a_vault_without_links_has_topics_with_a_model_and_without() {
    check_subjects(&Sandbox::new(NOTES));
    check_subjects(&Sandbox::indexed_with(FAST_MODEL, NOTES));
}

#[test]
fn search_filters_by_a_topics_id_or_label() {
    let vault = Sandbox::new(NOTES);
    let id = topic_of(&vault, "Tides.md")["id"].take();
    for topic in [id.as_str().unwrap(), "sailing"] {
        assert_eq!(
            vault.paths(&["search", "oven tide", "--no-expand", "--topic", topic]),
            ["Tides.md"]
        );
    }
    let ran = vault.run(&["search", "tide", "--topic", "sialing"]);
    assert!(ran.code == 2 && ran.stderr.contains("(Sailing"), "{ran:?}");
}

#[test]
fn hiding_a_note_keeps_the_ids_and_leaves_none_of_its_words() {
    let vault = Sandbox::new(NOTES);
    let secret = "Marzipan sourdough bread takes flour, a starter and marzipan.";
    vault.write("Marzipan.md", secret);
    let before = topic_of(&vault, "Marzipan.md");
    vault.write("Marzipan.md", format!("---\nai: deny\n---\n{secret}"));
    vault.write("Aft.md", "Sailing with the wind aft rolls the boat.");
    vault.json(&["index"]);
    assert_eq!(topic_of(&vault, "Rye.md")["id"], before["id"]);
    assert_eq!(topic_of(&vault, "Aft.md")["size"], 5);
    assert!(!vault.json(&["topics"]).to_string().contains("arzipan"));
    assert_eq!(
        vault.home_files_with("arzipan sourdough"),
        [] as [std::path::PathBuf; 0]
    );
}

#[test]
fn too_few_notes_are_no_error() {
    let ran = Sandbox::new(&NOTES[..1]).run(&["topics"]);
    assert!(ran.code == 1 && ran.stderr.contains("No topics"), "{ran:?}");
}
