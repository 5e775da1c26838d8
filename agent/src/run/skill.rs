//! The tool with which a model loads a skill.

use notegraph_answer::{Origin, Result};
use notegraph_edit::history::History;
use notegraph_ops::{Audience, Call, Effect, Op, Provenance, ToolView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::LoopContext;
use crate::library::skill_file;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wanted {
    name: String,
    file: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SkillText {
    path: String,
    text: String,
}

/// The `skill` operation.
pub(super) struct SkillOp;

impl Op for SkillOp {
    type Args = Wanted;
    type Output = SkillText;
    const NAME: &str = "skill";
    const DESCRIPTION: &str = "Load a skill, or a `file` that it names.";
    const EFFECT: Effect = Effect::read(Audience::Agent);
    const TOOL: ToolView = ToolView::FULL.in_core();

    fn is_offered(call: &Call) -> bool {
        !LoopContext::of(call).job.library.skills.is_empty()
    }

    fn run(call: &Call, args: Wanted) -> Result<SkillText> {
        let job = &LoopContext::of(call).job;
        let (path, file) = skill_file(
            job.vault(),
            &job.library.skills,
            &args.name,
            args.file.as_deref(),
        )?;
        History::of(job.vault()).record_reads(&job.run, [(path.clone(), file.hash)])?;
        Ok(SkillText {
            path,
            text: file.text,
        })
    }
}

impl Provenance for SkillText {
    fn origin(&self) -> Origin {
        Origin::notes([&self.path])
    }
}
