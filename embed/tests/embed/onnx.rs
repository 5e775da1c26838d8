//! The fastembed back end.

use notegraph_embed::{LoadOptions, load};

use crate::published::{MINILM, check_vectors};

#[test]
#[ignore = "needs ONNX Runtime: set ORT_DYLIB_PATH"]
fn an_export_gives_the_publishers_vectors() {
    let cache = tempfile::tempdir().unwrap();
    let options = LoadOptions::new(cache.path());
    // The export does not say that the model is meant for 256 tokens, so it is used from a folder that does.
    let downloaded = load("fastembed:Xenova/all-MiniLM-L6-v2", &options).unwrap();
    let repository = options.hub_cache.join("models--Xenova--all-MiniLM-L6-v2");
    let snapshot = repository
        .join("snapshots")
        .join(std::fs::read_to_string(repository.join("refs/main")).unwrap());
    let folder = tempfile::tempdir().unwrap();
    for file in [
        "onnx/model.onnx",
        "tokenizer.json",
        "config.json",
        "special_tokens_map.json",
        "tokenizer_config.json",
    ] {
        std::fs::copy(
            snapshot.join(file),
            folder.path().join(file.trim_start_matches("onnx/")),
        )
        .unwrap();
    }
    std::fs::write(
        folder.path().join("sentence_bert_config.json"),
        r#"{"max_seq_length": 256}"#,
    )
    .unwrap();
    let model = load(&format!("fastembed:{}", folder.path().display()), &options).unwrap();
    check_vectors(model.as_ref(), MINILM, 0.9999);
    assert_eq!(
        downloaded.embed_query("tea").unwrap(),
        model.embed_query("tea").unwrap()
    );
    assert_ne!(downloaded.info().id, model.info().id);
}

#[test]
fn a_missing_runtime_is_an_error() {
    if crate::is_set_or_rerun("ORT_DYLIB_PATH", "no-such-library") {
        let cache = tempfile::tempdir().unwrap();
        let loaded = load("fastembed:AllMiniLML6V2", &LoadOptions::new(cache.path()));
        crate::check_error(loaded, "onnx_runtime_missing", "no-such-library");
    }
}
