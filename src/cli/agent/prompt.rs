//! The interactive prompt of `agent`. Each task is a run of its own, in one conversation.

use std::io::Write;

use notegraph_agent::library::Library;
use notegraph_agent::run::{AgentRequest, Card};
use notegraph_answer::Code;
use notegraph_edit::history::Applied;
use serde_json::json;

use super::{Session, lists};
use crate::cli::changes::show_files;
use crate::cli::keyboard::Typed;
use crate::cli::output::notice;
use crate::cli::{Failure, Outcome, Result, report};

const HELP: &str = "\
/access read|ask|full  change what the agent may do
/instructions NAME     switch to an instruction set, or to `none`
/undo [RUN]            take back the latest run
/redo [RUN]            make it again
/save [PATH]           save the last answer as a note
/new                   start another conversation
/quit                  leave, as Ctrl-D does; Ctrl-C stops a task";

pub(super) fn run(mut session: Session) -> Result<Outcome> {
    if session.keyboard.is_terminal {
        notice("What should the agent do? Type /help for commands.");
    }
    let mut last = None;
    let mut unsent = String::new();
    loop {
        let library = Library::of(session.service.engine.vault());
        session.keyboard.offer(
            library
                .commands
                .iter()
                .map(|command| format!("/{}", command.name)),
            HELP,
        );
        let line = match session
            .keyboard
            .read("agent> ", &std::mem::take(&mut unsent))?
        {
            Typed::Line(line) if line == "/quit" || line == "/exit" => break,
            Typed::Line(line) if !line.is_empty() => line,
            Typed::Line(_) | Typed::Interrupt => continue,
            Typed::End => break,
        };
        match obey(&mut session, &line, last.as_ref()) {
            Err(failure) if failure.code == Code::ClosedPipe => return Err(failure),
            Err(failure) => report(&failure, session.context.json),
            Ok(Some(card)) => {
                card.error.iter().for_each(|failure| report(failure, false));
                unsent = card.unsent.join(" ");
                last = Some((line, card));
            }
            Ok(None) => {}
        }
    }
    if let Some(conversation) = &session.request.conversation {
        notice(format!(
            "Go on with: notegraph agent --resume {conversation}"
        ));
    }
    Ok(Outcome::Done)
}

fn obey(session: &mut Session, line: &str, last: Option<&(String, Card)>) -> Result<Option<Card>> {
    let (command, argument) = line
        .split_once(' ')
        .map_or((line, ""), |(command, rest)| (command, rest.trim()));
    let given = Some(argument).filter(|argument| !argument.is_empty());
    let edited = match command {
        "/undo" | "/redo" => session.call(&command[1..], json!({ "run": given }))?,
        "/save" => {
            let none = || {
                Failure::new(
                    Code::NothingToDo,
                    "there is no answer to save",
                    "ask something first",
                )
            };
            let (
                question,
                Card {
                    answer, sources, ..
                },
            ) = last.ok_or_else(none)?;
            session.call(
                "save_answer",
                json!({"question": question, "answer": answer, "sources": sources, "path": given}),
            )?
        }
        "/help" | "/new" | "/access" | "/instructions" => {
            match command {
                "/help" => {
                    lists::library(
                        session.context,
                        &Library::of(session.service.engine.vault()),
                    )?;
                    notice(HELP);
                }
                "/instructions" => session.request.instructions = given.map(str::to_owned),
                "/new" => session.request.conversation = None,
                _ => {
                    let unknown = |cause| {
                        Failure::new(Code::BadArguments, cause, "write, say, `/access full`")
                    };
                    session.request.access = Some(argument.parse().map_err(unknown)?);
                }
            }
            return Ok(None);
        }
        _ => {
            session.service.engine.refresh()?;
            return session
                .work(AgentRequest {
                    task: line.to_owned(),
                    ..session.request.clone()
                })
                .map(Some);
        }
    };
    session
        .context
        .print(&edited, |out, edited| match edited["next"].as_str() {
            Some(_) => writeln!(
                out,
                "It needs approval: notegraph history {}",
                edited["run"].as_str().unwrap_or_default()
            ),
            None => show_files(
                out,
                &serde_json::from_value::<Applied>(edited.clone())?.files,
            ),
        })?;
    Ok(None)
}
