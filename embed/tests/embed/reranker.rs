//! Cross-encoders of the XLM-RoBERTa family.

use std::path::Path;

use notegraph_embed::{DEFAULT_READER, LoadOptions, Reranker};
use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::check_error;
use crate::fixtures::{edit, write_model};

const WIDTH: usize = 128;

/// Writes the tiny model with a random head. Both families get the same weights, each in its own layout.
fn write_cross_encoder(folder: &Path, model_type: &str) {
    let (prefix, head, unused_positions) = match model_type {
        "bert" => ("bert", ["bert.pooler.dense", "classifier"], 0),
        _ => ("roberta", ["classifier.dense", "classifier.out_proj"], 2),
    };
    write_model(folder, 1);
    edit(&folder.join("config.json"), |bytes| {
        let mut config: Value = serde_json::from_slice(bytes).unwrap();
        config["model_type"] = json!(model_type);
        config["pad_token_id"] = json!(1);
        config["max_position_embeddings"] = json!(32 + unused_positions);
        *bytes = config.to_string().into_bytes();
    });
    edit(&folder.join("model.safetensors"), |bytes| {
        let mut tensors = Vec::new();
        for (name, tensor) in SafeTensors::deserialize(bytes).unwrap().iter() {
            let mut values: Vec<f32> = Vec::new();
            if name.contains("position_embeddings") {
                values.resize(unused_positions * WIDTH, 9.0);
            }
            values.extend(
                tensor
                    .data()
                    .chunks(4)
                    .map(bytemuck::pod_read_unaligned::<f32>),
            );
            tensors.push((format!("{prefix}.{name}"), values));
        }
        let mut rng = fastrand::Rng::with_seed(2);
        for (name, rows) in head.into_iter().zip([WIDTH, 1]) {
            let values = (0..rows * WIDTH).map(|_| rng.f32() - 0.5).collect();
            tensors.push((format!("{name}.weight"), values));
        }
        let views = tensors.iter().map(|(name, values)| {
            let shape = vec![values.len() / WIDTH, WIDTH];
            let view = TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values));
            (name, view.unwrap())
        });
        *bytes = safetensors::serialize(views, None).unwrap();
    });
}

#[test]
fn the_same_weights_score_alike_in_both_layouts() {
    let past_the_limit = "a ".repeat(100);
    let [bert, roberta] = ["bert", "xlm-roberta"].map(|model_type| {
        let folder = tempfile::tempdir().unwrap();
        write_cross_encoder(folder.path(), model_type);
        let options = LoadOptions::new(folder.path().join("cache"));
        let model = Reranker::load(folder.path().to_str().unwrap(), &options).unwrap();
        assert!(model.score("tea", &[]).unwrap().is_empty());
        model.score("tea", &["green", "", &past_the_limit]).unwrap()
    });
    assert_eq!(bert, roberta);
    assert_ne!(bert[0], bert[1]);
}

/// What the model gives in fp32. `benches/encoder/reader_reference.py` writes the figures.
#[derive(Deserialize)]
struct Reference {
    passages: Vec<String>,
    /// Each question, and its score for each passage.
    scores: Vec<(String, Vec<f32>)>,
}

#[test]
fn the_reader_gives_the_publishers_scores() {
    let reference: Reference = serde_json::from_str(include_str!("reader_reference.json")).unwrap();
    let passages: Vec<&str> = reference.passages.iter().map(String::as_str).collect();
    let cache = tempfile::tempdir().unwrap();
    let reader = Reranker::load(DEFAULT_READER, &LoadOptions::new(cache.path())).unwrap();
    for (question, expected) in &reference.scores {
        let scores = reader.score(question, &passages).unwrap();
        assert!(
            (0..passages.len()).all(|i| (scores[i] - expected[i]).abs() < 0.5),
            "{scores:?} for {expected:?}"
        );
        let alone = reader.score(question, &passages[1..2]).unwrap();
        assert_eq!(alone, scores[1..2], "a batch changes no bit");
    }
}

#[test]
fn a_missing_reader_is_not_downloaded_unasked() {
    let cache = tempfile::tempdir().unwrap();
    let options = LoadOptions {
        download: false,
        hub_url: crate::fixtures::dead_url(),
        hub_cache: cache.path().to_owned(),
        ..LoadOptions::new(cache.path())
    };
    check_error(
        Reranker::load(DEFAULT_READER, &options),
        "model_not_downloaded",
        DEFAULT_READER,
    );
}
