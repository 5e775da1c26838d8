//! `notegraph move`.

use notegraph_ops::edits::files::{Move, MoveOp};

use super::context::Person;
use super::{Context, Outcome, Result, changes};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A note (by path or name), attachment or folder; or `Note#Heading` to rename a heading
    from: String,
    /// Its new path in the vault, a folder to put it in, or the new heading
    to: String,
    /// Show the diffs and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let Args { from, to, dry_run } = args;
    let person = Person::at(context.text_engine()?);
    changes::show_edit(context, &person.run::<MoveOp>(Move { from, to, dry_run })?)
}
