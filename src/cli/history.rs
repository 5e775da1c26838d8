//! `notegraph history`.

use std::io::{self, Write};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use notegraph_query::Engine;
use notegraph_vault::edit::{FileDiff, Viewer};
use notegraph_vault::history::{KEPT_DAYS, KEPT_RUNS, Proposal, Run, RunState, Summary};
use notegraph_vault::path::fold;
use serde::Serialize;
use serde_json::json;

use super::changes::{self, show_diffs};
use super::output::{BOLD, DIM, MARK, count, notice, plain};
use super::{Context, Failure, Outcome, Result};

/// Who approves here. No tool proposes under this name.
const APPROVER: &str = "the person, at the command line";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Show this run's diffs; the start of its id is enough
    run: Option<String>,
    /// Only runs, diffs or proposed files whose path holds this
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only runs from this day on
    #[arg(long, value_name = "YYYY-MM-DD", conflicts_with = "run")]
    since: Option<Date>,
    /// Only runs whose task holds these words
    #[arg(long, value_name = "WORDS", conflicts_with = "run")]
    task: Option<String>,
    /// Only runs with edits that wait for approval
    #[arg(long, conflicts_with = "run")]
    waiting: bool,
    /// The most runs to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Apply the edits that wait in the run
    #[arg(long, requires = "run", conflicts_with = "reject")]
    approve: bool,
    /// Turn down the edits that wait in the run
    #[arg(long, requires = "run")]
    reject: bool,
    /// Forget all runs, so that none can be undone
    #[arg(long, conflicts_with_all = ["run", "file", "since", "task", "waiting"])]
    clear: bool,
    /// With --clear, do not ask
    #[arg(long, requires = "clear")]
    yes: bool,
}

impl Args {
    fn wants(&self, path: &str) -> bool {
        self.file
            .as_ref()
            .is_none_or(|part| fold(path).contains(&fold(part)))
    }
}

#[derive(Serialize)]
struct Waiting {
    #[serde(flatten)]
    proposal: Proposal,
    diffs: Vec<FileDiff>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let engine = context.open(&context.root()?)?;
    match args
        .run
        .as_deref()
        .map(|id| engine.vault().history().find(id))
        .transpose()?
    {
        Some(run) if args.approve || args.reject => decide(&args, &run, &engine, context),
        Some(run) => show(&args, &run, &engine, context),
        None if args.clear => clear(&args, &engine, context),
        None => list(&args, &engine, context),
    }
}

fn list(args: &Args, engine: &Engine, context: &Context) -> Result<Outcome> {
    let (history, mut runs) = (engine.vault().history(), Vec::new());
    for run in history.runs()? {
        if runs.len() == args.limit {
            break;
        }
        let run = history.summary(&run, Viewer::Person)?;
        let mut paths = run
            .files
            .iter()
            .flat_map(|file| std::iter::once(&file.file.path).chain(&file.file.from));
        let is_wanted = (args.file.is_none() || paths.any(|path| args.wants(path)))
            && args
                .since
                .is_none_or(|day| run.started.to_zoned(TimeZone::system()).date() >= day)
            && args
                .task
                .as_ref()
                .is_none_or(|words| fold(&run.title).contains(&fold(words)))
            && (!args.waiting || run.waiting > 0);
        runs.extend(is_wanted.then_some(run));
    }
    context.print(&json!({ "runs": runs }), |out, _| {
        runs.iter().try_for_each(|run| headline(out, run))
    })?;
    if runs.is_empty() {
        notice(format!(
            "No such runs. Runs are kept for {KEPT_DAYS} days, and the latest {KEPT_RUNS} for longer."
        ));
    }
    Ok(Outcome::Done)
}

fn headline(out: &mut impl Write, run: &Summary) -> io::Result<()> {
    let when = run
        .started
        .to_zoned(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M");
    let state = match run.state {
        _ if run.waiting > 0 => "  waits for approval",
        RunState::Undone => "  undone",
        RunState::PartlyUndone => "  partly undone",
        RunState::NoEdits => "  turned down",
        RunState::Applied => "",
    };
    let (title, files) = (
        run.title.lines().next().unwrap_or_default(),
        count(run.files.len(), "change"),
    );
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}  {DIM}{when}{DIM:#}  {}  {DIM}{files}{DIM:#}{MARK}{state}{MARK:#}",
        run.run,
        plain(title)
    )
}

