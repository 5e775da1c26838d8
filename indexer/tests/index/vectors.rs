//! The embedded store's own files and scan.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notegraph_embed::{Embedded, Embedder, ModelInfo};
use notegraph_indexer::testing::{Scratch, WordEmbedder};
use notegraph_indexer::{EmbedOptions, Index, Options};
use notegraph_vault::{Scope, Vault};

#[test]
fn sign_bits_first_find_the_notes_of_the_exact_scan() {
    let (mut vault, mut rng) = (Scratch::new(&[]), fastrand::Rng::with_seed(1));
    vault.store.clear();
    let mut words = |count| {
        (0..count)
            .map(|_| format!("w{} ", rng.usize(..400)))
            .collect::<String>()
    };
    // More passages than are always scored exactly.
    for note in 0..170 {
        vault.write(
            &format!("{note}.md"),
            (0..60)
                .map(|_| format!("## H\n{}\n", words(12)))
                .collect::<String>(),
        );
    }
    let index = vault.index();
    let catalog = index.catalog().unwrap();
    let vectors = index.searcher().unwrap().vectors().unwrap().unwrap();
    for every in [1, 40] {
        let probe = vectors.probe(&vault.embedder.embed_query(&words(12)).unwrap());
        let [exact, quick] = [true, false].map(|exact| {
            vectors
                .nearest_by(&catalog, &probe, |id| id % every == 0, 4, Some(exact))
                .unwrap()
        });
        assert_eq!((exact.len(), &exact), (4, &quick));
    }
}

#[test]
fn a_damaged_row_alone_is_embedded_again() {
    for (ending, width, byte) in [
        ("values", 256, 0),
        ("values", 256, 77),
        ("scales", 4, 0),
        ("scales", 4, 63),
    ] {
        let mut vault = Scratch::new(&[
            ("kiln.md", "Fire it slowly."),
            ("glaze.md", "Dip it twice."),
        ]);
        vault.store.clear();
        let index = vault.index();
        let whole = index.dump().unwrap();
        let files = std::fs::read_dir(index.dir().join("vectors"))
            .unwrap()
            .map(|file| file.unwrap().path());
        let file = files
            .into_iter()
            .find(|file| file.extension().unwrap() == ending)
            .unwrap();
        drop(index);
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[width..2 * width].fill(byte);
        std::fs::write(file, bytes).unwrap();
        vault.embedder.take_seen();
        assert_eq!(
            (
                vault.index().dump().unwrap(),
                vault.embedder.take_seen().len()
            ),
            (whole, 1),
            "{ending}"
        );
    }
}

#[test]
fn waiting_for_the_model_does_not_use_up_the_time_for_embedding() {
    struct Late(Arc<WordEmbedder>, AtomicBool);
    impl Embedder for Late {
        fn info(&self) -> &ModelInfo {
            if self.1.swap(false, Ordering::Relaxed) {
                std::thread::sleep(Duration::from_secs(3));
            }
            self.0.info()
        }
        fn embed_passages(&self, texts: &[&str]) -> notegraph_embed::Result<Embedded> {
            self.0.embed_passages(texts)
        }
        fn embed_query(&self, text: &str) -> notegraph_embed::Result<Vec<f32>> {
            self.0.embed_query(text)
        }
    }
    let scratch = Scratch::new(&[("kiln.md", "Fire it slowly.")]);
    let late = Arc::new(Late(scratch.embedder.clone(), AtomicBool::new(false)));
    let vault = Arc::new(Vault::open(&scratch.root(), &scratch.home()).unwrap());
    let index = Index::open(
        vault,
        Options {
            embedder: Some(late.clone()),
            ..Options::default()
        },
    )
    .unwrap();
    index.writer().update(Scope::All).unwrap();
    late.1.store(true, Ordering::Relaxed);
    let options = EmbedOptions {
        deadline: Some(Instant::now() + Duration::from_secs(2)),
        ..Default::default()
    };
    assert_eq!(index.writer().embed(options, |_| true).unwrap().pending, 0);
}
