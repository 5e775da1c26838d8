//! Models in folders, and their prepared files.

use std::path::PathBuf;
use std::sync::Arc;

use notegraph_embed::{Embedder, LoadOptions, Result, load};
use tempfile::TempDir;

use crate::check_error;
use crate::fixtures::{edit, write_model, write_model_reading};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        write_model(&folder.file(""), 1);
        folder
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join("tiny model").join(name)
    }

    fn load(&self) -> Result<Arc<dyn Embedder>> {
        load(
            self.file("").to_str().unwrap(),
            &LoadOptions::new(self.0.path().join("cache")),
        )
    }

    fn vector(&self) -> Vec<f32> {
        self.load().unwrap().embed_query("green tea").unwrap()
    }

    fn prepared(&self) -> PathBuf {
        let mut files = std::fs::read_dir(self.0.path().join("cache"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        files
            .find(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "model")
            })
            .unwrap()
    }
}

#[test]
fn a_damaged_prepared_file_is_made_again() {
    let folder = Folder::new();
    let vector = folder.vector();
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[50_000..60_000].fill(7),
        |bytes| bytes.extend([0xff; 64]),
    ];
    for damage in damages {
        edit(&folder.prepared(), damage);
        assert_eq!(folder.vector(), vector);
    }
}

#[test]
fn the_id_follows_what_decides_the_vectors() {
    let (folder, copy) = (Folder::new(), Folder::new());
    let info = folder.load().unwrap().info().clone();
    assert_eq!(copy.load().unwrap().info(), &info);

    write_model(&copy.file(""), 2);
    assert_ne!(copy.load().unwrap().info().id, info.id);

    let plain = folder.load().unwrap().embed_query("q tea").unwrap();
    std::fs::write(
        folder.file("config_sentence_transformers.json"),
        r#"{"prompts": {"query": "q "}}"#,
    )
    .unwrap();
    let prompted = folder.load().unwrap();
    assert_ne!(prompted.info().id, info.id);
    assert!(crate::cosine(&prompted.embed_query("tea").unwrap(), &plain) > 0.9999);
}

#[test]
fn loads_at_the_same_time_agree() {
    let folder = Folder::new();
    let vectors = std::thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| folder.vector()))
            .map(|load| load.join().unwrap())
    });
    assert!(vectors.iter().all(|vector| *vector == vectors[0]));
}

#[test]
fn text_past_the_limit_is_left_out() {
    let folder = Folder::new();
    let model = folder.load().unwrap();
    let embedded = model
        .embed_passages(&[&"a ".repeat(30), &"a ".repeat(5_000_000)])
        .unwrap();
    assert_eq!(
        (embedded.tokens, &embedded.vectors[0]),
        (64, &embedded.vectors[1])
    );
    assert!(model.embed_passages(&[]).unwrap().vectors.is_empty());
}

#[test]
fn a_model_that_could_read_more_reads_1024_tokens() {
    let folder = Folder::new();
    write_model_reading(1025, &folder.file(""), 1);
    // Two marks frame each text.
    let embedded = folder
        .load()
        .unwrap()
        .embed_passages(&[&"a ".repeat(1022), &"a ".repeat(1023)])
        .unwrap();
    assert_eq!(
        (embedded.tokens, &embedded.vectors[0]),
        (2 * 1024, &embedded.vectors[1])
    );
}

#[test]
fn a_query_does_not_wait_for_a_busy_pool() {
    let folder = Folder::new();
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    rayon::spawn_broadcast(move |_| {
        let _ = held.lock().unwrap().recv();
    });
    assert_eq!(folder.vector().len(), 128);
    drop(release);
}

#[test]
fn bad_model_files_are_named() {
    let check = |file: &str, damage: fn(&mut Vec<u8>), code: &str, part: &str| {
        let folder = Folder::new();
        folder.vector();
        edit(&folder.file(file), damage);
        check_error(folder.load(), code, part);
    };
    for file in ["model.safetensors", "tokenizer.json", "config.json"] {
        check(file, Vec::clear, "model_damaged", file);
        check(
            file,
            |bytes| bytes.truncate(bytes.len() / 2),
            "model_damaged",
            file,
        );
        check(
            file,
            |bytes| *bytes = b"version https://git-lfs.github.com/spec/v1".into(),
            "model_damaged",
            file,
        );
    }
    check(
        "model.safetensors",
        |bytes| bytes[200_000..200_008].fill(0xff),
        "model_damaged",
        "not numbers",
    );
    check(
        "config.json",
        |bytes| *bytes = br#"{"model_type": "t5"}"#.into(),
        "model_unsupported",
        "type t5",
    );
}

#[test]
fn names_that_are_no_model_are_refused() {
    let folder = Folder::new();
    std::fs::remove_file(folder.file("tokenizer.json")).unwrap();
    check_error(folder.load(), "model_unknown", "has no tokenizer.json");
    for name in ["", "minilm", "../no/folder", "a/b/c", "cohere:embed"] {
        check_error(
            load(name, &LoadOptions::new(folder.0.path())),
            "model_unknown",
            "neither a folder nor",
        );
    }
}
