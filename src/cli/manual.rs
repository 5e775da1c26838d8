//! `notegraph manual`.

use std::io::Write;
use std::path::PathBuf;

use clap::CommandFactory;
use notegraph_answer::Code;
use notegraph_ops::manual::{
    ManualRequest, PAGES, {self},
};
use notegraph_vault::path::stem;
use serde_json::json;

use super::output::{BOLD, DIM, PATH, notice};
use super::{Cli, Context, Failure, Outcome, Result, operate};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to look up [default: list the pages]
    query: Vec<String>,
    /// At most this many pages
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print this page whole
    #[arg(long, value_name = "NAME", conflicts_with = "query")]
    page: Option<String>,
    /// Write a page for `man` about each command into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["query", "page"])]
    man: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    if let Some(folder) = &args.man {
        std::fs::create_dir_all(folder)?;
        clap_mangen::generate_to(Cli::command(), folder)?;
        return Ok(Outcome::Done);
    }
    if let Some(name) = &args.page {
        let (path, text) = PAGES
            .iter()
            .find(|page| stem(page.0) == stem(name))
            .ok_or_else(|| {
                Failure::new(
                    Code::PageNotFound,
                    format!("the manual has no page `{name}`"),
                    "`notegraph manual` lists them",
                )
            })?;
        context.print(&json!({"path": path, "text": text}), |out, _| {
            write!(out, "{text}")
        })?;
        return Ok(Outcome::Done);
    }
    if args.query.is_empty() {
        context.print(
            &json!({"pages": PAGES.iter().map(|page| page.0).collect::<Vec<_>>()}),
            |out, _| {
                PAGES.iter().try_for_each(|(path, text)| {
                    let title = text
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("# ");
                    writeln!(out, "{PATH}{:<16}{PATH:#}{title}", stem(path))
                })
            },
        )?;
        return Ok(Outcome::Done);
    }
    let found = manual::search(&ManualRequest {
        query: args.query.join(" "),
        limit: args.limit,
    });
    context.print(&found, |out, found| {
        found.hits.iter().try_for_each(|hit| {
            let heading = hit
                .heading
                .as_ref()
                .map(|heading| format!(" > {heading}"))
                .unwrap_or_default();
            let path = hit.path;
            let weak = if hit.weak { "  (weak)" } else { "" };
            writeln!(
                out,
                "{PATH}{path}{PATH:#}:{}  {BOLD}{}{BOLD:#}{heading}{DIM}{weak}{DIM:#}",
                hit.line, hit.title
            )?;
            writeln!(out, "  {}\n", hit.snippet)
        })
    })?;
    let Some(best) = found.hits.first() else {
        return Ok(operate::conclude(false));
    };
    if !context.json {
        notice(format!(
            "To read on: notegraph manual --page {}",
            stem(best.path)
        ));
    }
    Ok(Outcome::found(found.hits.iter().any(|hit| !hit.weak)))
}
