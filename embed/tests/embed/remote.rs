//! Embedding servers, scripted.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use notegraph_embed::{Embedder, Endpoint, LoadOptions, Result, load};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixtures::{Server, dead_url, response};
use crate::{check_error, cosine};

const KEY: &str = "test-key-123";

fn vector_of(text: &str) -> [f32; 3] {
    [text.len() as f32, 10.0, -3.0]
}

/// Speaks both protocols. Replies put in `next` go out first.
struct Scripted {
    server: Server,
    next: Arc<Mutex<VecDeque<Vec<u8>>>>,
    cache: TempDir,
}

impl Scripted {
    fn start() -> Self {
        let next = Arc::new(Mutex::new(VecDeque::new()));
        let queued = Arc::clone(&next);
        let server = Server::start(move |request| {
            let texts = request.body["input"].as_array().unwrap();
            let vectors = texts.iter().map(|text| vector_of(text.as_str().unwrap()));
            let reply = match request.path.as_str() {
                "/api/embed" => {
                    json!({"embeddings": vectors.collect::<Vec<_>>(), "prompt_eval_count": texts.len()})
                }
                "/v1/embeddings" => {
                    let rows = vectors
                        .enumerate()
                        .rev()
                        .map(|(index, vector)| json!({"index": index, "embedding": vector}));
                    json!({"data": rows.collect::<Vec<_>>(), "usage": {"prompt_tokens": texts.len()}})
                }
                _ => return response(404, "", ""),
            };
            queued
                .lock()
                .unwrap()
                .pop_front()
                .unwrap_or_else(|| response(200, "", reply.to_string()))
        });
        Self {
            server,
            next,
            cache: tempfile::tempdir().unwrap(),
        }
    }

    fn load(&self, spec: &str) -> Result<Arc<dyn Embedder>> {
        self.load_from(
            spec,
            format!(
                "{}/{}",
                self.server.url,
                if spec.starts_with("openai") {
                    "v1/"
                } else {
                    ""
                }
            ),
        )
    }

    fn load_from(&self, spec: &str, url: String) -> Result<Arc<dyn Embedder>> {
        let endpoint = Some(Endpoint {
            url,
            key: Some(KEY.to_owned()),
        });
        let model = load(
            spec,
            &LoadOptions {
                endpoint,
                ..LoadOptions::new(self.cache.path())
            },
        );
        self.server.requests();
        model
    }

    fn reply(&self, status: u16, headers: &str, body: Value) {
        self.next
            .lock()
            .unwrap()
            .push_back(response(status, headers, body.to_string()));
    }
}

#[test]
fn texts_go_in_batches_and_come_back_in_order() {
    let scripted = Scripted::start();
    for spec in ["ollama:tiny:latest", "openai:tiny:latest"] {
        let model = scripted.load(spec).unwrap();
        assert_eq!(model.info().dimensions, 3);
        let texts: Vec<String> = (1..=70).map(|len| "x".repeat(len)).collect();
        let embedded = model
            .embed_passages(&texts.iter().map(String::as_str).collect::<Vec<_>>())
            .unwrap();
        assert_eq!((embedded.tokens, embedded.vectors.len()), (70, 70));
        assert!(
            texts
                .iter()
                .zip(&embedded.vectors)
                .all(|(text, vector)| cosine(vector, &vector_of(text)) > 0.999_999)
        );
        let requests = scripted.server.requests();
        assert_eq!(requests.len(), 3);
        assert!(
            requests[0].body["model"] == "tiny:latest"
                && requests[0].headers.contains(&format!("bearer {KEY}"))
        );
    }
}

#[test]
fn a_reply_past_the_limit_is_refused() {
    let scripted = Scripted::start();
    let model = scripted.load("ollama:tiny").unwrap();
    scripted
        .next
        .lock()
        .unwrap()
        .push_back(response(200, "", vec![b' '; (16 << 20) + 1]));
    assert!(
        model
            .embed_query("kiln")
            .unwrap_err()
            .to_string()
            .contains("limit of 16 MiB")
    );
}

