//! Queries notes by their properties, as a database would, and runs Obsidian's Bases.

mod condition;
mod files;
mod formula;
mod plan;
mod table;
mod tasks;
mod typed;
mod value;

use std::time::{Duration, Instant};

pub(crate) use condition::Condition;
use files::Row;
pub(crate) use files::{Files, is_under};
use formula::Evaluator;
use notegraph_vault::{Resolved, parse_note, path};
use plan::{Filter, Plan};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use table::{FindResults, FoundRow, Group};
pub(crate) use tasks::Tasks;
pub(crate) use typed::period;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::search::{Allowed, Filters};
use crate::view::View;

/// How long the formulas of one request may run.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// A request for a table of notes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindRequest {
    /// All must hold: `rating>=4`, `status=done`, `status!=done`, `author:kelly` (has these words),
    /// `due<today`, `read>=2024-03`, `isbn` (is set), `!isbn`, or a formula of Obsidian's Bases.
    pub conditions: Vec<String>,
    /// Which notes to look at.
    #[serde(flatten)]
    pub filters: Filters,
    /// List tasks in place of notes. They have `task`, `due` and their note's properties.
    pub tasks: Option<TaskState>,
    /// Properties to show, or fields such as `file.mtime`.
    pub columns: Vec<String>,
    /// Properties to sort by; `-rating` puts the highest first.
    pub sort: Vec<String>,
    /// A property to group and count by.
    pub group: Option<String>,
    /// Such as `price:sum`; also average, median, min, max.
    pub summaries: Vec<String>,
    /// A `.base` file to run.
    pub base: Option<String>,
    /// The base's view.
    pub view: Option<String>,
    /// The note that a base calls `this`.
    pub this: Option<String>,
    /// How many rows to pass over.
    pub offset: usize,
    /// The most rows to return. Counts and summaries cover them all.
    pub limit: Option<usize>,
}

/// Which tasks to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum TaskState {
    Open,
    Done,
    Cancelled,
    All,
}

impl TaskState {
    /// The state of a task with this character in its box. Work that is begun, put off or
    /// marked in any other way is still open.
    pub(crate) fn of_checkbox(mark: char) -> Self {
        match mark {
            'x' | 'X' => Self::Done,
            '-' => Self::Cancelled,
            _ => Self::Open,
        }
    }
}

impl Engine {
    /// Computes a table from the properties of visible notes.
    pub fn find(&self, request: &FindRequest) -> Result<FindResults> {
        let view = self.view()?;
        let files = Files::new(&view)?;
        let (mut plan, base) = match &request.base {
            Some(name) => open_base(&files, name, request.view.as_deref())?,
            None if request.view.is_some() => {
                return Err(Error::bad_request(
                    "a view belongs to a base",
                    "name the base",
                ));
            }
            None => (Plan::default(), None),
        };
        plan.refine(request)?;
        let this = request
            .this
            .as_deref()
            .map(|name| view.resolve_note(name))
            .transpose()?;
        let evaluator = Evaluator::new(
            &files,
            &plan.formulas,
            this.map(|note| note.path.as_str()).or(base.as_deref()),
        );
        let only_open = request.tasks == Some(TaskState::Open);
        let load = |_| {
            self.tasks.get(view.snapshot.generation, only_open, || {
                tasks::load(self, only_open)
            })
        };
        let tasks = request.tasks.map(load).transpose()?;
        let candidates = candidates(&files, request, tasks.as_deref())?;
        let mut warnings = misspelt(&files, &plan, &candidates)?;
        let deadline = Instant::now() + TIME_LIMIT;
        let mut rows = Vec::new();
        for row in candidates {
            if all_pass(&plan.filters, &evaluator, &files, row)? {
                rows.push(row);
            }
            check_time(deadline)?;
        }
        let gate = &files.gate;
        let mut rows: Vec<Row> = rows
            .into_par_iter()
            .with_min_len(256)
            .filter(|row| gate.is_visible(row.path))
            .collect();
        rows.sort_by_key(|row| row.path);
        if base.is_none() {
            warnings.extend(leave_out_templates(&view, request, &mut rows));
        }
        let unread = plan
            .formulas
            .iter()
            .filter_map(|(name, formula)| Some((name, formula.as_ref().err()?)));
        warnings.extend(
            unread.map(|(name, cause)| format!("the formula `{name}` cannot run: {cause}")),
        );
        let mut results = table::build(&plan, request, &evaluator, rows, deadline)?;
        warnings.extend(files.take_warnings());
        results.warnings = warnings;
        Ok(results)
    }
}

fn check_time(deadline: Instant) -> Result<()> {
    if Instant::now() > deadline {
        let problem = format!(
            "the formulas ran past the limit of {} s",
            TIME_LIMIT.as_secs()
        );
        return Err(Error::bad_request(problem, "make them simpler"));
    }
    Ok(())
}

