//! Instructions and memory. They are ordinary notes, so a hidden one is not read.

use notegraph_answer::{Code, Failure, Result};
use notegraph_query::Engine;
use notegraph_query::evidence::clip_to_tokens;
use notegraph_text::estimate_tokens;
use notegraph_vault::path::{beneath, fold, is_note, stem};
use notegraph_vault::{Resolved, Vault, parse_note};

use super::Library;

const INSTRUCTIONS: [&str; 3] = ["AGENTS.md", "Soul.md", "user.md"];
/// A new memory goes in the first of these that exists, or else in the first.
const MEMORIES: [&str; 2] = ["AGENT/memory.md", "memory.md"];
const SET_FOLDER: &str = "AGENT/instructions";
/// The most of one file of instructions that is in every prompt.
const INSTRUCTION_TOKENS: usize = 1500;
/// The most memory that comes with a task.
const MEMORY_TOKENS: usize = 600;

/// The path, as it is spelt, and the body of the visible note at `path` in any case.
fn body(vault: &Vault, path: &str) -> Option<(String, String)> {
    let Resolved::Visible(found) = vault.resolve(path, "") else {
        return None;
    };
    let text = vault
        .read(&found)
        .ok()
        .filter(|_| fold(&found) == fold(path))?
        .text;
    Some((
        found,
        text[parse_note(&text).body_start..].trim().to_owned(),
    ))
}

pub(super) fn sets(vault: &Vault) -> Vec<String> {
    let files = std::fs::read_dir(vault.disk_path(SET_FOLDER))
        .into_iter()
        .flatten()
        .flatten();
    let paths =
        files.filter_map(|file| Some(format!("{SET_FOLDER}/{}", file.file_name().to_str()?)));
    let open = paths.filter(|path| {
        is_note(path) && beneath(path, SET_FOLDER).is_some() && vault.is_visible(path)
    });
    let mut names: Vec<_> = open.map(|path| stem(&path).to_owned()).collect();
    names.sort();
    names
}

impl Library {
    /// Each file of instructions with its text, the named `set` last.
    pub(crate) fn instructions(
        &mut self,
        vault: &Vault,
        set: Option<&str>,
    ) -> Result<Vec<(String, String)>> {
        let mut files: Vec<_> = INSTRUCTIONS
            .iter()
            .filter_map(|path| body(vault, path))
            .collect();
        if let Some(name) = set.filter(|name| !name.is_empty() && *name != "none") {
            let known = self
                .instruction_sets
                .iter()
                .find(|known| fold(known) == fold(name));
            files.push(
                known
                    .and_then(|name| body(vault, &format!("{SET_FOLDER}/{name}.md")))
                    .ok_or_else(|| {
                        let hint = format!(
                            "write it as {SET_FOLDER}/NAME.md; there are: {}",
                            self.instruction_sets.join(", ")
                        );
                        Failure::new(
                            Code::UnknownInstructions,
                            format!("there is no instruction set `{name:.60}`"),
                            hint,
                        )
                    })?,
            );
        }
        files.retain(|(_, text)| !text.is_empty());
        for (path, text) in &mut files {
            let kept = clip_to_tokens(text, INSTRUCTION_TOKENS).len();
            if kept < text.len() {
                self.problems.push(format!(
                    "`{path}` is long, so the agent is given its start and told to read on"
                ));
                text.replace_range(kept.., "\n(Cut here. Read the note for the rest.)");
            }
        }
        Ok(files)
    }
}

/// The note that takes a new memory, and whether it exists.
pub(crate) fn memory_file(vault: &Vault) -> (String, bool) {
    let found = MEMORIES.iter().find_map(|path| body(vault, path));
    found.map_or_else(|| (MEMORIES[0].to_owned(), false), |(path, _)| (path, true))
}

/// What is remembered that bears on `subject`, and the notes that it is from: all, if it is short.
pub(crate) fn recall(engine: &Engine, subject: &str) -> (String, Vec<String>) {
    let (paths, mut texts): (Vec<_>, Vec<_>) = MEMORIES
        .iter()
        .filter_map(|path| body(engine.vault(), path))
        .unzip();
    if texts
        .iter()
        .map(|text| estimate_tokens(text))
        .sum::<usize>()
        > MEMORY_TOKENS
    {
        let names: Vec<&str> = paths.iter().map(String::as_str).collect();
        let scored = engine
            .passages_for(clip_to_tokens(subject, 400), &names)
            .unwrap_or_default();
        let mut passages: Vec<_> = scored.into_iter().flatten().collect();
        passages.sort_by(|a, b| b.score.total_cmp(&a.score));
        texts = passages
            .into_iter()
            .take(3)
            .map(|passage| passage.text)
            .collect();
        texts.insert(
            0,
            format!(
                "(Only part of it. Search {} for more.)",
                paths.join(" and ")
            ),
        );
    }
    let text = texts.join("\n");
    let text = clip_to_tokens(text.trim(), MEMORY_TOKENS + 50);
    (
        if text.is_empty() {
            String::new()
        } else {
            format!("What you remember of this person:\n{text}")
        },
        paths,
    )
}
