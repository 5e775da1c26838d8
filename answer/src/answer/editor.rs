//! Where the person is in an editor such as Obsidian, as context for a question or a task.
//!
//! Invariant: neither the name nor the selection of a hidden note reaches a model, whatever a client sends.

use notegraph_vault::Vault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::conversation::Question;

/// How much of a selection is shown to the model. It can read the rest in the note.
const SHOWN_CHARS: usize = 8000;
/// How much of it is searched for.
const SEARCHED_CHARS: usize = 300;

/// What an editor sends along with a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Editor {
    /// The path of the note that is open.
    pub note: Option<String>,
    /// The text that is selected in it.
    pub selection: Option<String>,
    /// The editor's commands that the person lets the agent run.
    pub commands: Vec<EditorCommand>,
}

/// A command of the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EditorCommand {
    /// What the editor runs it by.
    pub id: String,
    /// What it is called there.
    pub name: String,
}

/// A visible note that is open, and what is selected in it.
pub(super) struct Open<'a> {
    note: &'a str,
    selection: &'a str,
}

impl Editor {
    pub(super) fn open(&self, vault: &Vault) -> Option<Open<'_>> {
        let note = self.note.as_deref().filter(|note| vault.is_visible(note))?;
        Some(Open {
            note,
            selection: self.selection.as_deref().unwrap_or_default(),
        })
    }
}

impl Open<'_> {
    /// What to search for: the question, with the note pinned and the selection's words.
    pub fn widen(&self, question: &str) -> String {
        // Only its words: a tag or link in the selection is not the person limiting the search.
        let words = self
            .selection
            .chars()
            .take(SEARCHED_CHARS)
            .map(|c| if c.is_alphanumeric() { c } else { ' ' });
        format!("[[{}]] {question} {}", self.note, words.collect::<String>())
    }

    /// Adds to the question's context, which unlike its text is withheld if the note is hidden later.
    pub fn show(&self, question: &mut Question) {
        let Self { note, selection } = *self;
        question.notes.push(note.to_owned());
        question.context += &format!("\nThe person has `{note}` open in their editor.");
        if !selection.is_empty() {
            let rest = if selection.chars().nth(SHOWN_CHARS).is_some() {
                " (only its start is shown)"
            } else {
                ""
            };
            question.context += &format!(
                " They have selected this text of it{rest}:\n<selection>\n{selection:.SHOWN_CHARS$}\n</selection>"
            );
        }
    }
}
