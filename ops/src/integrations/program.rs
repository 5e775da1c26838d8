//! Running another program: with a list of arguments, never a shell, and within a time limit.

use std::io::ErrorKind;
use std::process::{Output, Stdio};
use std::time::Duration;

use notegraph_answer::{Code, Failure, Origin, Result};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub(super) struct Program {
    pub name: &'static str,
    /// One line on how to get it.
    pub install: &'static str,
    pub seconds: u64,
}

impl Program {
    pub fn command(&self) -> Command {
        notegraph_llm::child::command(self.name)
    }

    /// Runs it to its end, whatever its status. Dropping the future kills it.
    pub async fn output(&self, command: &mut Command, input: &[u8]) -> Result<Output> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Failure::new(
                Code::ProgramMissing,
                format!("`{}` is not installed", self.name),
                self.install,
            ),
            _ => Failure::from(error),
        })?;
        let mut stdin = child.stdin.take().expect("it was piped");
        // A program that stops reading says why by its status.
        let feed = async move { drop(stdin.write_all(input).await) };
        let both = async {
            tokio::join!(feed, child.wait_with_output())
                .1
                .map_err(Failure::from)
        };
        tokio::time::timeout(Duration::from_secs(self.seconds), both)
            .await
            .unwrap_or_else(|_| {
                let message = format!("`{}` took longer than {} s", self.name, self.seconds);
                Err(Failure::new(Code::ProgramTooSlow, message, "try again"))
            })
    }

    /// What it prints, if it succeeds.
    pub async fn run(&self, command: &mut Command) -> Result<String> {
        let output = self.output(command, &[]).await?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(self.failure(&output)),
        }
    }

    /// The last things that it said.
    pub fn failure(&self, output: &Output) -> Failure {
        let said = String::from_utf8_lossy(if output.stderr.is_empty() {
            &output.stdout
        } else {
            &output.stderr
        });
        let lines: Vec<_> = said
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let said = lines[lines.len().saturating_sub(8)..].join("\n");
        let message = format!("`{}` failed: {said:.1000}", self.name);
        // What git says may name any file.
        Failure::with_optional_hint(Code::ProgramFailed, message, None).derived_from(Origin::VAULT)
    }
}
