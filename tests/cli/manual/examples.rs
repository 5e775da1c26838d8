//! Runs the commands of the README and of Getting started, in order, on a copy of the example vault.

use std::path::PathBuf;
use std::process::Command;

use notegraph_agent::provider::scripted::{ScriptedServer, Step};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use serde_json::json;

use super::{events, in_repository};
use crate::harness::{Ran, Sandbox};
use crate::terminal::Terminal;

/// Commands that build or install the program, and so cannot run inside its tests. They are run by
/// `packaging/check_installs.py`, `.github/workflows/test.yml` and `.ci/run`, in this order.
const RUN_ELSEWHERE: [&str; 3] = [
    "uv tool install ./FILE.whl",
    "cargo install --locked --path .",
    "cargo test",
];
const ADDED_LINE: &str = "Ordered new elements.";

/// A command, and what the page shows it printing.
struct Example {
    command: String,
    output: Option<String>,
}

/// The lines of a page's `sh` blocks, its `console` blocks, and the commands within its text and tables.
fn examples(page: &str) -> Vec<Example> {
    let without_output = |command: &str| Example {
        command: command.to_owned(),
        output: None,
    };
    let mut examples = Vec::new();
    let mut language = String::new();
    let mut block = String::new();
    for event in events(&in_repository(page)) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                language = name.into_string();
                block.clear();
            }
            Event::Text(text) => block.push_str(&text),
            Event::End(TagEnd::CodeBlock) if language == "sh" => {
                examples.extend(block.lines().map(without_output));
            }
            Event::End(TagEnd::CodeBlock) if language == "console" => {
                let (typed, printed) = block.split_once('\n').unwrap();
                examples.push(Example {
                    command: typed.strip_prefix("$ ").unwrap().to_owned(),
                    output: Some(printed.to_owned()),
                });
            }
            Event::Code(code) if code.split(' ').next() == Some("notegraph") => {
                examples.push(without_output(&code));
            }
            _ => {}
        }
    }
    examples
}

/// Someone who follows a page. A scripted server stands in for the chat model, and a script for the browser.
struct Reader {
    vault: Sandbox,
    folder: PathBuf,
    model: ScriptedServer,
}

impl Reader {
    /// Starts in a clone of the repository, as the README does.
    fn new() -> Self {
        let vault = Sandbox::with_models(&[]);
        let mut copy = Command::new("cp");
        copy.arg("-R").arg(in_repository("examples/vault/."));
        assert!(copy.arg(vault.root()).status().unwrap().success());
        // The pages do not assume that Obsidian has opened the vault.
        std::fs::remove_dir(vault.root().join(".obsidian")).unwrap();

        let programs = vault.home_dir().join("bin");
        crate::outside::script(&programs.join("xdg-open"), "");
        let program = env!("CARGO_BIN_EXE_notegraph");
        std::os::unix::fs::symlink(program, programs.join("notegraph")).unwrap();
        Self {
            vault,
            folder: in_repository(""),
            model: ScriptedServer::start([]),
        }
    }

    /// `line`, as a shell runs it. It finds no programs but the reader's own.
    fn shell(&self, line: &str) -> Command {
        let sandboxed = self.vault.command(&[]);
        let variables = sandboxed.get_envs();
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", &format!("exec {line}")])
            .current_dir(&self.folder)
            .env_clear()
            .envs(variables.filter_map(|(name, value)| Some((name, value?))))
            .env("PATH", self.vault.home_dir().join("bin"));
        shell
    }

    fn follow(&mut self, example: &Example) {
        let line = example.command.as_str();
        match line {
            _ if RUN_ELSEWHERE.contains(&line) => {}
            "cd ~/Notes" => self.folder = self.vault.root(),
            "notegraph" => self.open_web_app(line),
            "notegraph config setup" => self.answer_setup(line),
            "notegraph config setup ollama:gemma3" => {
                self.model.push([Step::text("ready")]);
                self.succeed(&format!("{line} --url {}", self.model.url()));
            }
            _ if line.starts_with("notegraph agent ") => self.approve_edit(line),
            _ => {
                let printed = self.succeed(line);
                if let Some(shown) = &example.output {
                    assert_eq!(&printed, shown, "{line}");
                }
            }
        }
    }

    fn succeed(&self, line: &str) -> String {
        let ran = Ran::of(self.shell(line), "");
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.stdout
    }

    fn open_web_app(&self, line: &str) {
        let mut terminal = Terminal::run(self.shell(line));
        // Outside a vault, it asks for one.
        terminal.type_line(self.vault.root().to_str().unwrap());
        terminal.read_to("web app:");
        let address = terminal.read_to("\n");
        let client = reqwest::blocking::Client::builder().no_proxy().build();
        let page = client.unwrap().get(address.trim()).send().unwrap();
        assert!(page.text().unwrap().contains("<title>notegraph"));
    }

    fn answer_setup(&self, line: &str) {
        self.model.push([Step::text("ready")]);
        let mut terminal = Terminal::run(self.shell(line));
        terminal.read_to("Provider, by number or name: ");
        terminal.type_line("compatible");
        terminal.read_to("/v1: ");
        terminal.type_line(self.model.url());
        terminal.read_to("shown): ");
        terminal.type_secret("a-key");
        terminal.read_to("Model, by number or name: ");
        terminal.type_line("1");
        terminal.read_to("Saved.");
    }

    fn approve_edit(&self, line: &str) {
        let edit = json!({"path": "Kiln.md", "text": ADDED_LINE});
        self.model
            .push([Step::call("append", edit), Step::text("I added it.")]);
        let mut terminal = Terminal::run(self.shell(line));
        terminal.read_to("Apply this?");
        assert!(!self.kiln().contains(ADDED_LINE));
        terminal.type_line("y");
        terminal.read_to("Undo with");
    }

    fn kiln(&self) -> String {
        std::fs::read_to_string(self.vault.root().join("Kiln.md")).unwrap()
    }
}

fn read_through(page: &str) -> Reader {
    let mut reader = Reader::new();
    for example in examples(page) {
        println!("$ {}", example.command);
        reader.follow(&example);
    }
    reader
}

#[test]
fn the_commands_of_the_readme_work() {
    let reader = read_through("README.md");
    assert_eq!(reader.vault.json(&["status"])["pending"], 0);
}

#[test]
fn the_commands_of_getting_started_work() {
    let reader = read_through("docs/getting-started.md");
    assert!(reader.kiln().contains(ADDED_LINE));
    let history = reader.vault.run(&["history"]).stdout;
    let latest = history.lines().next().unwrap();
    assert!(latest.ends_with("undone"), "{history}");
}
