//! Skills: a model is told what each is for, and loads its text when it needs it.

use notegraph_answer::{Code, Failure, Result};
use notegraph_vault::path::{file_name, fold, join, parent};
use notegraph_vault::{NoteFile, Vault};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Library, line};

/// Where a new skill is saved. Sync services skip dot-folders.
pub(crate) const SKILL_FOLDER: &str = "AGENT/skills";
const FOLDERS: [&str; 2] = [".claude/skills", SKILL_FOLDER];
/// Every description is in every prompt.
const MAX_SKILLS: usize = 40;

/// A skill.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Skill {
    /// What a model loads it by.
    pub name: String,
    /// When to use it.
    pub description: String,
    /// Its file.
    pub path: String,
}

impl Library {
    pub(super) fn load_skills(&mut self, vault: &Vault) {
        for (folder, path) in FOLDERS.iter().flat_map(|folder| {
            vault
                .instruction_files(folder)
                .into_iter()
                .map(move |path| (*folder, path))
        }) {
            let own_name = match parent(&path) {
                home if parent(home) == folder && fold(file_name(&path)) == "skill.md" => {
                    file_name(home)
                }
                home if home == folder && notegraph_vault::path::is_note(&path) => {
                    notegraph_vault::path::stem(&path)
                }
                _ => continue,
            };
            let Some((note, _)) = self.parse(vault, &path) else {
                continue;
            };
            let name = line(&note, "name").unwrap_or_else(|| own_name.to_owned());
            match line(&note, "description") {
                _ if self
                    .skills
                    .iter()
                    .any(|skill| fold(&skill.name) == fold(&name)) =>
                {
                    self.pass_over(&path, "an earlier skill has its name");
                }
                _ if self.skills.len() == MAX_SKILLS => {
                    self.pass_over(&path, &format!("only {MAX_SKILLS} skills are offered"))
                }
                Some(description) => self.skills.push(Skill {
                    name,
                    description,
                    path,
                }),
                None => self.pass_over(&path, "it has no `description` property"),
            }
        }
    }
}

/// The path and text of a skill, or of another `file` in its folder.
pub(crate) fn skill_file(
    vault: &Vault,
    skills: &[Skill],
    name: &str,
    file: Option<&str>,
) -> Result<(String, NoteFile)> {
    let skill = skills
        .iter()
        .find(|skill| fold(&skill.name) == fold(name))
        .ok_or_else(|| {
            Failure::new(
                Code::UnknownSkill,
                format!("there is no skill `{name:.60}`"),
                "use a name from your list of skills",
            )
        })?;
    let path = file.map_or_else(
        || skill.path.clone(),
        |file| join(parent(&skill.path), file),
    );
    let path = notegraph_vault::path::normalize(&path)?;
    let text = vault.read_instruction(&path)?;
    Ok((path, text))
}
