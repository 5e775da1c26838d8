//! Carries tool calls from the `notegraph mcp --relay` that an engine starts to the run that started
//! the engine: one loopback connection and one line of JSON each way, with a token from a private file.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use crate::MAX_REQUEST_BYTES;
use crate::provider::{ToolResult, ToolSpec};

/// How to reach a run, and the tools that it offers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Relay {
    port: u16,
    token: String,
    /// The tools, in the order in which they are listed.
    pub tools: Vec<ToolSpec>,
}

#[derive(Serialize, Deserialize)]
struct Request {
    token: String,
    name: String,
    arguments: Value,
}

/// A call that waits for its result.
pub(super) struct Relayed {
    pub name: String,
    pub arguments: Value,
    pub result: oneshot::Sender<ToolResult>,
}

/// The run's end of a relay. It closes when dropped.
pub(super) struct Listener {
    pub calls: mpsc::UnboundedReceiver<Relayed>,
    _task: JoinSet<()>,
}

impl Relay {
    /// Reads the file that a run wrote for its engine.
    pub fn open(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(file)?)?)
    }

    /// Has the run call a tool, which may take as long as the person does.
    pub async fn call(&self, name: &str, arguments: Value) -> io::Result<ToolResult> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).await?;
        send(
            &mut stream,
            &Request {
                token: self.token.clone(),
                name: name.into(),
                arguments,
            },
        )
        .await?;
        receive(&mut stream).await
    }

    pub(super) async fn listen(tools: &[ToolSpec]) -> io::Result<(Self, Listener)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let relay = Self {
            port: listener.local_addr()?.port(),
            token: blake3::hash(&secret).to_string(),
            tools: tools.to_vec(),
        };
        let token = blake3::hash(relay.token.as_bytes());
        let (sender, calls) = mpsc::unbounded_channel();
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                while connections.try_join_next().is_some() {}
                connections.spawn(serve(stream, token, sender.clone()));
            }
        });
        Ok((relay, Listener { calls, _task: task }))
    }
}

/// Tokens are compared as hashes, whose comparison takes constant time.
async fn serve(
    mut stream: TcpStream,
    token: blake3::Hash,
    calls: mpsc::UnboundedSender<Relayed>,
) -> Option<()> {
    let Request {
        name, arguments, ..
    } = receive(&mut stream)
        .await
        .ok()
        .filter(|request: &Request| blake3::hash(request.token.as_bytes()) == token)?;
    let (result, done) = oneshot::channel();
    calls
        .send(Relayed {
            name,
            arguments,
            result,
        })
        .ok()?;
    send(&mut stream, &done.await.ok()?).await.ok()
}

async fn send(stream: &mut TcpStream, message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    stream.write_all(line.as_bytes()).await
}

async fn receive<T: DeserializeOwned>(stream: &mut TcpStream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream.take(2 * MAX_REQUEST_BYTES as u64))
        .read_until(b'\n', &mut line)
        .await?;
    Ok(serde_json::from_slice(&line)?)
}
