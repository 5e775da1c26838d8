//! An engine as a chat model. A turn ends when the engine calls a tool or exits; between a call and
//! its result the engine waits, parked.
//!
//! An engine keeps its own copy of the conversation. That is used only while ours still starts with
//! it, so once a note is withheld or the history compacted, the engine starts afresh.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use futures::future::BoxFuture;
use notegraph_vault::decode;
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::oneshot;

use super::Heard;
use super::process::{Process, Program, Session};
use super::relay::Relayed;
use crate::provider::{
    ChatModel, ChatRequest, Delta, Failure, FailureKind, Message, Replay, Reply, Stop, ToolCall,
    ToolResult, Turn, Usage,
};

/// How long an engine may neither print nor call.
const PATIENCE: Duration = Duration::from_secs(600);
/// The most text in one turn.
const MAX_TEXT_BYTES: usize = 4 << 20;

type OnDelta<'a> = &'a mut (dyn FnMut(Delta) + Send);

pub(super) struct EngineModel {
    id: String,
    program: Program,
    /// By the id of the call that each waits on.
    parked: Mutex<HashMap<String, (Process, oneshot::Sender<ToolResult>)>>,
}

impl ChatModel for EngineModel {
    fn id(&self) -> &str {
        &self.id
    }

    fn context_tokens(&self) -> usize {
        200_000
    }

    fn complete<'a>(
        &'a self,
        request: &'a ChatRequest,
        on_delta: OnDelta<'a>,
    ) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(self.turn(request, on_delta))
    }
}

impl EngineModel {
    pub fn new(id: String, program: Program) -> Self {
        Self {
            id,
            program,
            parked: Mutex::default(),
        }
    }

    /// Stands for all that came before the message at `end`.
    fn print(&self, request: &ChatRequest, end: usize) -> String {
        let before = json!([
            self.id,
            request.system,
            request.tools,
            request.messages[..end]
        ]);
        blake3::hash(before.to_string().as_bytes()).to_string()
    }

    async fn turn(&self, request: &ChatRequest, on_delta: OnDelta<'_>) -> Result<Reply, Failure> {
        let last =
            request
                .messages
                .iter()
                .enumerate()
                .rev()
                .find_map(|(at, message)| match message {
                    Message::Assistant(turn) => Some((at, turn)),
                    _ => None,
                });
        let waiting = last.and_then(|(_, turn)| turn.calls.first());
        let parked = waiting.and_then(|call| {
            self.parked
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .remove(&call.id)
        });
        let known = last.and_then(|(at, turn)| Some((at, turn.replay.as_ref()?)));
        let known = known.filter(|(at, replay)| replay.after == self.print(request, *at));
        let news = known.map_or(&[][..], |(at, _)| &request.messages[at + 1..]);
        if let (Some((process, waiter)), [Message::Tool(results), said @ ..]) = (parked, news)
            && let [result] = &results[..]
        {
            let content = format!("{}\n\n{}", result.content, transcript(said))
                .trim_end()
                .to_owned();
            // If it has given up waiting, its output says so.
            let _ = waiter.send(ToolResult {
                content,
                ..result.clone()
            });
            return self.listen(process, request, on_delta).await;
        }
        let session = known.and_then(|(_, replay)| Session::deserialize(&replay.native).ok());
        if let Some(session) = session.filter(|session| session.id.is_some()) {
            match self
                .begin(&transcript(news), Some(session), request, on_delta)
                .await
            {
                Err(failure) if failure.kind == FailureKind::Engine => {
                    on_delta(Delta::Retry {
                        reason: failure.to_string(),
                        wait_ms: 0,
                    });
                }
                other => return other,
            }
        }
        let prompt = format!(
            "{}\n\nYour tools are those of the MCP server `notes`.\n\n{}",
            request.system,
            transcript(&request.messages)
        );
        self.begin(&prompt, None, request, on_delta).await
    }

    async fn begin(
        &self,
        prompt: &str,
        session: Option<Session>,
        request: &ChatRequest,
        on_delta: OnDelta<'_>,
    ) -> Result<Reply, Failure> {
        let started = self.program.start(prompt, &request.tools, session).await;
        self.listen(
            started.map_err(|error| self.failed(&format!("it could not be started: {error}")))?,
            request,
            on_delta,
        )
        .await
    }

