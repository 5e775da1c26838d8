//! Asking the person for an approval or a reply.

use notegraph_agent::run::{Control, Happening};
use notegraph_answer::Code;
use notegraph_edit::ChangeKind;
use notegraph_edit::history::Proposal;
use serde_json::json;

use super::Session;
use crate::cli::keyboard::Typed;
use crate::cli::output::notice;
use crate::cli::{Result, report};

impl Session<'_> {
    /// Gets the person's answer, if the run waits for one.
    pub(super) fn respond(&mut self, what: Happening, control: &Control) -> Result<()> {
        match what {
            Happening::Approval {
                proposal,
                waits: true,
            } => self.review(&proposal.proposal, None, control),
            Happening::Question { id, options, .. } => {
                let Some(line) = self.answer(control)? else {
                    return Ok(());
                };
                let chosen = line
                    .parse::<usize>()
                    .ok()
                    .and_then(|number| options.get(number.wrapping_sub(1)));
                // A run that was stopped meanwhile no longer waits.
                let _ = control.reply(id, chosen.cloned().unwrap_or(line));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A line that is not empty. If the person leaves instead, the run is stopped.
    fn answer(&mut self, control: &Control) -> Result<Option<String>> {
        while !control.is_stopped() {
            match self.keyboard.read("? ", "")? {
                Typed::Line(line) if line.is_empty() => {}
                Typed::Line(line) => return Ok(Some(line)),
                Typed::Interrupt | Typed::End => control.stop(),
            }
        }
        Ok(None)
    }

    /// Decides a proposal, or only one `file` of it.
    fn review(&mut self, proposal: &Proposal, file: Option<&str>, control: &Control) -> Result<()> {
        // Repaired links and new folders share the fate of what they belong to.
        let own = proposal.files.iter().map(|file| &file.file);
        let own: Vec<_> = own
            .filter(|file| !matches!(file.kind, ChangeKind::Relinked | ChangeKind::FolderCreated))
            .collect();
        let is_divisible = file.is_none() && own.len() > 1;
        loop {
            let what = file.unwrap_or("this");
            let each = if is_divisible {
                " [e]ach file in turn,"
            } else {
                ""
            };
            notice(format!(
                "Apply {what}? [y]es, [n]o, [a]ll for the rest of this run,{each} or say what to change"
            ));
            let Some(line) = self.answer(control)? else {
                return Ok(());
            };
            let mut arguments = json!({"run": proposal.run, "number": proposal.number, "files": file.map(|file| [file])});
            let word = line.to_lowercase();
            let operation = match word.as_str() {
                "y" | "yes" | "a" | "all" => {
                    arguments["always"] = word.starts_with('a').into();
                    "approve"
                }
                "e" | "each" if is_divisible => {
                    return own
                        .iter()
                        .try_for_each(|file| self.review(proposal, Some(&file.path), control));
                }
                "n" | "no" => "reject",
                _ => {
                    arguments["feedback"] = line.into();
                    "reject"
                }
            };
            match self.call(operation, arguments) {
                // Unless it was decided elsewhere, it still waits.
                Err(failure) if failure.code != Code::NothingToDo => report(&failure, false),
                _ => return Ok(()),
            }
        }
    }
}
