//! Edits from tools, which the run's access level lets through or holds for a person.

use notegraph_vault::path::beneath;
use notegraph_vault::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::run::{Purpose, StoredProposal};
use super::{Access, Applied, Decision, History, Run, store};
use crate::FileDiff;
use crate::plan::diff::{diffs, is_shown};
use crate::plan::{ChangeKind, Draft, Edit, FileChange, Op, Plan, Risk, Viewer, in_trash};

/// What became of a plan that a tool submitted. It names no hidden file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Submitted {
    /// It is in the vault.
    Applied(Applied),
    /// It is stored, and nothing is written until a person approves.
    Proposed(Proposal),
}

/// A plan that was held for approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// The id of its run.
    pub run: String,
    /// Its number in the run, from 1.
    pub number: usize,
    /// Who proposed it.
    pub by: String,
    /// Why it would need approval even under full access.
    pub risks: Vec<Risk>,
    /// What it cannot mend.
    pub warnings: Vec<String>,
    /// What it would do to each file.
    pub files: Vec<ProposedFile>,
    /// What the person said on turning it down.
    pub feedback: Option<String>,
}

/// One file of a [`Proposal`]. Repaired links share the fate of the move that they belong to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProposedFile {
    /// What would happen, and to which file.
    #[serde(flatten)]
    pub file: FileChange,
    /// What has been decided.
    pub decision: Decision,
}

impl Proposal {
    /// Whether any of it is undecided.
    pub fn is_waiting(&self) -> bool {
        self.files
            .iter()
            .any(|file| file.decision == Decision::Waiting)
    }
}

impl Run {
    /// Whether any of its proposal `number` is undecided.
    pub fn is_waiting_for(&self, number: usize) -> Result<bool> {
        Ok(stored(self, number)?.is_waiting())
    }
}

