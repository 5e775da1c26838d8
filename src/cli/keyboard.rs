//! What the person types: at a prompt, and while the agent works.

use std::io::IsTerminal;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};

use super::{Failure, Result};

pub(super) struct Keyboard {
    editor: Editor<Commands, DefaultHistory>,
    pub is_terminal: bool,
}

pub(super) enum Typed {
    Line(String),
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-D, or the end of a pipe.
    End,
}

/// The slash commands, in the order in which Tab offers them.
struct Commands(Vec<String>);

impl Completer for Commands {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..at];
        Ok((
            0,
            self.0
                .iter()
                .filter(|name| !typed.is_empty() && name.starts_with(typed))
                .cloned()
                .collect(),
        ))
    }
}

impl rustyline::hint::Hinter for Commands {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Commands {}
impl rustyline::validate::Validator for Commands {}
impl rustyline::Helper for Commands {}

fn unusable(error: ReadlineError) -> Failure {
    std::io::Error::other(error).into()
}

impl Keyboard {
    pub fn new() -> Result<Self> {
        let is_terminal = std::io::stdin().is_terminal();
        // Prompts belong on the terminal even when the output goes to a file.
        let behavior = if is_terminal {
            Behavior::PreferTerm
        } else {
            Behavior::Stdio
        };
        let config = Config::builder()
            .behavior(behavior)
            .auto_add_history(true)
            .completion_type(CompletionType::Circular)
            .build();
        Ok(Self {
            editor: Editor::with_config(config).map_err(unusable)?,
            is_terminal,
        })
    }

    /// Has Tab complete `commands`, and then the slash commands that begin the lines of `help`.
    pub fn offer(&mut self, commands: impl IntoIterator<Item = String>, help: &str) {
        let own = help
            .lines()
            .filter_map(|line| line.split(' ').next())
            .filter(|word| word.starts_with('/'));
        self.editor.set_helper(Some(Commands(
            commands.into_iter().chain(own.map(str::to_owned)).collect(),
        )));
    }

    /// Lets the up arrow recall a line from an earlier session.
    pub fn remember(&mut self, line: &str) -> Result<()> {
        self.editor
            .add_history_entry(line)
            .map(drop)
            .map_err(unusable)
    }

    /// Waits for a line, of which `start` is already typed.
    pub fn read(&mut self, prompt: &str, start: &str) -> Result<Typed> {
        match self
            .editor
            .readline_with_initial(if self.is_terminal { prompt } else { "" }, (start, ""))
        {
            Ok(line) => Ok(Typed::Line(line.trim().to_owned())),
            Err(ReadlineError::Interrupted) => Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(error) => Err(unusable(error)),
        }
    }

    /// The whole lines that wait in the terminal. A pipe's lines are for later prompts, and are left.
    pub fn typed_meanwhile(&self) -> Vec<String> {
        let next =
            || (self.is_terminal && has_a_line()).then(|| std::io::stdin().lines().next()?.ok())?;
        std::iter::from_fn(next).collect()
    }
}

/// Between prompts the terminal collects input by the line, so any byte to read means a whole one.
#[cfg(unix)]
fn has_a_line() -> bool {
    rustix::io::ioctl_fionread(std::io::stdin()).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn has_a_line() -> bool {
    false
}
