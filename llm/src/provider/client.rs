//! Talks to a provider over HTTP: time-outs, retries and servers that will not stream.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures::future::BoxFuture;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;

use super::frames::Frames;
use super::http::client_builder;
use super::sink::Sink;
use super::wire::{Call, Wire, model_names, wire};
use super::{
    Attempt, ChatModel, ChatRequest, Delta, Endpoint, Failure, FailureKind, Key, Message, Replay,
    Reply, context_size, retry,
};

/// A model at an [`Endpoint`]. Making one sends nothing.
pub struct HttpModel {
    endpoint: Endpoint,
    id: String,
    client: Client,
    wire: &'static dyn Wire,
    /// Each turns false once the server has refused it.
    stream: AtomicBool,
    stream_usage: AtomicBool,
    thinking_summary: AtomicBool,
    thinking: AtomicBool,
    /// What the server has said of the size of its context, once it has been asked.
    reported_context: OnceLock<Option<usize>>,
}

impl HttpModel {
    /// Prepares a client for `endpoint`.
    pub fn new(endpoint: Endpoint) -> Result<Self, Failure> {
        let builder =
            client_builder(&endpoint.url, endpoint.is_loopback()).read_timeout(endpoint.timeout);
        Ok(Self {
            id: format!("{}:{}", endpoint.provider.name, endpoint.model),
            client: builder.build().map_err(Failure::from_network)?,
            wire: wire(endpoint.provider.protocol),
            stream: AtomicBool::new(true),
            stream_usage: AtomicBool::new(true),
            thinking_summary: AtomicBool::new(true),
            thinking: AtomicBool::new(true),
            reported_context: OnceLock::new(),
            endpoint,
        })
    }

    /// Where this model is and how it is set up.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The models that the server offers, sorted.
    pub async fn list_models(&self) -> Result<Vec<String>, Failure> {
        let list = async {
            let response = self
                .send(self.client.get(self.endpoint.join(self.wire.models_path())))
                .await?;
            let list = response.json::<Value>().await;
            list.map_err(|_| Failure::new(FailureKind::BadReply, "the list of models is not JSON"))
        };
        list.await
            .map(|list| model_names(&list))
            .map_err(|failure| self.locate(failure))
    }

