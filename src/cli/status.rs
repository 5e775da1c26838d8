//! `notegraph status`.

use std::io::Write;

use notegraph_ops::upkeep::{LiveStatus, StatusArgs, StatusOp};

use super::context::Person;
use super::output::{BAD, Out, count, plain};
use super::{Context, Outcome, Result};

#[derive(clap::Args)]
pub(super) struct Args {
    /// List the hidden files, and why each is hidden
    #[arg(long)]
    hidden: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let person = Person::at(context.open(&context.root()?)?);
    let report = person.run::<StatusOp>(StatusArgs {
        check: true,
        hidden: args.hidden,
    })?;
    context.print(&report, show)?;
    Ok(Outcome::Done)
}

fn show(out: &mut Out, report: &LiveStatus) -> std::io::Result<()> {
    let checked = report
        .checked
        .as_ref()
        .expect("the command asks for the check");
    let status = &report.status;
    let rows = [
        ("vault", status.vault.clone()),
        ("notes", status.notes.to_string()),
        (
            "documents",
            format!(
                "{} ({} pending)",
                status.documents, status.pending_documents
            ),
        ),
        (
            "passages",
            format!("{} ({} pending)", status.passages, status.pending),
        ),
        ("hidden", count(checked.hidden_files, "file")),
        ("model", status.model.clone()),
        (
            "watched",
            if status.watched { "yes" } else { "no" }.to_owned(),
        ),
        ("index", checked.index.clone()),
        ("store", checked.store.clone()),
        ("settings", checked.settings.clone()),
    ];
    let hidden = checked
        .hidden
        .iter()
        .map(|file| ("hidden", format!("{}: {}", file.path, file.reason)));
    let skipped = checked
        .skipped
        .iter()
        .map(|file| ("skipped", format!("{}: {}", file.path, file.reason)));
    rows.into_iter()
        .chain(hidden)
        .chain(skipped)
        .try_for_each(|(name, value)| writeln!(out, "{name:9} {}", plain(&value)))?;
    for rule in report.unmatched_rules.iter().flatten() {
        writeln!(out, "{BAD}warning{BAD:#}   {}", plain(&rule.to_string()))?;
    }
    report.problems.iter().try_for_each(|problem| {
        let hint = problem.hint.as_deref().unwrap_or_default();
        writeln!(
            out,
            "{BAD}problem{BAD:#}   {}\n          {}",
            plain(&problem.message),
            plain(hint)
        )
    })
}
