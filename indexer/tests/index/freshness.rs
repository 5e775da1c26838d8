//! What is embedded, and when.

use std::sync::atomic::Ordering;

use notegraph_indexer::EmbedOptions;
use notegraph_indexer::testing::{Scratch, WordEmbedder};
use notegraph_vault::Scope;

const NOTES: &[(&str, &str)] = &[
    ("kiln.md", "Fire it slowly."),
    ("glaze.md", "Dip it twice."),
    ("clay.md", "Wedge it well."),
];

fn embedded_by_next_run(vault: &Scratch) -> Vec<String> {
    vault.embedder.take_seen();
    vault.index();
    vault.embedder.take_seen()
}

#[test]
fn a_restart_a_touch_or_a_move_embeds_nothing() {
    let vault = Scratch::new(NOTES);
    assert_eq!(embedded_by_next_run(&vault).len(), 3);
    vault.write("kiln.md", "Fire it slowly.");
    vault.rename("clay.md", "materials/clay.md");
    assert_eq!(embedded_by_next_run(&vault), [""; 0]);
    vault.write("glaze.md", "Dip it once.");
    assert_eq!(embedded_by_next_run(&vault), ["glaze\nDip it once."]);
}

#[test]
fn an_edit_embeds_its_own_section_alone() {
    let vault = Scratch::new(&[("pot.md", "# Pot\nRound.\n## Foot\nTrimmed.\n## Rim\nThin.")]);
    vault.index();
    vault.write(
        "pot.md",
        "# Pot\nRound.\n## Foot\nTrimmed. Then waxed.\n## Rim\nThin.",
    );
    assert_eq!(
        embedded_by_next_run(&vault),
        ["pot > Foot\nTrimmed. Then waxed."]
    );
}

#[test]
fn a_half_embedded_note_stays_pending_and_is_finished_later() {
    let vault = Scratch::new(NOTES);
    let index = vault.index();
    vault.write(
        "long.md",
        (1..=40)
            .map(|n| format!("## Part {n}\nText {n}.\n"))
            .collect::<String>(),
    );
    index.writer().update(Scope::All).unwrap();
    vault
        .embedder
        .fail_after
        .store(NOTES.len() + 5, Ordering::Relaxed);
    assert!(
        index
            .writer()
            .embed(EmbedOptions::default(), |_| true)
            .is_err()
    );
    assert!(index.pending().unwrap() >= 35);
    vault
        .embedder
        .fail_after
        .store(usize::MAX, Ordering::Relaxed);
    assert_eq!(vault.index().dump().unwrap(), vault.fresh_dump());
}

#[test]
fn another_model_of_the_same_size_embeds_everything_again() {
    let mut vault = Scratch::new(NOTES);
    vault.index();
    vault.embedder = WordEmbedder::new("other");
    vault.write("slip.md", "Sieve it.");
    assert_eq!(embedded_by_next_run(&vault).len(), 4);
    assert_eq!(vault.index().dump().unwrap(), vault.fresh_dump());
}

#[test]
fn drawing_data_queries_and_addresses_are_not_embedded() {
    let drawing = format!(
        "---\nexcalidraw-plugin: parsed\n---\n## Text Elements\nrain barrel ^a1\n\n## Drawing\n```compressed-json\n{}```\n",
        "N4KAkARALgngDgUwgLgAQQQDwMYEMA2 AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATL\n".repeat(4500)
    );
    let vault = Scratch::new(&[
        ("shed.excalidraw.md", &drawing),
        ("q.md", "See https://example.org/x\n```dataview\nLIST\n```"),
    ]);
    let mut texts = embedded_by_next_run(&vault);
    texts.sort();
    assert_eq!(texts, ["q\nSee", "shed > Text Elements\nrain barrel"]);
}

#[test]
fn a_line_leaves_the_embedded_text_at_its_eighth_note_and_comes_back() {
    let vault = Scratch::new(&[("other.md", "Unrelated.")]);
    (1..8).for_each(|day| {
        vault.write(
            &format!("d{day}.md"),
            format!("How was today?\n\nFine, {day}."),
        )
    });
    vault.index();
    vault.write("d8.md", "How was today?");
    let texts = embedded_by_next_run(&vault);
    assert_eq!(texts.len(), 8);
    assert_eq!(
        texts
            .iter()
            .filter(|text| text.contains("today"))
            .collect::<Vec<_>>(),
        ["d8\nHow was today?"]
    );
    vault.remove("d8.md");
    assert_eq!(
        embedded_by_next_run(&vault)
            .iter()
            .filter(|text| text.contains("today"))
            .count(),
        7
    );
}

#[test]
fn files_as_people_save_them_embed_like_clean_ones() {
    let clean = "---\naliases: [Chili]\n---\n# Jalapeño\nHot pepper.\n\n## Seeds\nHotter.\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('ñ', "n\u{303}").into(),
        utf16,
    ];
    let vault = Scratch::new(&[("a/Pepper.md", clean)]);
    vault.index();
    forms
        .iter()
        .enumerate()
        .for_each(|(at, bytes): (_, &Vec<u8>)| vault.write(&format!("{at}/Pepper.MD"), bytes));
    assert_eq!(embedded_by_next_run(&vault), [""; 0]);
    assert_eq!(vault.index().catalog().unwrap().len(), 5);
}
