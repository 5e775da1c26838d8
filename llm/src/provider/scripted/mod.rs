//! A chat server for tests: it listens on loopback, follows a script and records what it was sent.
//!
//! The path of a request decides the wire format, so one script serves every provider. A request
//! that the real service would refuse gets a 400, whatever the script says.
//!
//! ```
//! use notegraph_llm::provider::scripted::{ScriptedServer, Step};
//!
//! let server = ScriptedServer::start([Step::call("search", r#"{"query":"kiln"}"#), Step::text("Done [S1].")]);
//! let flags = ["--chat", "compatible:test", "--chat-url", server.url()];
//! assert!(server.requests().is_empty());
//! ```

mod render;
mod rules;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use futures::StreamExt;
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Endpoint, HttpModel, Protocol, ToolCall, Turn};

/// What the server does with the next request. Past the end of its script, it answers 400.
pub enum Step {
    /// Says this turn, and counts 100 tokens in and 20 out.
    Say(Turn),
    /// Starts to say this, then ends the body with no stop reason.
    Cut(Turn),
    /// Starts to say this, then stays silent with the connection open.
    Stall(Turn),
    /// Sends exactly this.
    Raw {
        /// The HTTP status.
        status: u16,
        /// Names and values.
        headers: Vec<(&'static str, String)>,
        /// The body.
        body: String,
    },
    /// Decides once it sees the request: to cite what was sent, or to change a file at that moment.
    With(Box<dyn FnOnce(&Received) -> Step + Send>),
}

impl Step {
    /// Says `text`.
    pub fn text(text: &str) -> Self {
        Self::Say(Turn {
            text: text.into(),
            ..Turn::default()
        })
    }

    /// Calls one tool. The arguments are JSON text, valid or not.
    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::calls([(name, arguments)])
    }

    /// Calls several tools in one turn.
    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, impl ToString)>) -> Self {
        let calls = calls.into_iter().map(|(name, arguments)| ToolCall {
            id: format!("call_{:x}", fastrand::u64(..)),
            name: name.into(),
            arguments: arguments.to_string(),
        });
        Self::Say(Turn {
            calls: calls.collect(),
            ..Turn::default()
        })
    }

    /// Answers with a status and a body.
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self::Raw {
            status,
            headers: Vec::new(),
            body: body.to_string(),
        }
    }

    /// Fails with a status, and a message where most providers put it.
    pub fn error(status: u16, message: &str) -> Self {
        Self::raw(status, json!({"error": {"message": message}}))
    }

    /// See [`Step::With`].
    pub fn with(decide: impl FnOnce(&Received) -> Step + Send + 'static) -> Self {
        Self::With(Box::new(decide))
    }
}

/// A request that the server received.
#[derive(Clone, Debug)]
pub struct Received {
    /// The path, with its query.
    pub path: String,
    /// The headers.
    pub headers: HeaderMap,
    /// The JSON body, or null.
    pub body: Value,
    /// When it had arrived.
    pub at: Instant,
}

impl Received {
    /// Whether `text`, as JSON would spell it, is anywhere in the body.
    pub fn contains(&self, text: &str) -> bool {
        let spelt = Value::from(text).to_string();
        self.body.to_string().contains(&spelt[1..spelt.len() - 1])
    }
}

#[derive(Default)]
struct Script {
    steps: VecDeque<Step>,
    received: Vec<Received>,
    /// The provider whose own rules apply, besides those of the wire format.
    service: String,
}

/// A running server, on a thread of its own. It stops when dropped.
pub struct ScriptedServer {
    url: String,
    script: Arc<Mutex<Script>>,
    _stop: DropGuard,
}

