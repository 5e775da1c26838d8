//! `notegraph tags`.

use std::io::Write;

use notegraph_ops::Nothing;
use notegraph_ops::tending::tags::{RenameTag, RenameTagOp, SuggestTags, SuggestTagsOp, TagsOp};

use super::writing::WriteArgs;
use crate::cli::context::{Person, answer_lines};
use crate::cli::output::{DIM, notice, plain};
use crate::cli::{Context, Outcome, Result};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the tags with their counts (the default)
    List,
    /// Rename a tag in every note, with those nested under it; or merge it into another
    #[command(visible_alias = "merge")]
    Rename {
        /// The tag
        old: String,
        /// Its new name, or a tag to merge it into
        new: String,
        #[command(flatten)]
        write: WriteArgs,
    },
    /// Suggest tags for a note, from the vault's own
    Suggest {
        /// The note's path or name
        #[arg(required_unless_present = "stdin", conflicts_with = "stdin")]
        note: Option<String>,
        /// The most tags to show [default: 5]
        #[arg(long, short = 'n', value_name = "N")]
        limit: Option<usize>,
        /// Read a note per line, and print a line of JSON for each
        #[arg(long)]
        stdin: bool,
    },
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    match args.action.unwrap_or(Action::List) {
        Action::List => list(context),
        Action::Rename { old, new, write } => {
            let person = Person::at(context.text_engine()?);
            write.run(context, |options| {
                person.run::<RenameTagOp>(RenameTag {
                    old: old.clone(),
                    new: new.clone(),
                    options,
                })
            })
        }
        Action::Suggest { note, limit, .. } => suggest(note, limit, context),
    }
}

fn list(context: &Context) -> Result<Outcome> {
    let list = Person::at(context.text_engine()?).run::<TagsOp>(Nothing {})?;
    context.print(&list, |out, list| {
        let mut tags = list.tags.iter();
        tags.try_for_each(|it| writeln!(out, "{:6}  {}", it.count, plain(&it.tag)))
    })?;
    for pair in list.alike.iter().filter(|_| !context.json) {
        let (tag, into) = (&pair.tag.tag, &pair.into.tag);
        notice(format!(
            "`{tag}` looks like `{into}`. To merge them: notegraph tags rename {tag} {into}"
        ));
    }
    if list.tags.is_empty() {
        notice("No note has a tag.");
    }
    Ok(Outcome::found(!list.tags.is_empty()))
}

/// Without a `note`, they are read from standard input.
fn suggest(note: Option<String>, limit: Option<usize>, context: &Context) -> Result<Outcome> {
    let person = Person::at(context.engine()?);
    let suggest = |note: &str| {
        person.run::<SuggestTagsOp>(SuggestTags {
            note: note.to_owned(),
            limit,
        })
    };
    let Some(note) = note else {
        return answer_lines(suggest);
    };
    let suggested = suggest(&note)?;
    context.print(&suggested, |out, suggested| {
        suggested.tags.iter().try_for_each(|it| {
            writeln!(
                out,
                "{}  {DIM}({:.2}) {}{DIM:#}",
                plain(&it.tag),
                it.score,
                plain(&it.reason)
            )
        })
    })?;
    if suggested.tags.is_empty() {
        notice("None of the vault's tags suits it.");
    }
    Ok(Outcome::found(!suggested.tags.is_empty()))
}
