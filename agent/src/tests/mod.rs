//! The agent against a scripted model, through the operations that a front end uses.

mod approval;
mod briefing;
mod bulk;
mod citing;
mod documents;
mod forbidden;
mod jobs;
mod library;
mod limits;
mod live;
mod provenance;
mod registry;
mod working;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use notegraph_answer::Failure;
use notegraph_indexer::testing::Scratch;
use notegraph_llm::provider::scripted::{ScriptedServer, Step};
use notegraph_query::Engine;
use serde_json::{Value, json};

use crate::ops::{
    Call, Caller, Service, {self},
};

const KILN: &str = "# Kiln\n\nThe kiln reaches 1240 degrees in nine hours.\n\n## Care\n\nSweep the shelves weekly.\n";
const NOTES: &[(&str, &str)] = &[
    ("Kiln.md", KILN),
    (
        "Glaze.md",
        "Celadon needs a reducing fire in the [[Kiln]].\n",
    ),
    (
        "Private/Accounts.md",
        "The marzipan account pays for the [[Kiln]].\n",
    ),
    (
        "Diary.md",
        "---\nai: deny\n---\nA marzipan kiln thought. ![[scan.png]]\n",
    ),
    ("scan.png", "marzipan"),
    (".notegraphignore", "Private/\n"),
];

struct Fixture {
    scratch: Scratch,
    service: Arc<Service>,
    model: ScriptedServer,
}

/// A finished run.
struct Ran {
    card: Value,
    events: Vec<Value>,
}

/// What the person does about an event: operations to call, each given the run's id.
type Acts = Vec<(&'static str, Value)>;

fn call(name: &str, arguments: Value) -> Step {
    Step::call(name, arguments)
}

fn create(path: &str, text: &str) -> Step {
    call("create", json!({"path": path, "text": text}))
}

fn read(note: &str) -> Step {
    call("read", json!({ "note": note }))
}

impl Fixture {
    fn new(more: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new(&[NOTES, more].concat());
        let engine =
            Engine::open_with(&scratch.root(), &scratch.home(), scratch.options()).unwrap();
        engine.refresh().unwrap();
        Self {
            scratch,
            service: Service::new(Arc::new(engine)),
            model: ScriptedServer::start([]),
        }
    }

    fn set(&self, key: &str, value: Value) {
        let mut settings = self.scratch.home().settings().unwrap();
        settings.set(key, serde_json::from_value(value).unwrap());
        settings.save().unwrap();
    }

    async fn as_caller(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Value,
    ) -> Result<Value, Failure> {
        ops::operation(name)?
            .call(Call::new(self.service.clone(), caller.clone()), arguments)
            .await
    }

    async fn person(&self, name: &str, arguments: Value) -> Value {
        self.as_caller(&Caller::person(), name, arguments)
            .await
            .unwrap()
    }

    fn request(&self, mut request: Value) -> Value {
        self.set("chat.context_tokens", json!(100_000));
        (request["chat"], request["chat_url"]) =
            ("compatible:test".into(), self.model.url().into());
        request
    }

    /// Runs the agent with nobody there, and returns its card.
    async fn alone(&self, request: Value, steps: impl IntoIterator<Item = Step>) -> Value {
        self.model.push(steps);
        self.person("agent", self.request(request)).await
    }

    async fn attended(
        &self,
        request: Value,
        steps: impl IntoIterator<Item = Step>,
        person: impl FnMut(&Value) -> Acts,
    ) -> Ran {
        self.model.push(steps);
        self.attend(self.request(request), person).await
    }

    async fn attend(&self, request: Value, mut person: impl FnMut(&Value) -> Acts) -> Ran {
        let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
        let call = Call::new(self.service.clone(), Caller::person())
            .heard_by(move |event| drop(sender.send(event)));
        let attend = async {
            let mut events: Vec<Value> = Vec::new();
            while let Some(event) = receiver.recv().await {
                events.push(event.clone());
                for (name, mut arguments) in person(&event) {
                    arguments["run"] = events[0]["run"].clone();
                    match name {
                        "approve" | "reject" => {
                            arguments["number"] = event["proposal"]["number"].clone()
                        }
                        "agent_reply" => arguments["question"] = event["id"].clone(),
                        _ => {}
                    }
                    self.person(name, arguments).await;
                }
            }
            events
        };
        let (card, events) =
            tokio::join!(ops::operation("agent").unwrap().call(call, request), attend);
        Ran {
            card: card.unwrap(),
            events,
        }
    }

    /// Runs with full access, before a person who turns down whatever needs approval.
    async fn full(&self, task: &str, steps: impl IntoIterator<Item = Step>) -> Ran {
        self.attended(
            json!({"task": task, "access": "full"}),
            steps,
            on("approval", "reject", json!({})),
        )
        .await
    }

    fn text(&self, path: &str) -> String {
        std::fs::read_to_string(self.scratch.root().join(path)).unwrap()
    }

    /// Every file in the vault and beside it, but for the home folder.
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        fn walk(folder: &Path, home: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
            for path in std::fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                if path.is_dir() && path != home && !path.is_symlink() {
                    walk(&path, home, files);
                } else if path.is_file() {
                    files.insert(path.display().to_string(), std::fs::read(&path).unwrap());
                }
            }
        }
        let mut files = BTreeMap::new();
        walk(
            self.scratch.root().parent().unwrap(),
            &self.scratch.home_dir(),
            &mut files,
        );
        files
    }

    fn sent(&self, text: &str) -> bool {
        self.model
            .requests()
            .iter()
            .any(|request| request.contains(text))
    }

    fn last_sent(&self, text: &str) -> bool {
        self.model.requests().last().unwrap().contains(text)
    }
}

/// A person who meets each event of one type with one operation.
fn on(kind: &'static str, operation: &'static str, arguments: Value) -> impl FnMut(&Value) -> Acts {
    move |event| {
        if event["type"] == kind {
            vec![(operation, arguments.clone())]
        } else {
            Vec::new()
        }
    }
}

impl Ran {
    fn all(&self, kind: &str) -> Vec<&Value> {
        self.events
            .iter()
            .filter(|event| event["type"] == kind)
            .collect()
    }

    /// For each call, the code of its error, the status of its edit, or `ok`.
    fn outcomes(&self) -> Vec<&str> {
        let results = self
            .all("tool_result")
            .into_iter()
            .map(|event| &event["result"]);
        results
            .map(|result| {
                result["error"]["code"]
                    .as_str()
                    .or(result["status"].as_str())
                    .unwrap_or("ok")
            })
            .collect()
    }
}
