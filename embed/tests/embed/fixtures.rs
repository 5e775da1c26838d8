//! A tiny model with random weights, and a scripted HTTP server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Map, Value, json};

/// Writes a one-layer BERT that reads letters.
pub fn write_model(folder: &Path, seed: u64) {
    write_model_reading(32, folder, seed);
}

/// The same, with room for so many tokens.
pub fn write_model_reading(positions: usize, folder: &Path, seed: u64) {
    let letters = ('a'..='z').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    let tokens = ["[UNK]", "[CLS]", "[SEP]"]
        .map(String::from)
        .into_iter()
        .chain(letters);
    let vocab: Map<String, Value> = tokens
        .enumerate()
        .map(|(id, token)| (token, id.into()))
        .collect();
    let mut shapes = vec![
        ("embeddings.word_embeddings".to_owned(), vocab.len()),
        ("embeddings.position_embeddings".to_owned(), positions),
        ("embeddings.token_type_embeddings".to_owned(), 2),
        ("embeddings.LayerNorm".to_owned(), 1),
    ];
    let products = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ];
    shapes.extend(products.map(|name| (format!("encoder.layer.0.{name}"), 128)));
    shapes.extend(
        ["attention.output", "output"].map(|name| (format!("encoder.layer.0.{name}.LayerNorm"), 1)),
    );
    let mut rng = fastrand::Rng::with_seed(seed);
    let values: Vec<Vec<f32>> = shapes
        .iter()
        .map(|(_, rows)| (0..rows * 128).map(|_| rng.f32() - 0.5).collect())
        .collect();
    let tensors = shapes.iter().zip(&values).map(|((name, rows), values)| {
        (
            format!("{name}.weight"),
            TensorView::new(Dtype::F32, vec![*rows, 128], bytemuck::cast_slice(values)).unwrap(),
        )
    });
    let config = json!({
        "model_type": "bert", "hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 1,
        "num_attention_heads": 4, "max_position_embeddings": positions,
    });
    let tokenizer = json!({
        "added_tokens": [], "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "vocab": vocab, "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    });
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(
        folder.join("model.safetensors"),
        safetensors::serialize(tensors, None).unwrap(),
    )
    .unwrap();
    std::fs::write(folder.join("config.json"), config.to_string()).unwrap();
    std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
}

pub fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = std::fs::read(path).unwrap();
    change(&mut bytes);
    std::fs::write(path, bytes).unwrap();
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// In lower case.
    pub headers: String,
    pub body: Value,
}

/// The bytes of a response. Each of `headers` ends with CRLF.
pub fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let len = body.as_ref().len();
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {len}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body.as_ref()].concat()
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Answers each request with the bytes that `script` gives, until the tests end.
    pub fn start(mut script: impl FnMut(&Request) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&server.requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                requests.lock().unwrap().push(request.clone());
                let _ = stream.write_all(&script(&request));
            }
        });
        server
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// The address of a server that has stopped.
pub fn dead_url() -> String {
    format!(
        "http://{}",
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    )
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    let headers = head[1..].join("\n").to_lowercase();
    let len = headers
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; len.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let path = head[0].split(' ').nth(1).unwrap().to_owned();
    Request {
        path,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}
