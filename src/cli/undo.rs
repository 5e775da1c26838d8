//! `notegraph undo` and `notegraph redo`.

use notegraph_ops::runs::{RedoOp, UndoArgs, UndoOp};

use super::context::Person;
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
    let person = Person::at(context.text_engine()?);
    let args = UndoArgs {
        run: args.run,
        file: args.file,
    };
    let (applied, done, opposite) = if back {
        (person.run::<UndoOp>(args)?, "Undone", "redo")
    } else {
        (person.run::<RedoOp>(args)?, "Redone", "undo")
    };
    if !context.json {
        notice(format!("{done}: {}", applied.title));
    }
    changes::report(context, &applied, opposite)
}