impl ScriptedServer {
    /// Starts on a free port. Any `GET` lists the models `large` and `small`, and takes no step.
    pub fn start(steps: impl IntoIterator<Item = Step>) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        listener
            .set_nonblocking(true)
            .expect("a socket that does not block");
        let url = format!(
            "http://{}",
            listener.local_addr().expect("the address just bound")
        );
        let script = Arc::new(Mutex::new(Script {
            steps: steps.into_iter().collect(),
            ..Script::default()
        }));
        let app = axum::Router::new()
            .fallback(respond)
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        let stop = CancellationToken::new();
        let stopped = stop.clone();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .expect("a runtime");
            runtime.block_on(stopped.run_until_cancelled(async {
                axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await
            }))
        });
        Self {
            url,
            script,
            _stop: stop.drop_guard(),
        }
    }

    /// The value for `--chat-url`, with any provider.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A client of this server that speaks as `provider`.
    pub fn model(&self, provider: &str) -> HttpModel {
        self.script.lock().expect("no step panicked").service = provider.into();
        let endpoint =
            Endpoint::new(&format!("{provider}:test"), Some(&self.url)).expect("a known provider");
        HttpModel::new(endpoint).expect("an HTTP client")
    }

    /// Adds steps to the end of the script.
    pub fn push(&self, steps: impl IntoIterator<Item = Step>) {
        self.script
            .lock()
            .expect("no step panicked")
            .steps
            .extend(steps);
    }

    /// Every request so far, in order.
    pub fn requests(&self) -> Vec<Received> {
        self.script
            .lock()
            .expect("no step panicked")
            .received
            .clone()
    }
}

async fn respond(
    State(script): State<Arc<Mutex<Script>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let at = Instant::now();
    let request = Received {
        path: uri.to_string(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        at,
    };
    let protocol = match uri.path() {
        path if path.ends_with("/messages") => Protocol::Anthropic,
        path if path.ends_with("/responses") => Protocol::Responses,
        path if path.ends_with("/api/chat") => Protocol::Ollama,
        path if path.ends_with("enerateContent") => Protocol::Gemini,
        _ => Protocol::Chat,
    };
    let mut step = {
        let mut script = script.lock().expect("no step panicked");
        script.received.push(request.clone());
        if uri.path() == "/props" && script.service != "llamacpp" {
            Step::error(404, "not found")
        } else if method == Method::GET {
            Step::raw(200, render::models(uri.path()))
        } else if uri.path().ends_with("/api/show") {
            Step::raw(
                200,
                json!({"model_info": {"llama.context_length": 131_072}}),
            )
        } else if let Some(complaint) = rules::refusal(protocol, &script.service, &request.body) {
            Step::error(400, complaint)
        } else {
            script
                .steps
                .pop_front()
                .unwrap_or_else(|| Step::error(400, "the script has run out"))
        }
    };
    let streams = request.body["stream"] == true || uri.path().contains(":stream");
    let body = loop {
        let stalls = matches!(step, Step::Stall(_));
        match step {
            Step::With(decide) => step = decide(&request),
            Step::Raw {
                status,
                headers,
                body,
            } => {
                let response = Response::builder().status(status);
                let response = headers
                    .into_iter()
                    .fold(response, |response, (name, value)| {
                        response.header(name, value)
                    });
                return response
                    .body(body.into())
                    .expect("a valid status and headers");
            }
            Step::Say(turn) if streams => {
                break Body::from_stream(chunks(render::stream(protocol, &turn, true)));
            }
            Step::Say(turn) => break Body::from(format!("{:#}", render::whole(protocol, &turn))),
            Step::Cut(turn) | Step::Stall(turn) => {
                let silence = futures::stream::pending().take(usize::from(stalls));
                break Body::from_stream(
                    chunks(render::stream(protocol, &turn, false)).chain(silence),
                );
            }
        }
    };
    Response::new(body)
}

/// Small chunks, so that lines and characters are split as a network splits them.
fn chunks(body: String) -> impl futures::Stream<Item = std::io::Result<Vec<u8>>> {
    futures::stream::iter(
        body.as_bytes()
            .chunks(37)
            .map(|chunk| Ok(chunk.to_vec()))
            .collect::<Vec<_>>(),
    )
}
