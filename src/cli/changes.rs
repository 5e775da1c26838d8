//! Showing edits, and applying those that the person asks for by a command.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use notegraph_edit::history::{Access, Applied, History};
use notegraph_edit::{FileChange, FileDiff, LineKind, Plan, Viewer};
use notegraph_query::Engine;
use serde_json::json;

use super::output::{BOLD, DIM, notice, plain};
use super::{Context, Outcome, Result};

/// Writes diffs in colour, with the changed words in reverse.
pub(crate) fn show_diffs(out: &mut impl Write, diffs: &[FileDiff]) -> io::Result<()> {
    for diff in diffs {
        let binary = if diff.binary { " (binary)" } else { "" };
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}{binary}",
            plain(&diff.file.to_string())
        )?;
        for hunk in &diff.hunks {
            writeln!(
                out,
                "{DIM}@@ -{} +{} @@{DIM:#}",
                hunk.old_line, hunk.new_line
            )?;
            for line in &hunk.lines {
                let colour = match line.kind {
                    LineKind::Kept => Style::new(),
                    LineKind::Added => AnsiColor::Green.on_default(),
                    LineKind::Removed => AnsiColor::Red.on_default(),
                };
                write!(out, "{colour}{}{colour:#}", line.kind.sign())?;
                for span in &line.spans {
                    let style = if span.changed {
                        colour.invert()
                    } else {
                        colour
                    };
                    write!(out, "{style}{}{style:#}", plain(&span.text))?;
                }
                writeln!(out)?;
            }
        }
    }
    Ok(())
}

/// Writes a line for each file.
pub(crate) fn show_files<'a>(
    out: &mut impl Write,
    files: impl IntoIterator<Item = &'a FileChange>,
) -> io::Result<()> {
    files.into_iter().try_for_each(|file| {
        writeln!(
            out,
            "{}{}",
            plain(&file.to_string()),
            if file.hidden { " (hidden)" } else { "" }
        )
    })
}

/// Applies the person's own plan as a run of its own or, with `dry_run`, shows its diffs.
pub(crate) fn apply(
    context: &Context,
    engine: &Engine,
    title: &str,
    plan: &Plan,
    dry_run: bool,
) -> Result<Outcome> {
    let history = History::of(engine.vault());
    if dry_run || plan.is_empty() {
        // Like a search, a preview never prints a hidden note's text.
        let diffs = plan.diffs(engine.vault(), Viewer::Tool)?;
        let preview =
            json!({ "run": null, "title": title, "files": diffs, "warnings": plan.warnings() });
        context.print(&preview, |out, _| show_diffs(out, &diffs))?;
        plan.warnings().iter().for_each(notice);
        notice("Nothing was changed.");
        return Ok(Outcome::Done);
    }
    let run = history.start(title, Access::Full)?;
    conclude(context, engine, &history.apply(&run.id, plan)?, "undo")
}

/// Indexes what was applied and reports it. `opposite` is the command that takes it back.
pub(crate) fn conclude(
    context: &Context,
    engine: &Engine,
    applied: &Applied,
    opposite: &str,
) -> Result<Outcome> {
    // The files have changed whatever the index says, so this must not read as a failed edit.
    if let Err(error) = engine.after_edit(applied) {
        notice(format!("The index has not caught up: {error}"));
    }
    report(context, applied, opposite)
}

/// Lists what was applied.
pub(crate) fn report(context: &Context, applied: &Applied, opposite: &str) -> Result<Outcome> {
    context.print(applied, |out, applied| {
        show_files(out, applied.files.iter().chain(&applied.hidden))
    })?;
    if !context.json {
        applied.warnings.iter().for_each(notice);
        notice(format!(
            "To take this back: notegraph {opposite} {}",
            applied.run
        ));
    }
    Ok(Outcome::Done)
}

/// Asks at the terminal. `None` if there is nobody to ask.
pub(crate) fn ask(question: &str) -> Result<Option<String>> {
    use std::io::IsTerminal;
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(None);
    }
    write!(io::stderr(), "{question} ")?;
    Ok(Some(
        io::stdin()
            .lines()
            .next()
            .transpose()?
            .unwrap_or_default()
            .trim()
            .to_lowercase(),
    ))
}
