//! Any history of changes leaves the same index as a fresh build.

use fastrand::Rng;
use notegraph_indexer::EmbedOptions;
use notegraph_indexer::testing::Scratch;
use notegraph_vault::Scope;

fn path(rng: &mut Rng) -> String {
    format!(
        "{}n{}.md",
        ["", "a/", "a/b/"][rng.usize(..3)],
        rng.usize(..7)
    )
}

/// Few enough shared lines that they cross the count for boilerplate both ways.
fn text(rng: &mut Rng) -> String {
    let mut text = [
        "",
        "",
        "",
        "---\nup: \"[[n1]]\"\naliases: [Old Kiln]\n---\n",
        "",
        "---\nai: deny\n---\n",
    ][rng.usize(..6)]
    .to_owned();
    for _ in 0..rng.usize(..7) {
        text += &match rng.usize(..7) {
            0 => "## Log\n".to_owned(),
            1..=3 => "How was the day?\n\n".to_owned(),
            4 => format!(
                "See [[n{}]] and [[b/n{}]] #t{}.\n",
                rng.usize(..7),
                rng.usize(..7),
                rng.usize(..3)
            ),
            5 => format!("At the Old Kiln, batch {}. ", rng.usize(..50)).repeat(rng.usize(1..60)),
            _ => format!("도서관 {}\n", rng.usize(..5)),
        };
    }
    text
}

#[test]
fn any_history_equals_a_fresh_build() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let vault = Scratch::new(&[("keep.md", "Stays.")]);
        (0..14).for_each(|_| vault.write(&path(&mut rng), text(&mut rng)));
        // Two processes take turns, each with its own picture of the index.
        let indexes = [vault.index(), vault.index()];
        for step in 0..30 {
            let paths = [path(&mut rng), path(&mut rng)];
            match (rng.usize(..6), vault.root().join(&paths[0]).exists()) {
                (0 | 1, true) => vault.remove(&paths[0]),
                (2, true) => vault.rename(&paths[0], &paths[1]),
                _ => vault.write(&paths[0], text(&mut rng)),
            }
            let index = &indexes[rng.usize(..2)];
            index
                .writer()
                .update(if rng.bool() {
                    Scope::Paths(&paths)
                } else {
                    Scope::All
                })
                .unwrap();
            if rng.bool() {
                index
                    .writer()
                    .embed(EmbedOptions::default(), |_| false)
                    .unwrap();
            }
            if step % 15 == 14 {
                index.writer().update(Scope::Release).unwrap();
                index
                    .writer()
                    .embed(EmbedOptions::default(), |_| true)
                    .unwrap();
                let fresh = vault.fresh_dump();
                indexes.iter().for_each(|index| {
                    assert_eq!(index.dump().unwrap(), fresh, "seed {seed}, step {step}")
                });
            }
        }
    }
}
