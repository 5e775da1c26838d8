//! Tools that the person's editor carries out. Each goes to it as a question, and its reply is the result.

use notegraph_answer::answer::EditorCommand;
use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_llm::provider::ToolSpec;
use notegraph_ops::{Access, AsyncOp, Audience, Call, Effect, Events, ToolView, WithOrigin};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::LoopContext;
use super::event::QuestionKind;

#[derive(Deserialize, JsonSchema)]
pub(super) struct OpenNote {
    note: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RunCommand {
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct EditorReply {
    editor: String,
}

/// A command may change notes, so a call that may only read has none.
fn commands(call: &Call) -> &[EditorCommand] {
    let editor = LoopContext::of(call).job.request.editor.as_ref();
    editor
        .filter(|_| call.caller.access != Access::Read)
        .map_or(&[], |editor| &editor.commands)
}

async fn ask_editor(call: &Call, tool: &str, subject: String) -> Result<EditorReply> {
    let context = LoopContext::of(call);
    let asked = context.job.ask(
        context.label.as_deref(),
        QuestionKind::Editor,
        tool.into(),
        vec![subject],
    );
    let nobody = || {
        Failure::new(
            Code::NobodyToAsk,
            "no editor is listening",
            "go on without it",
        )
    };
    Ok(EditorReply {
        editor: asked.await?.ok_or_else(nobody)?,
    })
}

/// The `open_note` operation.
pub(super) struct OpenNoteOp;

impl AsyncOp for OpenNoteOp {
    type Args = OpenNote;
    type Output = WithOrigin<EditorReply>;
    type Event = ();
    const NAME: &str = "open_note";
    const DESCRIPTION: &str = "Show a note in the person's editor.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        LoopContext::of(call).job.request.editor.is_some()
    }

    async fn run(call: Call, args: OpenNote, _: Events<()>) -> Result<WithOrigin<EditorReply>> {
        let resolving = LoopContext::of(&call)
            .job
            .blocking(move |engine| engine.resolve_note(&args.note));
        let path = resolving.await?.path;
        Ok(WithOrigin {
            origin: Origin::notes([&path]),
            value: ask_editor(&call, Self::NAME, path).await?,
        })
    }
}

/// The `run_command` operation.
pub(super) struct RunCommandOp;

impl AsyncOp for RunCommandOp {
    type Args = RunCommand;
    type Output = EditorReply;
    type Event = ();
    const NAME: &str = "run_command";
    const DESCRIPTION: &str = "Run one of the editor's commands";
    const EFFECT: Effect = Effect::change(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        let context = LoopContext::of(call);
        let editor = context.job.request.editor.as_ref();
        context.may_write && editor.is_some_and(|editor| !editor.commands.is_empty())
    }

    fn complete_spec(call: &Call, spec: &mut ToolSpec) {
        let listed: Vec<_> = commands(call)
            .iter()
            .map(|command| format!("`{}` ({})", command.id, command.name))
            .collect();
        spec.description = format!("{}: {}.", spec.description, listed.join(", "));
    }

    async fn run(call: Call, args: RunCommand, _: Events<()>) -> Result<EditorReply> {
        if commands(&call).iter().all(|command| command.id != args.id) {
            let message = format!("the person has not allowed the command `{}`", args.id);
            return Err(Failure::new(
                Code::BadArguments,
                message,
                "use one of those listed",
            ));
        }
        ask_editor(&call, Self::NAME, args.id).await
    }
}

notegraph_ops::declare_origin!(Origin::NONE => EditorReply);
