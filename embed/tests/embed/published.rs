//! Real models against what transformers gives in fp32. `benches/encoder/reference.py` writes the figures.

use notegraph_embed::{DEFAULT_MODEL, DEFAULT_RERANKER, Embedder, LoadOptions, Reranker, load};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{check_error, cosine};

pub const MINILM: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn reference<T: DeserializeOwned>(pick: impl Fn(&Value) -> &Value) -> T {
    T::deserialize(pick(
        &serde_json::from_str(include_str!("reference.json")).unwrap(),
    ))
    .unwrap()
}

/// Checks `model` against the vectors of `name`, alone and in a batch.
pub fn check_vectors(model: &dyn Embedder, name: &str, lowest_cosine: f32) {
    let texts: Vec<String> = reference(|all| &all["texts"]);
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let embedded = model.embed_passages(&texts).unwrap();
    assert_eq!(
        embedded.tokens,
        reference::<usize>(|all| &all[name]["tokens"])
    );
    let expected: Vec<Vec<f32>> = reference(|all| &all[name]["vectors"]);
    for ((text, found), expected) in texts.iter().zip(&embedded.vectors).zip(expected) {
        assert!(
            cosine(found, &expected) >= lowest_cosine,
            "{} for {text:?}",
            cosine(found, &expected)
        );
        assert!(cosine(&model.embed_query(text).unwrap(), &expected) >= lowest_cosine);
        assert!((found.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 1e-4);
    }
    assert_eq!(
        (model.info().dimensions, model.info().centre.len()),
        (384, 384)
    );
}

fn check_built_in(name: &str, lowest_cosine: f32) -> f32 {
    let cache = tempfile::tempdir().unwrap();
    let model = load(name, &LoadOptions::new(cache.path())).unwrap();
    check_vectors(model.as_ref(), name, lowest_cosine);

    let long = "a b c ".repeat(30);
    let texts = ["tea", long.as_str(), "", "milk and sugar", &long[2..], "차"];
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let stacked = one_thread
        .install(|| model.embed_passages(&texts))
        .unwrap()
        .vectors;
    assert_eq!(
        stacked,
        texts.map(|text| model.embed_query(text).unwrap()),
        "a batch changes no bit"
    );
    model.info().unrelated
}

#[test]
fn the_default_model_gives_the_publishers_vectors() {
    assert!((0.6..0.8).contains(&check_built_in(DEFAULT_MODEL, 0.999)));
}

#[test]
fn minilm_gives_the_publishers_vectors() {
    assert!(check_built_in(MINILM, 0.997).abs() < 0.1);
}

#[test]
fn the_reranker_gives_the_publishers_scores() {
    let cache = tempfile::tempdir().unwrap();
    let options = LoadOptions::new(cache.path());
    let texts: Vec<String> = reference(|all| &all["texts"]);
    let passages: Vec<&str> = texts.iter().map(String::as_str).collect();
    let scores = Reranker::load(DEFAULT_RERANKER, &options)
        .unwrap()
        .score(&texts[0], &passages)
        .unwrap();
    let expected: Vec<f32> = reference(|all| &all["scores"]);
    assert!(
        (0..texts.len()).all(|i| (scores[i] - expected[i]).abs() < 0.25),
        "{scores:?} for {expected:?}"
    );
    check_error(
        Reranker::load(MINILM, &options),
        "model_unsupported",
        "not a BERT or XLM-RoBERTa cross-encoder",
    );
}
