//! `notegraph move`.

use std::path::Path;

use notegraph_edit::Draft;
use notegraph_edit::history::History;

use super::output::notice;
use super::{Context, Outcome, Result, changes};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A note (by path or name), attachment or folder; or `Note#Heading` to rename a heading
    from: String,
    /// Its new path in the vault, a folder to put it in, or the new heading
    to: String,
    /// Show the diffs and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let engine = context.text_engine()?;
    let vault = engine.vault();
    let within = |typed: &str| {
        let inside = Path::new(typed)
            .strip_prefix(vault.root())
            .ok()
            .and_then(Path::to_str);
        inside.map_or(typed.to_owned(), |path| {
            [path, if typed.ends_with('/') { "/" } else { "" }].concat()
        })
    };
    let (from, to) = (within(&args.from), within(&args.to));
    // The plan is made and applied in one turn, so that no other edit can make it stale.
    let history = History::of(vault);
    let _lock = (!args.dry_run).then(|| history.lock()).transpose()?;
    let mut draft = Draft::new(vault)?;
    match from.split_once('#').filter(|_| !vault.is_visible(&from)) {
        Some((note, heading)) => {
            let new = to.strip_prefix(&format!("{note}#")).unwrap_or(&to);
            draft.rename_heading(&engine.resolve_note(note)?.path, heading, new)?;
        }
        None => match draft.move_to(&from, &to) {
            Err(notegraph_vault::Error::NotFound(_)) => {
                drop(draft.move_to(&engine.resolve_note(&from)?.path, &to)?)
            }
            moved => drop(moved?),
        },
    }
    let hidden_warnings = draft.hidden_warnings().to_vec();
    let outcome = changes::apply(
        context,
        &engine,
        &format!("move {from} to {to}"),
        &draft.finish()?,
        args.dry_run,
    )?;
    // A preview, like JSON, tells nothing of hidden notes.
    if !args.dry_run && !context.json {
        hidden_warnings.iter().for_each(notice);
    }
    Ok(outcome)
}
