//! The embedded store's own files and scan.

use notegraph_embed::Embedder;
use notegraph_indexer::testing::Scratch;

#[test]
fn sign_bits_first_find_the_notes_of_the_exact_scan() {
    let (mut vault, mut rng) = (Scratch::new(&[]), fastrand::Rng::with_seed(1));
    vault.store.clear();
    let mut words = |count| (0..count).map(|_| format!("w{} ", rng.usize(..400))).collect::<String>();
    // More passages than are always scored exactly.
    for note in 0..170 {
        vault.write(
            &format!("{note}.md"),
            (0..60).map(|_| format!("## H\n{}\n", words(12))).collect::<String>(),
        );
    }
    let index = vault.index();
    let snapshot = index.snapshot().unwrap();
    let vectors = index.vectors(&snapshot).unwrap().unwrap();
    for every in [1, 40] {
        let probe = vectors.probe(&vault.embedder.embed_query(&words(12)).unwrap());
        let [exact, quick] = [true, false].map(|exact| {
            vectors.nearest_by(&snapshot, &probe, |id| id % every == 0, 4, Some(exact)).unwrap()
        });
        assert_eq!((exact.len(), &exact), (4, &quick));
    }
}

#[test]
fn a_damaged_row_alone_is_embedded_again() {
    for (ending, width, byte) in
        [("values", 256, 0), ("values", 256, 77), ("scales", 4, 0), ("scales", 4, 63)]
    {
        let mut vault = Scratch::new(&[("kiln.md", "Fire it slowly."), ("glaze.md", "Dip it twice.")]);
        vault.store.clear();
        let index = vault.index();
        let whole = index.dump().unwrap();
        let files = std::fs::read_dir(index.dir().join("vectors")).unwrap().map(|file| file.unwrap().path());
        let file = files.into_iter().find(|file| file.extension().unwrap() == ending).unwrap();
        drop(index);
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[width..2 * width].fill(byte);
        std::fs::write(file, bytes).unwrap();
        vault.embedder.take_seen();
        assert_eq!((vault.index().dump().unwrap(), vault.embedder.take_seen().len()), (whole, 1), "{ending}");
    }
}
