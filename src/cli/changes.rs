//! Showing edits.

use std::io::{
    Write, {self},
};

use anstyle::{AnsiColor, Style};
use notegraph_answer::Code;
use notegraph_edit::history::Applied;
use notegraph_edit::{FileChange, FileDiff, LineKind};
use notegraph_ops::editing::{EditStatus, Edited};
use serde::Serialize;

use super::output::{BOLD, DIM, notice, plain};
use super::{Context, Failure, Outcome, Result};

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

/// Shows what became of the person's own edit.
pub(crate) fn show_edit(context: &Context, edited: &Edited) -> Result<Outcome> {
    match &edited.outcome {
        EditStatus::Applied(applied) => {
            report_as(context, edited, applied, "undo")?;
            // A preview, like JSON, tells nothing of hidden notes.
            if !context.json {
                edited.hidden_warnings.iter().for_each(notice);
            }
        }
        EditStatus::Preview(preview) => {
            context.print(edited, |out, _| show_diffs(out, &preview.files))?;
            preview.warnings.iter().for_each(notice);
            notice("Nothing was changed.");
        }
        EditStatus::Proposed(proposal) => context.print(edited, |out, _| {
            writeln!(out, "It needs approval: notegraph history {}", proposal.run)
        })?,
    }
    Ok(Outcome::Done)
}

/// Lists what was applied. `opposite` is the command that takes it back.
pub(crate) fn report(context: &Context, applied: &Applied, opposite: &str) -> Result<Outcome> {
    report_as(context, applied, applied, opposite)
}

/// [`report`], with `result` as the JSON.
pub(crate) fn report_as(
    context: &Context,
    result: &impl Serialize,
    applied: &Applied,
    opposite: &str,
) -> Result<Outcome> {
    context.print(result, |out, _| {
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

/// Asks which of the `listed` items, numbered from 1, to `verb`. With nobody to ask, it chooses none
/// and gives the `advice`.
pub(crate) fn choose<T: Clone>(
    context: &Context,
    verb: &str,
    listed: Vec<T>,
    advice: &str,
) -> Result<Vec<T>> {
    if context.json {
        return Ok(Vec::new());
    }
    let Some(answer) = ask(&format!(
        "{verb} which? Numbers, `all`, or nothing to stop:"
    ))?
    else {
        notice(advice);
        return Ok(Vec::new());
    };
    if answer == "all" {
        return Ok(listed);
    }
    let chosen = |word: &str| {
        let number = word.parse::<usize>().ok();
        let item = number.and_then(|number| listed.get(number.checked_sub(1)?));
        item.cloned().ok_or_else(|| {
            let hint = format!("give numbers from 1 to {}", listed.len());
            Failure::new(
                Code::BadChoice,
                format!("`{word}` is not on the list"),
                hint,
            )
        })
    };
    let words = answer.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(chosen).collect()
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