#[test]
fn texts_get_their_prefix_and_a_size_that_servers_take() {
    let scripted = Scripted::start();
    let model = scripted.load("ollama:nomic-embed-text").unwrap();
    model.embed_query(&"é".repeat(9000)).unwrap();
    assert_eq!(
        scripted.server.requests()[0].body["input"],
        json!([format!("search_query: {}", "é".repeat(4000))])
    );
    scripted
        .load("openai:tiny")
        .unwrap()
        .embed_passages(&[""])
        .unwrap();
    assert_eq!(scripted.server.requests()[0].body["input"], json!([" "]));
}

#[test]
fn passing_trouble_is_retried_and_lasting_trouble_is_reported() {
    let scripted = Scripted::start();
    let model = scripted.load("openai:tiny").unwrap();
    scripted.reply(429, "retry-after: 0\r\n", json!({}));
    scripted
        .next
        .lock()
        .unwrap()
        .push_back(response(200, "", "cut short")[..60].to_vec());
    assert_eq!(model.embed_passages(&["tea"]).unwrap().vectors.len(), 1);
    assert_eq!(scripted.server.requests().len(), 3);

    (0..5).for_each(|_| scripted.reply(503, "retry-after: 0\r\n", json!({"error": "loading"})));
    check_error(
        model.embed_passages(&["tea"]),
        "embedding_server_unreachable",
        "loading",
    );
    (0..2).for_each(|_| scripted.reply(503, "retry-after: 0\r\n", json!({"error": "busy"})));
    check_error(
        model.embed_query("tea"),
        "embedding_server_unreachable",
        "busy",
    );
    check_error(
        scripted.load_from("ollama:tiny", dead_url()),
        "embedding_server_unreachable",
        "refused",
    );
}

#[test]
fn refusals_and_nonsense_fail_at_once_without_showing_the_key() {
    let (scripted, elsewhere) = (Scripted::start(), Scripted::start());
    let model = scripted.load("ollama:tiny").unwrap();
    let moved = format!("location: {}/api/embed\r\n", elsewhere.server.url);
    let replies = [
        (
            401,
            "",
            json!({"error": {"message": format!("wrong key {KEY}")}}),
            "wrong key",
        ),
        (
            404,
            "",
            json!({"error": "model not found, try pulling it"}),
            "try pulling",
        ),
        (307, moved.as_str(), json!({}), "307"),
        (200, "", json!("<html>"), "0 vectors for 1 texts"),
        (
            200,
            "",
            json!({"embeddings": [[1, 2]]}),
            "2 dimensions, not 3",
        ),
        (200, "", json!({"embeddings": [[0, 0, 0]]}), "not a vector"),
        (
            200,
            "",
            json!({"embeddings": [[1, null, 0]]}),
            "not a vector",
        ),
    ];
    for (status, headers, body, part) in replies {
        scripted.reply(status, headers, body);
        let error = check_error(
            model.embed_passages(&["tea"]),
            "embedding_server_refused",
            part,
        );
        assert!(!error.to_string().contains(KEY));
        assert_eq!(scripted.server.requests().len(), 1);
    }
    assert!(elsewhere.server.requests().is_empty());
}

#[test]
fn another_model_behind_the_same_name_gets_another_id() {
    let scripted = Scripted::start();
    let info = scripted.load("ollama:tiny").unwrap().info().clone();
    scripted.reply(200, "", json!({"embeddings": [[54.1, 10.0, -3.0]]}));
    assert_eq!(
        scripted.load("ollama:tiny").unwrap().info(),
        &info,
        "rounding is no change"
    );
    scripted.reply(200, "", json!({"embeddings": [[0, 0, 1]]}));
    assert_ne!(scripted.load("ollama:tiny").unwrap().info().id, info.id);
}

#[test]
fn an_openai_model_needs_an_address() {
    let scripted = Scripted::start();
    check_error(
        load("openai:tiny", &LoadOptions::new(scripted.cache.path())),
        "embedding_server_not_set",
        "none is set",
    );
    check_error(
        scripted.load_from("openai:tiny", "localhost:8080".into()),
        "embedding_server_not_set",
        "http://",
    );
}