impl History<'_> {
    /// Applies or holds a tool's plan, as the run's access level and the plan's risks decide.
    ///
    /// `by` names the proposer. It must come from how the caller was authenticated, not from it.
    pub fn submit(&self, id: &str, plan: &Plan, by: &str) -> Result<Submitted> {
        let _lock = self.lock()?;
        let mut run = self.load(id)?;
        let risks = plan.risks(run.moves());
        if run.access == Access::Read {
            return Err(Error::ReadOnlyRun);
        }
        if plan.is_empty() || (run.access == Access::Full && risks.is_empty()) {
            return self
                .commit(&mut run, Purpose::Edit, plan.clone())
                .map(Submitted::Applied);
        }
        store::write_packed(
            &self.proposal_file(id, run.proposals.len() + 1),
            &plan.edits,
        )?;
        let edits = plan
            .edits
            .iter()
            .map(|edit| (edit.files(), Decision::Waiting))
            .collect();
        let warnings = plan.warnings.clone();
        run.proposals.push(StoredProposal {
            by: by.to_owned(),
            risks,
            warnings,
            edits,
            feedback: None,
        });
        self.save(&run)?;
        self.proposal(&run, run.proposals.len(), Viewer::Tool)
            .map(Submitted::Proposed)
    }

    /// All of a run's proposals, decided or not, as `viewer` may see them now.
    pub fn proposals(&self, run: &Run, viewer: Viewer) -> Result<Vec<Proposal>> {
        (1..=run.proposals.len())
            .map(|number| self.proposal(run, number, viewer))
            .collect()
    }

    /// One of a run's proposals.
    pub fn proposal(&self, run: &Run, number: usize, viewer: Viewer) -> Result<Proposal> {
        let (stored, gate) = (stored(run, number)?.clone(), self.vault.gate()?);
        let files = stored.edits.into_iter().flat_map(|(files, decision)| {
            files
                .into_iter()
                .map(move |file| ProposedFile { file, decision })
        });
        let (files, withheld): (Vec<_>, Vec<_>) =
            files.partition(|file| is_shown(&gate, viewer, &file.file));
        // Risks and warnings quote from files, one of which has been hidden since.
        let may_quote = withheld
            .iter()
            .all(|file| file.file.hidden || !file.file.is_listed());
        let (risks, warnings) = if may_quote {
            (stored.risks, stored.warnings)
        } else {
            Default::default()
        };
        Ok(Proposal {
            run: run.id.clone(),
            number,
            by: stored.by,
            risks,
            warnings,
            files,
            feedback: stored.feedback,
        })
    }

    /// The part of a proposal that is still waiting, for showing its [`diffs`](Plan::diffs).
    pub fn proposed_plan(&self, run: &Run, number: usize) -> Result<Plan> {
        self.plan_where(run, number, |decision| decision == Decision::Waiting)
    }

    /// The diffs of the rest of it, as it was proposed: what was approved, and then what was rejected.
    pub fn decided_diffs(&self, run: &Run, number: usize, viewer: Viewer) -> Result<Vec<FileDiff>> {
        let approved = self.plan_where(run, number, |decision| decision == Decision::Approved)?;
        let rejected = self.plan_where(run, number, |decision| decision == Decision::Rejected)?;
        let is_applied = true;
        let mut all = diffs(self.vault, &approved.edits, viewer, is_applied)?;
        all.extend(rejected.diffs(self.vault, viewer)?);
        Ok(all)
    }

    fn plan_where(
        &self,
        run: &Run,
        number: usize,
        is_wanted: fn(Decision) -> bool,
    ) -> Result<Plan> {
        let stored = stored(run, number)?;
        let edits: Vec<Edit> = store::read_packed(&self.proposal_file(&run.id, number))?;
        let wanted = edits
            .into_iter()
            .zip(&stored.edits)
            .filter(|(_, (_, decision))| is_wanted(*decision));
        Ok(Plan {
            edits: wanted.map(|(edit, _)| edit).collect(),
            warnings: stored.warnings.clone(),
        })
    }

    /// Applies a proposal, or only what it does to `files`, merged with any edits made since.
    pub fn approve(
        &self,
        id: &str,
        number: usize,
        files: Option<&[String]>,
        by: &str,
    ) -> Result<Applied> {
        let _lock = self.lock()?;
        let mut run = self.load(id)?;
        if stored(&run, number)?.by == by {
            return Err(Error::OwnProposal);
        }
        let chosen = approved_with(stored(&run, number)?, files);
        if chosen.is_empty() {
            return Err(Error::NothingTo("approve"));
        }
        let file = self.proposal_file(id, number);
        let edits: Vec<Edit> = store::read_packed(&file)?;
        let mut draft = Draft::new(self.vault)?;
        let proposed = chosen
            .iter()
            .map(|&index| edits.get(index))
            .collect::<Option<Vec<_>>>()
            .ok_or_else(|| Error::HistoryDamaged(file.clone()))?;
        for edit in &proposed {
            draft.replay(edit)?;
        }
        let mut plan = draft.into_plan();
        for edit in proposed {
            self.check_takes_no_more(&run, edit, &plan)?;
        }
        plan.warnings.extend(stored(&run, number)?.warnings.clone());
        self.commit(&mut run, Purpose::Approval(number - 1, chosen), plan)
    }

    /// Refuses a move or a deletion that would now take along more than was proposed: files that
    /// have joined its folder, or words that have been added to its note.
    fn check_takes_no_more(&self, run: &Run, proposed: &Edit, plan: &Plan) -> Result<()> {
        let Op::Move { from, to, .. } = &proposed.op else {
            return Ok(());
        };
        let conflict = |cause| Error::Conflict {
            path: from.clone(),
            cause,
        };
        let has_grown = plan.edits.iter().any(|edit| {
            let is_same_move = matches!(&edit.op, Op::Move { from: source, .. } if source == from);
            is_same_move && edit.moves() > proposed.moves()
        });
        if has_grown {
            return Err(conflict("holds more files than when this was proposed"));
        }
        if in_trash(to)
            && let Some(read) = run.read.get(from)
            && self.vault.read(from).is_ok_and(|note| note.hash != *read)
        {
            return Err(conflict("has been edited since its deletion was proposed"));
        }
        Ok(())
    }

    /// Turns down a proposal, or only what it does to `files` and to what would go into them.
    pub fn reject(
        &self,
        id: &str,
        number: usize,
        files: Option<&[String]>,
        feedback: Option<&str>,
    ) -> Result<()> {
        let _lock = self.lock()?;
        let mut run = self.load(id)?;
        let chosen = rejected_with(stored(&run, number)?, files);
        if chosen.is_empty() {
            return Err(Error::NothingTo("reject"));
        }
        let proposal = &mut run.proposals[number - 1];
        chosen
            .into_iter()
            .for_each(|index| proposal.edits[index].1 = Decision::Rejected);
        proposal.feedback = feedback.map(str::to_owned).or(proposal.feedback.take());
        self.save(&run)
    }
}

