//! Runs a model's calls. Whatever goes wrong with one goes back to the model as its result.

use notegraph_edit::history::History;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::event::{Happening, QuestionKind};
use super::job::Result;
use super::witness::notes_named;
use super::worker::Worker;
use crate::conversation::Entry;
use crate::library::skill_file;
use crate::ops::{self, Caller, Failure, Operation, Risk};
use crate::outside;
use crate::provider::{ToolCall, ToolResult, ToolSpec};

/// Operations that this agent has beyond those of MCP: the rest of the reading ones, which tidying a
/// vault needs, and memory and skills, of which a connected agent has its own.
const ALSO: [&str; 6] = [
    "path",
    "orphans",
    "broken",
    "duplicates",
    "remember",
    "save_skill",
];
/// The most calls that are run of one reply.
const MAX_CALLS: usize = 50;

#[derive(Deserialize)]
struct AskUser {
    question: String,
    #[serde(default)]
    options: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct LoadSkill {
    name: String,
    file: Option<String>,
}

/// A tool that only the loop has, since it needs the person or the run.
pub(super) fn own_tool(
    name: &str,
    description: &str,
    properties: Value,
    required: &[&str],
) -> ToolSpec {
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec {
        name: name.into(),
        description: description.into(),
        parameters,
    }
}

pub(super) fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(bad_arguments)
}

pub(super) fn bad_arguments(cause: impl ToString) -> Failure {
    let message = format!("bad arguments: {:.300}", cause.to_string());
    Failure::new(
        "bad_arguments",
        message,
        "call it again with a JSON object that fits its schema",
    )
}

impl Worker<'_> {
    fn caller(&self) -> Caller {
        self.job.call(&self.part, self.may_write).caller
    }

    pub fn offered(&self) -> Vec<ToolSpec> {
        let also = ALSO
            .into_iter()
            .chain(outside::set_up(self.job.vault()))
            .flat_map(ops::operation)
            .filter(|op| self.may_write || op.risk == Risk::Read);
        let mut tools: Vec<_> = ops::tools(&self.caller())
            .chain(also)
            .map(Operation::tool_spec)
            .collect();
        let text = json!({"type": "string"});
        let question = json!({"question": text, "options": {"type": "array", "items": text}});
        tools.push(own_tool(
            "ask_user",
            "Ask the person what only they can decide.",
            question,
            &["question"],
        ));
        if !self.job.library.skills.is_empty() {
            let description = "Load a skill, or a `file` that it names.";
            tools.push(own_tool(
                "skill",
                description,
                json!({"name": text, "file": text}),
                &["name"],
            ));
        }
        tools.extend(
            self.consult_tool()
                .into_iter()
                .chain(self.delegate_tool())
                .chain(self.editor_tools()),
        );
        tools.extend(self.look_tool());
        tools
    }

    pub async fn use_tools(&mut self, calls: &[ToolCall]) -> Result<()> {
        let (mut results, mut notes) = (Vec::new(), Vec::new());
        for (
            at,
            ToolCall {
                id,
                name,
                arguments: text,
            },
        ) in calls.iter().enumerate()
        {
            if self.job.control.cancel.is_cancelled() {
                break;
            }
            let arguments = if text.trim().is_empty() {
                Ok(json!({}))
            } else {
                serde_json::from_str(text)
            };
            let shown = arguments
                .as_ref()
                .map_or_else(|_| text.as_str().into(), Value::clone);
            self.tell(Happening::ToolCall {
                id: id.clone(),
                name: name.clone(),
                arguments: shown,
            });
            let result = match arguments {
                _ if at >= MAX_CALLS => {
                    let message = format!("only {MAX_CALLS} calls of one reply are run");
                    Err(Failure::new(
                        "too_many_calls",
                        message,
                        "make this call again",
                    ))
                }
                Ok(arguments) => self.use_tool(name, arguments).await,
                Err(error) => Err(bad_arguments(error)),
            };
            let is_error = result.is_err();
            let result = result
                .unwrap_or_else(|failure| json!({"error": failure.shown_to(ops::Role::Tool)}));
            notes.extend(
                notes_named(self.job.vault(), &result)
                    .into_iter()
                    .chain(self.drawn.drain(..)),
            );
            let content = result.to_string();
            results.push(ToolResult {
                call_id: id.clone(),
                name: name.clone(),
                content,
                is_error,
            });
            self.tell(Happening::ToolResult {
                id: id.clone(),
                name: name.clone(),
                is_error,
                result,
            });
        }
        Ok(self.conversation.push(Entry::Results {
            results,
            notes,
            images: std::mem::take(&mut self.shown),
        })?)
    }

    async fn use_tool(&mut self, name: &str, arguments: Value) -> Result<Value> {
        self.has_other_grounds |=
            !["search", "read", "evidence", "web_search", "fetch"].contains(&name);
        let is_offered = self.tools.iter().any(|tool| tool.name == name);
        let mut result = match name {
            "ask_user" => self.ask_user(parse(arguments)?).await,
            "skill" if is_offered => self.load_skill(parse(arguments)?),
            "look" if is_offered => self.look(parse(arguments)?),
            "consult" if is_offered => self.consult(parse(arguments)?).await,
            "delegate" if is_offered => self.delegate(parse(arguments)?).await,
            "open_note" | "run_command" if is_offered => self.use_editor(name, arguments).await,
            _ if outside::set_up(self.job.vault()).contains(&name) => {
                self.reach(ops::operation(name)?, arguments).await
            }
            _ if ALSO.contains(&name) => self.operate(ops::operation(name)?, arguments).await,
            _ => {
                self.operate(ops::tool(name, &self.caller())?, arguments)
                    .await
            }
        }?;
        self.give_ids(name, &mut result)?;
        Ok(result)
    }

    async fn ask_user(&self, AskUser { question, options }: AskUser) -> Result<Value> {
        let asked = self.job.ask(
            self.label.as_deref(),
            QuestionKind::Model,
            question,
            options.unwrap_or_default(),
        );
        let hint = "take the safest course, or stop, and say in your report what you need to know";
        let reply = asked
            .await?
            .ok_or_else(|| Failure::new("nobody_to_ask", "nobody is there to answer", hint))?;
        Ok(json!({ "reply": reply }))
    }

    fn load_skill(&mut self, LoadSkill { name, file }: LoadSkill) -> Result<Value> {
        let (path, file) = skill_file(
            self.job.vault(),
            &self.job.library.skills,
            &name,
            file.as_deref(),
        )?;
        History::of(self.job.vault()).record_reads(&self.job.run, [(path.clone(), file.hash)])?;
        self.drawn.push(path.clone());
        Ok(json!({"path": path, "text": file.text}))
    }

    async fn operate(&mut self, operation: &Operation, mut arguments: Value) -> Result<Value> {
        if operation.risk == Risk::Read || !self.may_write {
            return operation
                .call_as_tool(self.job.call(&self.part, self.may_write), arguments)
                .await;
        }
        self.cite_as_links(operation.name, &mut arguments).await?;
        self.job
            .edit(self.label.as_deref(), &self.part, operation, arguments)
            .await
    }
}
