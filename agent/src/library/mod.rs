//! What a vault tells the agent: instructions, memory, skills and commands.
//!
//! Invariant: all of it is only text for a model. No property of these files chooses access, a tool,
//! a model or a program, and nothing in them is run.
//! Invariant: all of it is read through the gate.

mod commands;
mod instructions;
pub(crate) mod operations;
mod skills;
pub(crate) mod wiki;

use notegraph_vault::{Error, Note, Vault, parse_note};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::commands::Command;
pub(crate) use self::commands::{Action, note_use};
use self::instructions::memory_file;
pub(crate) use self::instructions::recall;
use self::skills::SKILL_FOLDER;
pub use self::skills::Skill;
pub(crate) use self::skills::skill_file;

/// What a vault offers, as it stands now.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Library {
    /// The slash commands, those used most recently first.
    pub commands: Vec<Command>,
    /// The skills.
    pub skills: Vec<Skill>,
    /// The names of the instruction sets.
    pub instruction_sets: Vec<String>,
    /// The files that were passed over, each with the reason.
    pub problems: Vec<String>,
}

impl Library {
    /// Reads the vault's commands and skills.
    pub fn of(vault: &Vault) -> Self {
        let mut library = Self {
            instruction_sets: instructions::sets(vault),
            ..Self::default()
        };
        library.load_commands(vault);
        library.load_skills(vault);
        library
    }

    /// Parses a command or skill, or says why it is passed over. A hidden one goes without a word.
    fn parse(&mut self, vault: &Vault, path: &str) -> Option<(Note, String)> {
        let problem = match vault.read_instruction(path) {
            Err(Error::NotFound(_)) => return None,
            Err(error) => error.to_string(),
            Ok(file) if !file.clean => "it is not UTF-8 text".to_owned(),
            Ok(file) => {
                let mut note = parse_note(&file.text);
                let (top, body) = file.text.split_at(note.body_start);
                // The usual form of a hint, `[first] [second]`, is not valid YAML.
                let (hint, rest): (Vec<&str>, Vec<&str>) = top
                    .split_inclusive('\n')
                    .partition(|line| line.starts_with("argument-hint:"));
                if let Some((name, hint)) = hint.first().and_then(|line| line.split_once(':')) {
                    note = parse_note(&rest.concat());
                    note.properties
                        .insert(name.into(), hint.trim().trim_matches(['"', '\'']).into());
                }
                match note.properties_error.take() {
                    Some(cause) => format!("its properties are not valid YAML: {cause}"),
                    None if body.trim().is_empty() => "it holds no instructions".to_owned(),
                    None => return Some((note, body.trim().to_owned())),
                }
            }
        };
        self.pass_over(path, &problem);
        None
    }

    fn pass_over(&mut self, path: &str, problem: &str) {
        self.problems
            .push(format!("`{path}` is passed over: {problem}"));
    }
}

/// A property as one line of at most 300 characters.
fn line(note: &Note, name: &str) -> Option<String> {
    let words: Vec<_> = note.property(name)?.as_str()?.split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" ").chars().take(300).collect())
}
