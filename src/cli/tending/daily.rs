//! `notegraph daily`.

use notegraph_ops::tending::daily::{AppendDaily, AppendDailyOp, Daily, DailyOp};

use super::writing::WriteArgs;
use crate::cli::context::{Person, print_json};
use crate::cli::output::notice;
use crate::cli::{Context, Outcome, Result, read};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  notegraph daily yesterday
  notegraph daily --append '- Rang the plumber' --heading Log
  notegraph daily 'next Monday' --create")]
pub(in crate::cli) struct Args {
    /// A date, or words such as `yesterday` or `last Friday` [default: today]
    day: Vec<String>,
    /// Add this text, and make the note from the vault's template if there is none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "edit")]
    append: Option<String>,
    /// Add it at the end of the section under this heading
    #[arg(long, requires = "append")]
    heading: Option<String>,
    /// Only make the note, if there is none
    #[arg(long, group = "edit")]
    create: bool,
    /// Show the diffs and change nothing
    #[arg(long, requires = "edit")]
    dry_run: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let person = Person::at(context.text_engine()?);
    let day = (!args.day.is_empty()).then(|| args.day.join(" "));
    if args.create || args.append.is_some() {
        let write = WriteArgs {
            dry_run: args.dry_run,
            yes: false,
        };
        return write.run(context, |options| {
            person.run::<AppendDailyOp>(AppendDaily {
                text: args.append.clone(),
                day: day.clone(),
                heading: args.heading.clone(),
                options,
            })
        });
    }
    let daily = person.run::<DailyOp>(Daily { day })?;
    match &daily.note {
        _ if context.json => print_json(&daily)?,
        Some(note) => read::print_text(&note.text)?,
        None => notice(format!(
            "There is no note for {}. `--create` makes {}.",
            daily.day, daily.path
        )),
    }
    Ok(Outcome::found(daily.note.is_some()))
}
