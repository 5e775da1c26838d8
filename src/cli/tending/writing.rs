//! Running an edit that may have to be shown and confirmed first.

use notegraph_answer::Code;
use notegraph_ops::editing::{EditStatus, Edited, Preview};
use notegraph_ops::tending::WriteOptions;

use crate::cli::output::{count, notice};
use crate::cli::{Context, Failure, Outcome, Result, changes};

#[derive(Clone, Copy, Default, clap::Args)]
pub(in crate::cli) struct WriteArgs {
    /// Show the diffs and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first, even for more than 20 notes
    #[arg(long, short = 'y')]
    pub yes: bool,
}

impl WriteArgs {
    /// Makes the edit and shows what became of it.
    pub fn run(
        self,
        context: &Context,
        edit: impl Fn(WriteOptions) -> Result<Edited>,
    ) -> Result<Outcome> {
        changes::show_edit(context, &self.confirmed(context, edit)?)
    }

    /// Makes the edit, after asking if it is a large one.
    pub fn confirmed(
        self,
        context: &Context,
        edit: impl Fn(WriteOptions) -> Result<Edited>,
    ) -> Result<Edited> {
        let mut options = WriteOptions {
            dry_run: self.dry_run,
            yes: self.yes,
            confirm: None,
        };
        loop {
            let edited = edit(options)?;
            let (EditStatus::Preview(preview), Some(_), false) =
                (&edited.outcome, edited.confirm, self.dry_run)
            else {
                return Ok(edited);
            };
            confirm(context, preview)?;
            // If a note is saved meanwhile, the edit is another one, and is shown again.
            options.confirm = edited.confirm;
        }
    }
}

/// Shows a preview, and fails unless the person says yes to it.
pub(in crate::cli) fn confirm(context: &Context, preview: &Preview) -> Result<()> {
    if !context.json {
        context.print(preview, |out, preview| {
            changes::show_diffs(out, &preview.files)
        })?;
        preview.warnings.iter().for_each(notice);
    }
    let files = count(preview.files.len(), "file");
    match changes::ask(&format!("This changes {files}. Go on? [y/N]"))?.as_deref() {
        Some("y" | "yes") => Ok(()),
        _ => Err(Failure::new(
            Code::NotConfirmed,
            format!("this would change {files}, and nothing was changed"),
            "answer yes, or add `--yes`",
        )),
    }
}
