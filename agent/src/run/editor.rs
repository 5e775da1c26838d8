//! Tools that the person's editor carries out. Each goes to it as a question, and its reply is the result.

use serde::Deserialize;
use serde_json::{Value, json};

use super::event::QuestionKind;
use super::job::Result;
use super::tools::{bad_arguments, own_tool, parse};
use super::worker::Worker;
use crate::answer::EditorCommand;
use crate::ops::Failure;
use crate::provider::ToolSpec;

#[derive(Deserialize)]
struct OpenNote {
    note: String,
}

#[derive(Deserialize)]
struct RunCommand {
    id: String,
}

impl Worker<'_> {
    /// A command may change notes, so a run that only reads has none.
    fn editor_commands(&self) -> &[EditorCommand] {
        self.job
            .request
            .editor
            .as_ref()
            .filter(|_| self.may_write && !self.job.is_read_only())
            .map_or(&[], |editor| &editor.commands)
    }

    pub fn editor_tools(&self) -> Vec<ToolSpec> {
        let (text, mut tools) = (json!({"type": "string"}), Vec::new());
        if self.job.request.editor.is_some() {
            tools.push(own_tool(
                "open_note",
                "Show a note in the person's editor.",
                json!({"note": text}),
                &["note"],
            ));
        }
        let listed: Vec<_> = self
            .editor_commands()
            .iter()
            .map(|it| format!("`{}` ({})", it.id, it.name))
            .collect();
        if !listed.is_empty() {
            let description = format!("Run one of the editor's commands: {}.", listed.join(", "));
            tools.push(own_tool(
                "run_command",
                &description,
                json!({"id": text}),
                &["id"],
            ));
        }
        tools
    }

    pub async fn use_editor(&self, tool: &str, arguments: Value) -> Result<Value> {
        let subject = if tool == "open_note" {
            let OpenNote { note } = parse(arguments)?;
            self.job
                .blocking(move |engine| engine.resolve_note(&note))
                .await?
                .path
        } else {
            let RunCommand { id } = parse(arguments)?;
            if !self
                .editor_commands()
                .iter()
                .any(|command| command.id == id)
            {
                return Err(bad_arguments(format!(
                    "the person has not allowed the command `{id}`"
                )));
            }
            id
        };
        let reply = self
            .job
            .ask(
                self.label.as_deref(),
                QuestionKind::Editor,
                tool.into(),
                vec![subject],
            )
            .await?;
        let nobody = || {
            Failure::new(
                "nobody_to_ask",
                "no editor is listening",
                "go on without it",
            )
        };
        Ok(json!({"editor": reply.ok_or_else(nobody)?}))
    }
}