    async fn listen(
        &self,
        mut process: Process,
        request: &ChatRequest,
        on_delta: OnDelta<'_>,
    ) -> Result<Reply, Failure> {
        let mut turn = Turn::default();
        let mut usage = Usage::default();
        let mut has_streamed = false;
        let call = loop {
            let line = tokio::select! {
                // What it printed before a call belongs to the turn that makes the call.
                biased;
                line = process.lines.next_segment() => line,
                Some(call) = process.relay.calls.recv() => break Some(call),
                () = tokio::time::sleep(PATIENCE) => return Err(self.failed("it was silent for ten minutes")),
            };
            let Ok(Some(line)) = line else { break None };
            for heard in (self.program.kind.read)(decode(&line).0.trim_end()) {
                let text = match heard {
                    Heard::Text(text) => {
                        has_streamed = true;
                        text
                    }
                    Heard::Message(_) if std::mem::take(&mut has_streamed) => continue,
                    Heard::Message(text) if turn.text.is_empty() => text,
                    Heard::Message(text) => format!("\n\n{text}"),
                    Heard::Thinking(text) => {
                        on_delta(Delta::Thinking { text });
                        continue;
                    }
                    Heard::Session(id) => {
                        // It goes on a command line, where it must not read as a flag.
                        process.session.id =
                            Some(id).filter(|id| id.starts_with(char::is_alphanumeric));
                        continue;
                    }
                    Heard::Usage(more) => {
                        usage += more;
                        continue;
                    }
                    Heard::OwnTool(name) => {
                        let detail = format!(
                            "it was ended, because its own tool `{name:.40}` is not switched off"
                        );
                        return Err(Failure {
                            kind: FailureKind::Unconfined,
                            ..self.failed(&detail)
                        });
                    }
                    Heard::Failed(detail) => return Err(self.failed(&detail)),
                };
                turn.text.push_str(&text);
                on_delta(Delta::Text { text });
            }
            if turn.text.len() > MAX_TEXT_BYTES {
                return Err(self.failed("it wrote more than 4 MiB"));
            }
        };
        let after = self.print(request, request.messages.len());
        turn.replay = Some(Replay {
            after,
            native: json!(process.session),
        });
        let Some(Relayed {
            name,
            arguments,
            result,
        }) = call
        else {
            return match tokio::time::timeout(PATIENCE, process.failure()).await {
                Ok(Some(detail)) => Err(self.failed(&detail)),
                _ if turn.text.trim().is_empty() && usage == Usage::default() => {
                    Err(self.failed("it ended without an answer"))
                }
                _ => Ok(Reply {
                    turn,
                    stop: Stop::End,
                    usage,
                }),
            };
        };
        let id = format!("call_{:016x}", fastrand::u64(..));
        turn.calls.push(ToolCall {
            id: id.clone(),
            name,
            arguments: arguments.to_string(),
        });
        self.parked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(id, (process, result));
        Ok(Reply {
            turn,
            stop: Stop::ToolCalls,
            usage,
        })
    }

    fn failed(&self, detail: &str) -> Failure {
        static LOGGED_OUT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)log(ged)?[ -]?in|sign[ -]?in|auth|api[ _]key|credential|\b401\b")
                .expect("the pattern is valid")
        });
        let mut detail: String = detail.chars().take(500).collect();
        if LOGGED_OUT.is_match(&detail) {
            detail = format!("{detail} (to log in, {})", self.program.kind.login);
        }
        Failure {
            origin: format!("the engine `{}`", self.program.kind.name),
            ..Failure::new(FailureKind::Engine, detail)
        }
    }
}

/// Messages as the one text that an engine takes.
fn transcript(messages: &[Message]) -> String {
    let render = |message: &Message| match message {
        Message::User { text, .. } => format!("<user>\n{text}\n</user>"),
        Message::Assistant(Turn { text, calls, .. }) => {
            let calls: Vec<_> = calls
                .iter()
                .map(|call| format!("\n(You called {} with {})", call.name, call.arguments))
                .collect();
            format!("<you>\n{text}{}\n</you>", calls.concat())
        }
        Message::Tool(results) => {
            let results: Vec<_> = results
                .iter()
                .map(|result| result.content.as_str())
                .collect();
            format!("<tool_results>\n{}\n</tool_results>", results.join("\n"))
        }
    };
    messages.iter().map(render).collect::<Vec<_>>().join("\n\n")
}
