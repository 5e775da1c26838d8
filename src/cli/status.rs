//! `notegraph status`.

use std::io::Write;

use notegraph_agent::provider::{ChatChoice, Endpoint};
use notegraph_indexer::Placement;
use notegraph_query::{Engine, Status};
use notegraph_vault::{Hidden, Skipped, UnmatchedRule};
use serde::Serialize;

use super::output::{BAD, Out, count, plain};
use super::{Context, Failure, Outcome, Result};

#[derive(clap::Args)]
pub(super) struct Args {
    /// List the hidden files, and why each is hidden
    #[arg(long)]
    hidden: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    status: Status,
    index: String,
    /// The servers that hold the vectors, or `embedded`.
    store: String,
    settings: String,
    hidden_files: usize,
    /// Only on request: a script's output may end up anywhere.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<Hidden>,
    skipped: Vec<Skipped>,
    unmatched_rules: Vec<UnmatchedRule>,
    problems: Vec<Failure>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let engine = context.open(&context.root()?)?;
    let left_out = engine.left_out()?;
    let status = engine.status()?;
    // A setting that cannot be read is among the problems.
    let placement = engine.index().placement().ok();
    let report = Report {
        problems: problems(&engine, &status, placement.as_ref(), context),
        unmatched_rules: engine.vault().unmatched_rules()?,
        store: placement.map_or_else(
            || "unknown".into(),
            |placement| store_name(&placement.actual).to_owned(),
        ),
        status,
        index: engine.index().dir().display().to_string(),
        settings: context.home.settings_file().display().to_string(),
        hidden_files: left_out.hidden.len(),
        hidden: if args.hidden {
            left_out.hidden
        } else {
            Vec::new()
        },
        skipped: left_out.skipped,
    };
    context.print(&report, show)?;
    Ok(Outcome::Done)
}

/// What is wrong with the set-up, each with the step that mends it.
fn problems(
    engine: &Engine,
    status: &Status,
    placement: Option<&Placement>,
    context: &Context,
) -> Vec<Failure> {
    let mut problems = Vec::from_iter(engine.faults().into_iter().map(Failure::from));
    if problems.is_empty() && status.pending > 0 && !status.watched {
        let message = format!(
            "{} can be found by keyword alone",
            count(status.pending, "passage")
        );
        problems.push(Failure::new("pending", message, "run `notegraph index`"));
    }
    if let Some(Placement { wanted, .. }) =
        placement.filter(|placement| placement.actual != placement.wanted)
    {
        let message = format!(
            "the vectors are not yet in the store that the settings name ({})",
            store_name(wanted)
        );
        problems.push(Failure::new(
            "store_changed",
            message,
            "run `notegraph index`",
        ));
    }
    problems.extend(
        Endpoint::chosen(&context.home, &ChatChoice::default())
            .err()
            .map(Failure::from),
    );
    let unclear =
        |problem: &String| Failure::new("vault_settings", problem, "edit the file that it names");
    problems.extend(engine.vault().config().diagnostics.iter().map(unclear));
    problems
}

fn store_name(servers: &Option<String>) -> &str {
    servers.as_deref().unwrap_or("embedded")
}

fn show(out: &mut Out, report: &Report) -> std::io::Result<()> {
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
        ("hidden", count(report.hidden_files, "file")),
        ("model", status.model.clone()),
        (
            "watched",
            if status.watched { "yes" } else { "no" }.to_owned(),
        ),
        ("index", report.index.clone()),
        ("store", report.store.clone()),
        ("settings", report.settings.clone()),
    ];
    let hidden = report
        .hidden
        .iter()
        .map(|file| ("hidden", format!("{}: {}", file.path, file.reason)));
    let skipped = report
        .skipped
        .iter()
        .map(|file| ("skipped", format!("{}: {}", file.path, file.reason)));
    rows.into_iter()
        .chain(hidden)
        .chain(skipped)
        .try_for_each(|(name, value)| writeln!(out, "{name:9} {}", plain(&value)))?;
    for rule in &report.unmatched_rules {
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
