//! Keeps subtasks that share a run off each other's files.

use std::sync::{Arc, Mutex, PoisonError};

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_edit::{ChangeKind, Plan, Viewer};
use notegraph_vault::path::{beneath, fold};

/// What subtasks that run side by side share.
#[derive(Debug, Default)]
pub struct Claims {
    /// Each folded path that one has written or proposed to write, with that one's name.
    owners: Mutex<Vec<(String, String)>>,
}

/// One of the contexts that work in a run: the agent, a step of its plan, or a subtask.
#[derive(Clone, Debug)]
pub struct Part {
    /// Unique in the run. It is the proposer of its edits.
    pub name: String,
    /// Shared with the subtasks that run beside it.
    pub claims: Option<Arc<Claims>>,
}

impl Part {
    /// Takes every file that `plan` touches, link repairs included, or none if another part has one.
    pub(crate) fn claim(&self, plan: &Plan) -> Result<()> {
        let Some(claims) = &self.claims else {
            return Ok(());
        };
        let mut claims = claims.owners.lock().unwrap_or_else(PoisonError::into_inner);
        let mut wanted = Vec::new();
        for file in plan
            .files(Viewer::Person)
            .iter()
            .filter(|file| file.kind != ChangeKind::FolderCreated)
        {
            for path in std::iter::once(&file.path).chain(&file.from) {
                let own = fold(path);
                let overlaps = |other: &str| {
                    other == own || beneath(other, &own).is_some() || beneath(&own, other).is_some()
                };
                if claims
                    .iter()
                    .any(|(other, owner)| *owner != self.name && overlaps(other))
                {
                    let what = if file.hidden {
                        "a file of this edit".into()
                    } else {
                        format!("`{path}`")
                    };
                    let hint = "leave it alone, and say in your report what it still needs";
                    return Err(Failure::new(
                        Code::FileClaimed,
                        format!("another subtask has {what}"),
                        hint,
                    )
                    .derived_from(Origin::notes((!file.hidden).then_some(path))));
                }
                wanted.push((own, self.name.clone()));
            }
        }
        claims.extend(wanted);
        Ok(())
    }
}
