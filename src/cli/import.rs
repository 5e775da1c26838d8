//! `notegraph import`.

use std::io::Read;
use std::path::{Path, PathBuf};

use notegraph_agent::ops::Attachment;
use notegraph_edit::Draft;
use notegraph_query::{Engine, Imported};
use notegraph_vault::limits::ATTACHMENT_BYTES;
use notegraph_vault::path::nfc;
use serde_json::json;

use super::output::notice;
use super::{Context, Failure, Outcome, Result, changes, operate};

#[derive(clap::Args)]
pub(super) struct Args {
    /// PDFs, office files, e-books, web pages, tables or canvases, in the vault or outside it; or one
    /// address of a page, a feed or a video
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The note to create, or a folder for it [default: beside the file, or the vault's top]
    #[arg(long, value_name = "PATH")]
    to: Option<String>,
    /// Show the note and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the captions of a video on any site that yt-dlp knows
    #[arg(long)]
    video: bool,
    /// The language of those captions, such as ko
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    if let Some(url) = args
        .sources
        .iter()
        .filter_map(|source| source.to_str())
        .find(|source| source.contains("://"))
    {
        if args.sources.len() > 1 || args.dry_run {
            let hint = "`notegraph web fetch URL` shows a page without saving it";
            return Err(Failure::new(
                "bad_request",
                "an address is imported alone, and without --dry-run",
                hint,
            ));
        }
        let request =
            json!({"url": url, "to": args.to, "video": args.video, "language": args.language});
        return operate::edit(context, "import_url", request);
    }
    let engine = context.text_engine()?;
    let to = args.to.map(|to| {
        if args.sources.len() > 1 {
            format!("{}/", to.trim_end_matches('/'))
        } else {
            to
        }
    });
    let (mut draft, mut names) = (Draft::new(engine.vault())?, Vec::new());
    for source in &args.sources {
        let imported = convert(&engine, source, to.as_deref())?;
        imported
            .warnings
            .iter()
            .for_each(|warning| notice(format!("{}: {warning}", source.display())));
        names.push(draft.create(&imported.path, &imported.text)?);
    }
    changes::apply(
        context,
        &engine,
        &format!("import {}", names.join(", ")),
        &draft.finish()?,
        args.dry_run,
    )
}

fn convert(engine: &Engine, source: &Path, to: Option<&str>) -> Result<Imported> {
    // A file of the vault passes the gate however it is named, or a hidden one would get a visible copy.
    match path_in_vault(engine.vault().root(), source) {
        Some(path) => Ok(engine.import_file(&path, to)?),
        None if source.is_relative() && !source.exists() => {
            Ok(engine.import_file(&source.to_string_lossy(), to)?)
        }
        None => Ok(engine.import_bytes(&name_of(source), &read_outside(source)?, to)?),
    }
}

/// A file from outside the vault, for the agent. One inside must pass the gate, so it is refused.
pub(super) fn attachment(context: &Context, file: &Path) -> Result<Attachment> {
    if let Some(path) = path_in_vault(&context.root()?.canonicalize()?, file) {
        return Err(Failure::new(
            "bad_attachment",
            format!("`{path}` is in the vault"),
            "name it in the task",
        ));
    }
    Ok(Attachment::new(name_of(file), &read_outside(file)?))
}

fn name_of(file: &Path) -> String {
    nfc(&file.file_name().unwrap_or_default().to_string_lossy()).into_owned()
}

/// The vault's path for a file that exists and lies in it.
pub(super) fn path_in_vault(root: &Path, file: &Path) -> Option<String> {
    let file = file.canonicalize().ok()?;
    let parts: Vec<_> = file
        .strip_prefix(root)
        .ok()?
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    Some(nfc(&parts.join("/")).into_owned())
}

/// The bytes of a file, and of one that is too large just enough to show it.
fn read_outside(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file)
        .and_then(|file| file.take(ATTACHMENT_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| {
        Failure::new(
            "unreadable",
            format!("cannot read {}: {error}", file.display()),
            "check its path",
        )
    })?;
    Ok(bytes)
}
