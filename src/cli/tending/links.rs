//! `notegraph link --all`.

use std::io::Write;

use notegraph_ops::tending::links::{AddLinks, AddLinksOp, HowMany, MissingLinksOp, NewLink};

use super::writing::WriteArgs;
use crate::cli::context::Person;
use crate::cli::output::{DIM, link, notice, plain};
use crate::cli::{Context, Outcome, Result, changes};

/// Lists the vault's best missing links, and makes those that are chosen. `--yes` and `--dry-run` choose all.
pub(in crate::cli) fn run(
    limit: Option<usize>,
    write: WriteArgs,
    context: &Context,
) -> Result<Outcome> {
    let person = Person::at(context.engine()?);
    let missing = person.run::<MissingLinksOp>(HowMany { limit })?;
    let takes_all = (write.yes || write.dry_run) && !missing.links.is_empty();
    let chosen = if takes_all {
        missing.links
    } else {
        context.print(&missing, |out, missing| {
            for (number, it) in (1..).zip(&missing.links) {
                let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
                let [from, to] = [&it.from, &it.to].map(|path| link(person.root(), path));
                writeln!(out, "{number:3}  {from}{line} -> {to}")?;
                writeln!(out, "     {DIM}{}{DIM:#}", plain(&it.reason))?;
            }
            Ok(())
        })?;
        if missing.links.is_empty() {
            notice("No links seem to be missing.");
            return Ok(Outcome::NothingFound);
        }
        changes::choose(
            context,
            "Link",
            missing.links,
            "To make them all: add --yes.",
        )?
    };
    if chosen.is_empty() {
        return Ok(Outcome::Done);
    }
    let links: Vec<NewLink> = chosen.into_iter().map(NewLink::from).collect();
    write.run(context, |options| {
        person.run::<AddLinksOp>(AddLinks {
            links: links.clone(),
            options,
        })
    })
}
