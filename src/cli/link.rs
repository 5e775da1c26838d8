//! `notegraph link`.

use std::io::Write;

use notegraph_answer::Code;
use notegraph_ops::graph::AboutNote;
use notegraph_ops::linking::{LinkArgs, LinkChoices, LinkChoicesOp, LinkOp};

use super::context::Person;
use super::output::{DIM, link, notice, plain};
use super::{Context, Failure, Outcome, Result, changes};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The note's path or name
    note: String,
    /// Notes to link it to: where it mentions them, else under "Related". With none, choose from a list
    targets: Vec<String>,
    /// Link every unlinked mention: in the note, and of it in other notes
    #[arg(long, conflicts_with = "targets")]
    mentions: bool,
    /// Add the targets to this property instead, as a typed link
    #[arg(long = "as", value_name = "RELATION", requires = "targets")]
    relation: Option<String>,
    /// Show the diffs and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let is_choosing = args.targets.is_empty() && !args.mentions;
    let person = Person::at(if is_choosing {
        context.engine()?
    } else {
        context.text_engine()?
    });
    let mut link = LinkArgs {
        note: args.note,
        targets: args.targets,
        sources: Vec::new(),
        mentions: args.mentions,
        relation: args.relation,
        dry_run: args.dry_run,
    };
    if is_choosing {
        let choices = person.run::<LinkChoicesOp>(AboutNote {
            note: link.note.clone(),
        })?;
        let chosen = choose(&choices, &person, context)?;
        if chosen.is_empty() {
            return Ok(Outcome::found(!choices.pairs().is_empty()));
        }
        for (from, to) in chosen {
            if from == choices.note {
                link.targets.push(to)
            } else {
                link.sources.push(from)
            }
        }
    }
    changes::show_edit(context, &person.run::<LinkOp>(link)?)
}

/// Lists the choices and, at a terminal, asks which to make.
fn choose(
    choices: &LinkChoices,
    person: &Person,
    context: &Context,
) -> Result<Vec<(String, String)>> {
    let root = person.root();
    let pairs = choices.pairs();
    context.print(choices, |out, choices| {
        let mentions = choices
            .mentions
            .iter()
            .map(|mention| format!("line {} says \"{}\"", mention.line, mention.words));
        let reasons = mentions.chain(
            choices
                .suggestions
                .iter()
                .map(|hit| hit.reason.clone().unwrap_or_default()),
        );
        pairs
            .iter()
            .zip(reasons)
            .zip(1..)
            .try_for_each(|(((from, to), reason), number)| {
                writeln!(
                    out,
                    "{number:3}  {} -> {}\n     {DIM}{}{DIM:#}",
                    link(root, from),
                    link(root, to),
                    plain(&reason)
                )
            })
    })?;
    if pairs.is_empty() || context.json {
        pairs
            .is_empty()
            .then(|| notice("No links seem to be missing."));
        return Ok(Vec::new());
    }
    let Some(answer) = changes::ask("Link which? Numbers, `all`, or nothing to stop:")? else {
        notice("To make one: notegraph link FROM TO. To link every mention: add --mentions.");
        return Ok(Vec::new());
    };
    if answer == "all" {
        return Ok(pairs);
    }
    let chosen = answer
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(|word| {
            let pair = word
                .parse::<usize>()
                .ok()
                .and_then(|number| pairs.get(number.checked_sub(1)?));
            let hint = format!("give numbers from 1 to {}", pairs.len());
            pair.cloned().ok_or_else(|| {
                Failure::new(
                    Code::BadChoice,
                    format!("`{word}` is not on the list"),
                    hint,
                )
            })
        });
    chosen.collect()
}