    async fn complete_with_retries(
        &self,
        request: &ChatRequest,
        on_delta: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, Failure> {
        let (request, after) = self.with_valid_replays(request);
        let attempt = Completion {
            model: self,
            request,
            after,
            on_delta,
        };
        retry(attempt, self.endpoint.retries).await
    }

    /// Stops asking for an option, if that is what the server objects to.
    fn give_up_refused_option(&self, failure: &Failure) -> bool {
        let detail = failure.detail.to_lowercase();
        let mut words = detail.split(|c: char| !c.is_alphabetic() && c != '_');
        let names_thinking = self.endpoint.thinking.is_some()
            && ["think", "reasoning", "effort"]
                .iter()
                .any(|word| detail.contains(word));
        if !matches!(
            failure.kind,
            FailureKind::Rejected | FailureKind::Unavailable | FailureKind::Unauthorized
        ) {
            false
        } else if detail.contains("stream_options") || detail.contains("include_usage") {
            self.stream_usage.swap(false, Relaxed)
        } else if names_thinking && detail.contains("summar") {
            self.thinking_summary.swap(false, Relaxed)
        } else if names_thinking {
            self.thinking.swap(false, Relaxed)
        } else {
            words.any(|word| word.starts_with("stream")) && self.stream.swap(false, Relaxed)
        }
    }

    /// Drops each replay that was made after a different history, and hashes the whole for the next.
    fn with_valid_replays(&self, request: &ChatRequest) -> (ChatRequest, String) {
        let mut request = request.clone();
        let mut hasher = blake3::Hasher::new();
        let context = (
            &self.id,
            self.endpoint.url.as_str(),
            &request.system,
            &request.tools,
        );
        serde_json::to_writer(&mut hasher, &context).expect("hashing cannot fail");
        for message in &mut request.messages {
            if let Message::Assistant(turn) = message {
                turn.replay
                    .take_if(|replay| replay.after != hasher.finalize().to_hex().as_str());
            }
            serde_json::to_writer(&mut hasher, message).expect("hashing cannot fail");
        }
        (request, hasher.finalize().to_hex().to_string())
    }

    async fn attempt(
        &self,
        request: &ChatRequest,
        after: &str,
        on_delta: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, Failure> {
        let stream = self.stream.load(Relaxed);
        let stream_usage = self.stream_usage.load(Relaxed);
        let (path, body) = self.wire.encode(&Call {
            endpoint: &self.endpoint,
            request,
            stream,
            stream_usage,
            thinking: self
                .endpoint
                .thinking
                .filter(|_| self.thinking.load(Relaxed)),
            thinking_summary: self.thinking_summary.load(Relaxed),
            context_tokens: self.context_tokens(),
        });
        let mut response = self
            .send(self.client.post(self.endpoint.join(&path)).json(&body))
            .await?;
        let mut frames = Frames::default();
        let mut decoder = self.wire.decoder();
        let mut sink = Sink::new(on_delta);
        while !frames.done {
            let events = match response.chunk().await {
                Ok(Some(chunk)) => frames.push(&chunk)?,
                Err(error) if sink.stop.is_none() => return Err(Failure::from_network(error)),
                Ok(None) | Err(_) => {
                    frames.done = true;
                    frames.finish()?.into_iter().collect()
                }
            };
            for event in events {
                if !event["error"].is_null() {
                    return Err(Failure::from_event(&event));
                }
                decoder.feed(event, &mut sink)?;
            }
        }
        sink.finish(decoder.into_native().map(|native| Replay {
            after: after.to_owned(),
            native,
        }))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = self
            .endpoint
            .authorize(request)
            .send()
            .await
            .map_err(Failure::from_network)?;
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(Failure::from_response(response).await)
        }
    }

    fn locate(&self, failure: Failure) -> Failure {
        let origin = format!(
            "{} at {}",
            self.endpoint.provider.name,
            self.endpoint.origin()
        );
        failure.at(&origin, self.endpoint.key.as_ref().map(Key::expose))
    }
}

impl ChatModel for HttpModel {
    fn id(&self) -> &str {
        &self.id
    }

    fn context_tokens(&self) -> usize {
        let reported = self.reported_context.get().copied().flatten();
        reported.unwrap_or(self.endpoint.context_tokens)
    }

    fn learn_context_size(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            if self.endpoint.is_context_guessed && self.reported_context.get().is_none() {
                let tokens = context_size::ask(&self.client, &self.endpoint).await;
                self.reported_context.get_or_init(|| tokens);
            }
        })
    }

    fn complete<'a>(
        &'a self,
        request: &'a ChatRequest,
        on_delta: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(self.complete_with_retries(request, on_delta))
    }
}

/// The request for one turn.
struct Completion<'a> {
    model: &'a HttpModel,
    request: ChatRequest,
    /// The hash of the history that the reply follows.
    after: String,
    on_delta: &'a mut (dyn FnMut(Delta) + Send),
}

impl Attempt for Completion<'_> {
    type Output = Reply;

    async fn run(&mut self) -> Result<Reply, Failure> {
        let reply = self
            .model
            .attempt(&self.request, &self.after, self.on_delta);
        reply.await.map_err(|failure| self.model.locate(failure))
    }

    fn adapt(&mut self, failure: &Failure) -> bool {
        self.model.give_up_refused_option(failure)
    }

    fn before_retry(&mut self, failure: &Failure, pause: Duration) {
        (self.on_delta)(Delta::Retry {
            reason: failure.to_string(),
            wait_ms: pause.as_millis() as u64,
        });
    }
}
