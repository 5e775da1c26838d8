//! `notegraph conversations`.

use std::io::Write;

use notegraph_agent::conversation::{Conversations, Summary, Transcript};
use notegraph_vault::Vault;
use serde::Serialize;

use super::output::{BOLD, DIM, count, notice, plain};
use super::{Context, Outcome, Result};

#[derive(clap::Args)]
#[command(
    after_help = "A conversation goes by its id, its name, or `last`. Go on with one: notegraph ask --resume NAME"
)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them, the latest first (the default)
    List,
    /// List those that hold all of these words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Print one as Markdown, with its sources as links
    #[command(visible_alias = "show")]
    Export { conversation: String },
    /// Name one
    Rename { conversation: String, name: String },
    /// Delete some for good
    Delete {
        #[arg(required = true)]
        conversations: Vec<String>,
    },
}

#[derive(Serialize)]
struct Listed {
    conversations: Vec<Summary>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let saved = Conversations::at(Vault::open(&context.root()?, &context.home)?.data_dir());
    let (conversations, done) = match args.action.unwrap_or(Action::List) {
        Action::List => return list(context, &saved, ""),
        Action::Search { words } => return list(context, &saved, &words.join(" ")),
        Action::Export { conversation } => {
            return export(context, &saved.transcript(&conversation)?).map(|()| Outcome::Done);
        }
        Action::Rename { conversation, name } => {
            let mut conversation = saved.open(&conversation)?;
            conversation.rename(&name)?;
            (vec![conversation.transcript().summary], "Named")
        }
        Action::Delete { conversations } => {
            // All are looked up first, so that a slip in one name deletes nothing.
            let ids = conversations
                .iter()
                .map(|name| Ok(saved.transcript(name)?.summary.id));
            let ids = ids.collect::<Result<std::collections::BTreeSet<_>>>()?;
            (
                ids.iter()
                    .map(|id| Ok(saved.delete(id)?))
                    .collect::<Result<_>>()?,
                "Deleted",
            )
        }
    };
    context.print(&Listed { conversations }, |out, listed| {
        listed.conversations.iter().try_for_each(|summary| {
            writeln!(out, "{done} {}: {}", summary.id, plain(&summary.name))
        })
    })?;
    Ok(Outcome::Done)
}

pub(super) fn list(context: &Context, saved: &Conversations, search: &str) -> Result<Outcome> {
    let listed = Listed {
        conversations: saved.list(search)?,
    };
    context.print(&listed, |out, listed| {
        listed.conversations.iter().try_for_each(
            |Summary {
                 id,
                 name,
                 updated,
                 questions,
                 ..
             }| {
                let when = updated
                    .to_zoned(jiff::tz::TimeZone::system())
                    .strftime("%Y-%m-%d %H:%M");
                writeln!(
                    out,
                    "{id}  {DIM}{when}{DIM:#}  {BOLD}{}{BOLD:#}  {DIM}({}){DIM:#}",
                    plain(name),
                    count(*questions, "question")
                )
            },
        )
    })?;
    if listed.conversations.is_empty() {
        notice("No conversations found.");
    }
    Ok(Outcome::found(!listed.conversations.is_empty()))
}

pub(super) fn export(context: &Context, transcript: &Transcript) -> Result<()> {
    context.print(transcript, |out, transcript| {
        write!(out, "{}", plain(&transcript.to_markdown()))
    })
}
