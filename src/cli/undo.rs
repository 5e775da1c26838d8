//! `notegraph undo` and `notegraph redo`.

use notegraph_edit::history::History;

use super::output::notice;
use super::{Context, Outcome, Result, changes};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run, or the start of its id [default: the latest]
    run: Option<String>,
    /// Only the edits to this file, given by its path or name
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
}

pub(super) fn run(args: Args, context: &Context, back: bool) -> Result<Outcome> {
    let engine = context.text_engine()?;
    let (history, run, file) = (
        History::of(engine.vault()),
        args.run.as_deref(),
        args.file.as_deref(),
    );
    let travel = |file: Option<&str>| {
        if back {
            history.undo(run, file)
        } else {
            history.redo(run, file)
        }
    };
    let applied = match (
        travel(file),
        file.and_then(|name| engine.resolve_note(name).ok()),
    ) {
        (Err(notegraph_vault::Error::NothingTo(_)), Some(note)) => travel(Some(&note.path))?,
        (applied, _) => applied?,
    };
    if !context.json {
        notice(format!(
            "{}: {}",
            if back { "Undone" } else { "Redone" },
            applied.title
        ));
    }
    changes::conclude(
        context,
        &engine,
        &applied,
        if back { "redo" } else { "undo" },
    )
}
