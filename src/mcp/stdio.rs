//! MCP over standard input and output.
//!
//! rmcp's own transport passes over a line that is not JSON in silence, which leaves whoever wrote
//! it waiting. This one answers every bad request with its cause.

use std::io::{BufRead, Read, Write};

use futures::SinkExt;
use notegraph_agent::ops::MAX_REQUEST_BYTES;
use notegraph_answer::{Code, Failure};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServiceExt};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

/// So much of an oversized line is read, in the hope of finding the id to refuse it under.
const MAX_LINE_BYTES: u64 = 16 * MAX_REQUEST_BYTES as u64;

/// Serves `tools` until standard input ends.
pub(crate) async fn serve(tools: impl rmcp::ServerHandler) -> Result<(), Failure> {
    let (mut sender, requests) = futures::channel::mpsc::channel(16);
    std::thread::spawn(move || -> std::io::Result<()> {
        let mut stdin = std::io::stdin().lock();
        while let Some(line) = next_line(&mut stdin)? {
            match parse(line.trim_ascii()) {
                Ok(Some(message)) => futures::executor::block_on(sender.send(message))
                    .map_err(std::io::Error::other)?,
                Ok(None) => {}
                Err(refusal) => write(&refusal)?,
            }
        }
        Ok(())
    });
    let replies = futures::sink::unfold((), |(), message: ServerJsonRpcMessage| async move {
        tokio::task::spawn_blocking(move || write(&message)).await?
    });
    match tools.serve((Box::pin(replies), requests)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Failure::internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Failure::new(
            Code::McpHandshake,
            error.to_string(),
            "this command is for an MCP client to start",
        )),
    }
}

fn next_line(input: &mut impl BufRead) -> std::io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_LINE_BYTES
        && !line.ends_with(b"\n")
    {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// What can be told of a message that is not understood.
#[derive(Deserialize, Default)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

/// The message on a line, or the reply that refuses it.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Box<ServerJsonRpcMessage>> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let (code, failure) =
        match (line.len() <= MAX_REQUEST_BYTES).then(|| serde_json::from_slice(line)) {
            // This server asks nothing, so an error can only be an echo of its own.
            Some(Ok(ClientJsonRpcMessage::Error(_) | ClientJsonRpcMessage::Response(_))) => {
                return Ok(None);
            }
            Some(Ok(message)) => return Ok(Some(message)),
            Some(Err(_)) if line.is_empty() => return Ok(None),
            Some(Err(error)) if error.is_data() => {
                let hint = "send one object with `jsonrpc`, `id`, `method` and `params`";
                (
                    ErrorCode::INVALID_REQUEST,
                    Failure::new(Code::BadRequest, "this is no MCP request", hint),
                )
            }
            Some(Err(error)) => (ErrorCode::PARSE_ERROR, Failure::bad_json(error)),
            None => (ErrorCode::INVALID_REQUEST, Failure::request_too_large()),
        };
    match serde_json::from_slice(line).unwrap_or_default() {
        // Notifications and errors are never answered, or two peers could go on for ever.
        Envelope {
            id: None,
            method: Some(_),
            ..
        }
        | Envelope { error: Some(_), .. } => Ok(None),
        Envelope { id, .. } => {
            let error = ErrorData::new(code, failure.to_string(), Some(json!(failure)));
            Err(Box::new(ServerJsonRpcMessage::error(error, id)))
        }
    }
}

fn write(message: &ServerJsonRpcMessage) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    std::io::stdout().write_all(&line)
}
