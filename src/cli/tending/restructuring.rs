//! `notegraph merge` and `notegraph extract`.

use notegraph_answer::Code;
use notegraph_ops::tending::restructuring::{Extract, ExtractOp, Merge, MergeOp};

use super::writing::WriteArgs;
use crate::cli::context::Person;
use crate::cli::{Context, Failure, Outcome, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct MergeArgs {
    /// The note that goes to the trash, by path or name
    from: String,
    /// The note that gets its text and properties
    into: String,
    #[command(flatten)]
    write: WriteArgs,
}

#[derive(clap::Args)]
pub(in crate::cli) struct ExtractArgs {
    /// The note and the heading of the section
    #[arg(value_name = "NOTE#HEADING")]
    section: String,
    /// The new note's path in the vault, or a folder [default: the heading's name, beside the note]
    new: Option<String>,
    /// Leave an embed of the new note, and not a link
    #[arg(long)]
    embed: bool,
    #[command(flatten)]
    write: WriteArgs,
}

pub(super) fn merge(args: MergeArgs, context: &Context) -> Result<Outcome> {
    let person = Person::at(context.text_engine()?);
    args.write.run(context, |options| {
        person.run::<MergeOp>(Merge {
            from: args.from.clone(),
            into: args.into.clone(),
            options,
        })
    })
}

pub(super) fn extract(args: ExtractArgs, context: &Context) -> Result<Outcome> {
    let Some((note, heading)) = args.section.split_once('#') else {
        let message = format!("`{}` names no heading", args.section);
        return Err(Failure::new(
            Code::BadRequest,
            message,
            "write it in quotes as \"Note#Heading\"",
        ));
    };
    let person = Person::at(context.text_engine()?);
    args.write.run(context, |options| {
        person.run::<ExtractOp>(Extract {
            note: note.to_owned(),
            heading: heading.to_owned(),
            new: args.new.clone(),
            embed: args.embed,
            options,
        })
    })
}