fn stored(run: &Run, number: usize) -> Result<&StoredProposal> {
    let found = number
        .checked_sub(1)
        .and_then(|index| run.proposals.get(index));
    found.ok_or_else(|| Error::RunNotFound(format!("{} with a proposal {number}", run.id)))
}

/// One edit of a proposal, by the file that it is about.
struct Part<'a> {
    index: usize,
    file: &'a FileChange,
    decision: Decision,
}

impl Part<'_> {
    /// Whether it is undecided and among `paths`. With no paths, every undecided part is.
    fn is_chosen(&self, paths: Option<&[String]>) -> bool {
        let is_its =
            |path: &String| *path == self.file.path || Some(path) == self.file.from.as_ref();
        self.decision == Decision::Waiting && paths.is_none_or(|paths| paths.iter().any(is_its))
    }

    /// Whether this is a new folder that `other` would go into.
    fn is_needed_by(&self, other: &Self) -> bool {
        let destination = other.file.trash.as_ref().unwrap_or(&other.file.path);
        self.file.kind == ChangeKind::FolderCreated
            && self.index != other.index
            && beneath(destination, &self.file.path).is_some()
    }
}

fn parts(proposal: &StoredProposal) -> Vec<Part<'_>> {
    let edits = proposal.edits.iter().enumerate();
    edits
        .filter_map(|(index, (files, decision))| {
            Some(Part {
                index,
                file: files.first()?,
                decision: *decision,
            })
        })
        .collect()
}

/// The edits that approving `paths` applies: their own, and the new folders that they need.
fn approved_with(proposal: &StoredProposal, paths: Option<&[String]>) -> Vec<usize> {
    let parts = parts(proposal);
    let chosen: Vec<_> = parts.iter().filter(|part| part.is_chosen(paths)).collect();
    let is_needed = |folder: &Part| {
        folder.decision != Decision::Approved && chosen.iter().any(|part| folder.is_needed_by(part))
    };
    parts
        .iter()
        .filter(|part| part.is_chosen(paths) || is_needed(part))
        .map(|part| part.index)
        .collect()
}

/// The edits that rejecting `paths` turns down: their own, those that would go into a rejected
/// folder, and the new folders that nothing would go into any more.
fn rejected_with(proposal: &StoredProposal, paths: Option<&[String]>) -> Vec<usize> {
    let mut waiting = parts(proposal);
    waiting.retain(|part| part.decision == Decision::Waiting);
    let chosen: Vec<_> = waiting
        .iter()
        .filter(|part| part.is_chosen(paths))
        .collect();
    let falls = |part: &Part| {
        part.is_chosen(paths) || chosen.iter().any(|folder| folder.is_needed_by(part))
    };
    let is_left_empty = |folder: &Part| {
        let mut contents = waiting
            .iter()
            .filter(|part| part.file.kind != ChangeKind::FolderCreated && folder.is_needed_by(part))
            .peekable();
        contents.peek().is_some() && contents.all(falls)
    };
    waiting
        .iter()
        .filter(|part| falls(part) || is_left_empty(part))
        .map(|part| part.index)
        .collect()
}