fn show(args: &Args, run: &Run, engine: &Engine, context: &Context) -> Result<Outcome> {
    let (vault, history) = (engine.vault(), engine.vault().history());
    let narrowed = |mut diffs: Vec<FileDiff>| {
        diffs.retain(|diff| args.wants(&diff.file.path));
        // This may be piped anywhere, so a hidden note is named and its text is not shown.
        let is_hidden =
            |path: &str| matches!(vault.why(path), notegraph_vault::Visibility::Hidden(_));
        for diff in diffs
            .iter_mut()
            .filter(|diff| diff.file.hidden || is_hidden(&diff.file.path))
        {
            diff.hunks.clear();
        }
        diffs
    };
    let (summary, diffs) = (
        history.summary(run, Viewer::Person)?,
        narrowed(history.diffs(run, Viewer::Person)?),
    );
    let mut proposals = Vec::new();
    for proposal in history
        .proposals(run, Viewer::Person)?
        .into_iter()
        .filter(Proposal::is_waiting)
    {
        let diffs = narrowed(
            history
                .proposed_plan(run, proposal.number)?
                .diffs(vault, Viewer::Person)?,
        );
        proposals.push(Waiting { proposal, diffs });
    }
    let mut whole = json!(summary);
    (whole["diffs"], whole["proposals"]) = (json!(diffs), json!(proposals));
    context.print(&whole, |out, _| {
        headline(out, &summary)?;
        show_diffs(out, &diffs)?;
        proposals
            .iter()
            .try_for_each(|Waiting { proposal, diffs }| {
                writeln!(out, "\n{MARK}Proposed by {}{MARK:#}", plain(&proposal.by))?;
                let risks = proposal
                    .risks
                    .iter()
                    .map(ToString::to_string)
                    .chain(proposal.warnings.iter().cloned());
                risks
                    .into_iter()
                    .try_for_each(|risk| writeln!(out, "{MARK}!{MARK:#} {}", plain(&risk)))?;
                show_diffs(out, diffs)
            })
    })?;
    if !proposals.is_empty() && !context.json {
        notice(format!(
            "To decide: notegraph history {} --approve (or --reject)",
            run.id
        ));
    }
    Ok(Outcome::Done)
}

fn decide(args: &Args, run: &Run, engine: &Engine, context: &Context) -> Result<Outcome> {
    let (history, mut decided) = (engine.vault().history(), Vec::new());
    for proposal in history.proposals(run, Viewer::Person)? {
        let open = proposal
            .files
            .into_iter()
            .filter(|file| file.decision == notegraph_vault::history::Decision::Waiting);
        let paths: Vec<_> = open
            .map(|file| file.file.path)
            .filter(|path| args.wants(path))
            .collect();
        let files = args.file.as_ref().map(|_| &paths[..]);
        if paths.is_empty() {
            continue;
        } else if args.approve {
            changes::conclude(
                context,
                engine,
                &history.approve(&run.id, proposal.number, files, APPROVER)?,
                "undo",
            )?;
        } else {
            history.reject(&run.id, proposal.number, files, None)?;
        }
        decided.extend(paths);
    }
    if decided.is_empty() {
        return Err(notegraph_vault::Error::NothingTo(if args.approve {
            "approve"
        } else {
            "reject"
        })
        .into());
    } else if args.reject {
        let show = |out: &mut _, _: &_| {
            Write::write_fmt(
                out,
                format_args!("Turned down {}.\n", count(decided.len(), "change")),
            )
        };
        context.print(&json!({ "run": run.id, "rejected": decided }), show)?;
    }
    Ok(Outcome::Done)
}

fn clear(args: &Args, engine: &Engine, context: &Context) -> Result<Outcome> {
    let question = "Forget all runs? No note changes, but nothing can be undone afterwards. [y/N]";
    if !args.yes && !matches!(changes::ask(question)?.as_deref(), Some("y" | "yes")) {
        return Err(Failure::new(
            "not_confirmed",
            "the history was not cleared",
            "answer yes, or add `--yes`",
        ));
    }
    let cleared = engine.vault().history().clear()?;
    context.print(&json!({ "cleared": cleared }), |out, _| {
        writeln!(out, "Forgot {}.", count(cleared, "run"))
    })?;
    Ok(Outcome::Done)
}
