//! `watch`, `serve` and `mcp`, as running processes.

mod approval;
mod chats;
mod choices;
mod clients;
mod commands;
mod editor;
mod generated;
mod hidden;
mod http;
mod mcp;
mod processes;
mod queueing;
mod remote;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::Sandbox;

pub const NOTES: &[(&str, &str)] = &[
    (
        "Kiln.md",
        "# Kiln\nFire slowly. See [[Glaze]] and ![[cone.svg]].\n\n## Cooling\nWait a day.\n",
    ),
    ("Glaze.md", "Celadon needs a reducing flame."),
    ("bread.md", "spelt"),
    ("img/cone.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
];

/// A command that goes on until it is dropped, and prints lines of JSON.
pub struct Running {
    pub child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Running {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(args);
        command.arg("--vault").arg(sandbox.root());
        // Windows lets nobody move the folder in which a program runs.
        let beside_the_vault = sandbox.root().with_file_name("elsewhere");
        std::fs::create_dir_all(&beside_the_vault).unwrap();
        command.current_dir(beside_the_vault);
        Self::of(command)
    }

    pub fn of(mut command: std::process::Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self {
            stdout: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }

    /// An `mcp` that has shaken hands.
    pub fn mcp(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut mcp = Self::start(sandbox, &[&["mcp"], args].concat());
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(
            mcp.ask(rpc("initialize", hello))["result"]["serverInfo"]["name"],
            "notegraph"
        );
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    pub fn next_line(&mut self) -> Value {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"))
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    pub fn ask(&mut self, line: impl std::fmt::Display) -> Value {
        self.send(line);
        self.next_line()
    }

    /// What a tool gives, or its error.
    pub fn tool(&mut self, name: &str, arguments: Value) -> Value {
        self.ask(tool_call(name, arguments))["result"]["structuredContent"].take()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn rpc(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn tool_call(name: &str, arguments: Value) -> Value {
    rpc("tools/call", json!({"name": name, "arguments": arguments}))
}

/// A `serve` on a free port, past its first scan.
pub struct Served {
    pub process: Running,
    pub url: String,
    pub token: String,
    pub tools_token: String,
    /// The port for a proxy, with `--url`.
    pub proxy_port: Option<u16>,
    client: Client,
}

impl Served {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut process = Running::start(
            sandbox,
            &[&["serve", "--json", "--port", "0"], args].concat(),
        );
        let line = process.next_line();
        let [url, token, tools_token] =
            ["url", "token", "tools_token"].map(|key| line[key].as_str().unwrap().to_owned());
        let served = Self {
            process,
            url,
            token,
            tools_token,
            proxy_port: serde_json::from_value(line["proxy_port"].clone()).unwrap(),
            client: Client::builder().no_proxy().build().unwrap(),
        };
        notegraph_indexer::testing::eventually(|| {
            served.call("status", json!({}))["watching"] != "starting"
        });
        served
    }

    /// A request without a token.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn post(&self, token: &str, name: &str) -> RequestBuilder {
        self.request(Method::POST, &format!("/api/{name}"))
            .bearer_auth(token)
    }

    /// What an operation gives the person, or its error.
    pub fn call(&self, name: &str, arguments: Value) -> Value {
        self.post(&self.token, name)
            .json(&arguments)
            .send()
            .unwrap()
            .json()
            .unwrap()
    }

    /// The reply to one message at `/mcp`.
    pub fn mcp(&self, token: &str, message: &Value) -> Value {
        let request = self.request(Method::POST, "/mcp").bearer_auth(token);
        request
            .header("accept", "application/json, text/event-stream")
            .json(message)
            .send()
            .unwrap()
            .json()
            .unwrap()
    }
}

/// The text of a file in the vault.
pub fn text_of(sandbox: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(sandbox.root().join(path)).unwrap()
}

pub fn first_path(results: &Value) -> &str {
    results["hits"][0]["path"].as_str().unwrap_or_default()
}