/// The plan of a `.base` file, or of the first `base` block in a note, and that file's path.
fn open_base(files: &Files, name: &str, view: Option<&str>) -> Result<(Plan, Option<String>)> {
    let (name, fragment) = name
        .split_once('#')
        .map_or((name, None), |(name, view)| (name, Some(view)));
    let name = path::nfc(name.trim_start_matches("./"));
    let found = [format!("{name}.base"), name.to_string()]
        .into_iter()
        .find_map(|name| {
            if let Resolved::Visible(path) = files.gate.resolve(&name, "") {
                Some(path)
            } else {
                None
            }
        });
    let missing = || {
        Error::bad_request(
            format!("no base `{name}` in this vault"),
            "give the path of a `.base` file",
        )
    };
    let found = found.ok_or_else(missing)?;
    let text = files.gate.read(&found)?.text;
    let yaml = if path::has_extension(&found, "base") {
        text.as_str()
    } else {
        let fence = parse_note(&text)
            .fences
            .into_iter()
            .find(|fence| fence.language == "base")
            .ok_or_else(missing)?;
        text[fence.range]
            .split_once('\n')
            .unwrap_or_default()
            .1
            .trim_end()
            .trim_end_matches(['`', '~'])
    };
    Ok((Plan::of_base(yaml, view.or(fragment))?, Some(found)))
}

/// What the filters are tried on: tasks, notes or, for a base, all files.
fn candidates<'a>(
    files: &'a Files,
    request: &FindRequest,
    tasks: Option<&'a Tasks>,
) -> Result<Vec<Row<'a>>> {
    let (snapshot, allowed) = (
        &files.view.snapshot,
        Allowed::new(files.view, &request.filters)?,
    );
    let notes = snapshot.notes().filter(|note| allowed.contains(note.id));
    if let Some(tasks) = tasks {
        let is_wanted = |state: TaskState| {
            request.tasks == Some(state) || request.tasks == Some(TaskState::All)
        };
        let tasks = tasks
            .iter()
            .filter(|task| allowed.contains(task.note) && is_wanted(task.state));
        return Ok(tasks
            .filter_map(|task| {
                Some(Row {
                    task: Some(&task.fields),
                    ..snapshot.note(task.note)?.into()
                })
            })
            .collect());
    }
    if request.base.is_none() {
        return Ok(notes
            .filter(|note| path::is_note(&note.path))
            .map(Row::from)
            .collect());
    }
    let others = files
        .resolver
        .paths()
        .filter(|path| allowed.is_everything() && snapshot.note_at(path).is_none());
    Ok(notes
        .map(Row::from)
        .chain(
            others
                .filter(|path| files.gate.is_visible(path))
                .map(|path| files.row(path)),
        )
        .collect())
}

fn all_pass(filters: &[Filter], evaluator: &Evaluator, files: &Files, row: Row) -> Result<bool> {
    Ok(!any_is(false, filters, evaluator, files, row)?)
}

/// Whether some filter gives `result` for the row.
fn any_is(
    result: bool,
    filters: &[Filter],
    evaluator: &Evaluator,
    files: &Files,
    row: Row,
) -> Result<bool> {
    for filter in filters {
        let passes = match filter {
            Filter::Condition(condition) => condition.holds(files, row),
            Filter::Formula(formula) => evaluator.value(formula, row)?.is_truthy(),
            Filter::All(filters) => all_pass(filters, evaluator, files, row)?,
            Filter::Any(filters) => any_is(true, filters, evaluator, files, row)?,
            Filter::None(filters) => !any_is(true, filters, evaluator, files, row)?,
        };
        if passes == result {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Tells of properties that no note has, so that an empty table is not taken for an answer.
fn misspelt(files: &Files, plan: &Plan, rows: &[Row]) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let visible = || rows.iter().filter(|row| files.gate.is_visible(row.path));
    let mut seen = FxHashSet::default();
    for name in plan
        .named
        .iter()
        .filter(|name| !name.eq_ignore_ascii_case("tags") && seen.insert(*name))
    {
        if let Some(field) = name.strip_prefix("file.") {
            if files.field(files.row(""), field)?.is_none() {
                let hint = "files have name, path, folder, ext, size, ctime, mtime, tags, links and backlinks";
                return Err(Error::bad_request(format!("there is no `{name}`"), hint));
            }
        } else if !rows
            .iter()
            .any(|row| files.stored(*row, name).is_some() && files.gate.is_visible(row.path))
        {
            let mut counts = FxHashMap::<String, usize>::default();
            let properties = visible().filter_map(|row| files.properties.get(&row.note?.id));
            properties
                .flat_map(|map| map.keys())
                .for_each(|key| *counts.entry(key.to_lowercase()).or_default() += 1);
            let is_close = |key: &str| strsim::jaro_winkler(key, &name.to_lowercase()) > 0.75;
            let mut known: Vec<_> = counts.into_iter().collect();
            known.sort_by_cached_key(|(key, count)| {
                (!is_close(key), std::cmp::Reverse(*count), key.clone())
            });
            let known: Vec<_> = known.into_iter().take(12).map(|(key, _)| key).collect();
            let others = if known.is_empty() {
                String::new()
            } else {
                format!("; there are {}", known.join(", "))
            };
            warnings.push(format!("no note here has the property `{name}`{others}"));
        }
    }
    Ok(warnings)
}

/// Removes templates from `rows`, unless the request names their folder, and returns a warning if it did.
/// A template has the properties and tasks of the notes made from it, and would add to their count.
fn leave_out_templates(view: &View, request: &FindRequest, rows: &mut Vec<Row>) -> Option<String> {
    let is_template = |path: &str| view.config.is_template(path);
    let folder = request.filters.folder.as_deref();
    if folder.is_some_and(|folder| is_template(&path::join(folder.trim_matches('/'), "Any.md"))) {
        return None;
    }
    let example = rows.iter().find(|row| is_template(row.path))?.path;
    rows.retain(|row| !is_template(row.path));
    Some(format!(
        "templates such as {example} are left out; name their folder to list them"
    ))
}
