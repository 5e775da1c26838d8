//! Answers with no chat model, by the real reader and without it.

use notegraph::embed::DEFAULT_MODEL;

use crate::harness::Sandbox;

const NOTES: &[(&str, &str)] = &[
    (
        "Journal/2021-10-04.md",
        "- Ran 5 km in the rain\n- The code for the shed padlock is 3816\n- Out of coffee",
    ),
    (
        "Journal/2021-12-06.md",
        "- Bought a goose for Christmas\n- New padlock on the shed, the code is now 7254",
    ),
    (
        "Leek soup.md",
        "Ingredients:\n- 3 leeks\n- 2 potatoes\n- butter\n- a litre of stock\n\nSimmer for half an hour.",
    ),
    (
        "Mietvertrag.md",
        "Die Wohnung liegt im 3. Stock. Die Kündigungsfrist endet am 31. Juli 2022. Haustiere sind erlaubt.",
    ),
    (
        "Secret.md",
        "---\nai: deny\n---\nThe code for the shed padlock is 9999.",
    ),
];

fn answer(vault: &Sandbox, question: &str) -> (bool, String) {
    let reply = vault.json(&["ask", question]);
    (
        reply["found"] == true,
        reply["answer"].as_str().unwrap().to_owned(),
    )
}

#[test]
fn the_reader_gives_the_unit_that_answers_and_declines_the_rest() {
    let vault = Sandbox::indexed_with(DEFAULT_MODEL, NOTES);
    let cases = [
        (
            "What is the code for the shed padlock?",
            "2021-12-06: New padlock on the shed, the code is now 7254 [S1]\n\
             Earlier, 2021-10-04: The code for the shed padlock is 3816 [S2]",
        ),
        (
            "Which ingredients go into leek soup?",
            "Leek soup, Ingredients [S1]:\n- 3 leeks\n- 2 potatoes\n- butter\n- a litre of stock",
        ),
        (
            "Wann endet die Kündigungsfrist?",
            "Mietvertrag: Die Kündigungsfrist endet am 31. Juli 2022. [S1]",
        ),
    ];
    for (question, expected) in cases {
        assert_eq!(answer(&vault, question), (true, expected.to_owned()));
    }

    let closest = vault.run(&["ask", "How much did the Christmas goose cost?"]);
    assert_eq!(closest.code, 1);
    assert!(
        closest.stdout.starts_with("I found no answer."),
        "{closest:?}"
    );
    assert!(closest.stdout.contains("Bought a goose"), "{closest:?}");
    let (found, text) = answer(&vault, "Who discovered the moons of Neptune?");
    assert!(
        !found && text.starts_with("The vault does not seem"),
        "{text}"
    );

    vault.run(&["config", "set", "embedding.reader", "none"]);
    let (found, text) = answer(&vault, "What is the code for the shed padlock?");
    assert!(
        found && text.starts_with("2021-12-06: New padlock"),
        "{text}"
    );
}

#[test]
fn the_example_vault_answers_with_a_number_and_with_a_table() {
    let sandbox = Sandbox::indexed_with(DEFAULT_MODEL, &NOTES[..1]);
    let vault = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/vault");
    sandbox.json(&["--vault", vault, "index"]);
    let ask = |question| sandbox.json(&["--vault", vault, "ask", question])["answer"].to_string();
    let hot = ask("How hot is a bisque firing?");
    assert!(
        hot.starts_with("\"Bisque firing: The first firing, to 1000 °C."),
        "{hot}"
    );
    let schedule = ask("What is the glaze firing schedule?");
    assert!(
        schedule.contains("| Stage | Rate | To |\\n|---|---|---|\\n| Warm |"),
        "{schedule}"
    );
}
