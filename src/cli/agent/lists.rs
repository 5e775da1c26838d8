//! `notegraph agent --list` and `notegraph engines`.

use std::io::Write;

use notegraph_agent::library::Library;
use notegraph_llm::engines;
use serde_json::json;

use crate::cli::chat::runtime;
use crate::cli::output::{BOLD, DIM, notice, plain};
use crate::cli::{Context, Outcome, Result};

pub(super) fn library(context: &Context, library: &Library) -> Result<Outcome> {
    context.print(library, |out, library| {
        for command in &library.commands {
            let usage = format!("/{} {}", command.name, command.hint);
            writeln!(
                out,
                "{BOLD}{:<24}{BOLD:#} {}",
                plain(&usage),
                plain(&command.description)
            )?;
        }
        for skill in &library.skills {
            writeln!(
                out,
                "{DIM}skill{DIM:#} {:<18} {}",
                plain(&skill.name),
                plain(&skill.description)
            )?;
        }
        library
            .instruction_sets
            .iter()
            .try_for_each(|name| writeln!(out, "{DIM}instructions{DIM:#} {}", plain(name)))
    })?;
    library.problems.iter().for_each(notice);
    Ok(Outcome::Done)
}

pub(in crate::cli) fn engines(context: &Context) -> Result<Outcome> {
    let engines = runtime()?.block_on(engines::list(&context.home, true))?;
    context.print(&json!({ "engines": engines }), |out, _| {
        engines.iter().try_for_each(|engine| {
            let state = match &engine.problem {
                None => "ready".to_owned(),
                Some(problem) => {
                    format!("{problem}; {}", problem.hint.as_deref().unwrap_or_default())
                }
            };
            let version = engine.version.as_deref().unwrap_or("-");
            writeln!(
                out,
                "{BOLD}{:<12}{BOLD:#} {version:<9} {}",
                engine.name,
                plain(&state)
            )
        })
    })?;
    Ok(Outcome::Done)
}
