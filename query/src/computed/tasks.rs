//! "What is overdue?", "What is left to do for the shed?": tasks by their state, date and note.

use notegraph_bases::{FindRequest, FoundRow, TaskState};
use notegraph_text::dates::{Said, coming_period_in, period_in};
use notegraph_text::prose;

use super::classes::take_class;
use super::conditions::{quoted, text_of, within};
use super::names::named_notes;
use super::question::Question;
use super::rows::{MAX_ROWS, command, counted, lines, paths};
use super::vocabulary::Meaning;
use super::{Computed, Context, Row};
use crate::error::Result;

/// Which tasks a question asks for.
struct Plan {
    state: TaskState,
    conditions: Vec<String>,
    /// The note that a condition names.
    named_note: Option<String>,
    period: Option<Said>,
    is_overdue: bool,
    is_count: bool,
}

pub(super) fn answer(context: &Context, question: Question) -> Result<Option<Computed>> {
    let Some(plan) = plan(context, question)? else {
        return Ok(None);
    };
    // A task without a date of its own has that of its note.
    let own_date = if plan.state == TaskState::Done {
        "completion"
    } else {
        "due"
    };
    let dated = |column| plan.period.as_ref().map(|said| within(column, &said.days));
    let in_note = dated("date").map(|days| [days, vec![format!("!{own_date}")]].concat());
    for when in [Some(dated(own_date).unwrap_or_default()), in_note]
        .into_iter()
        .flatten()
    {
        let request = FindRequest {
            tasks: Some(plan.state),
            sort: vec![own_date.into()],
            ..context.request([when, plan.conditions.clone()].concat())
        };
        let Some(found) = context.run(&request)?.filter(|found| found.total > 0) else {
            continue;
        };
        let mut rows = Vec::new();
        for found in found.rows.iter().take(MAX_ROWS) {
            rows.extend(row(context, found)?);
        }
        return Ok(Some(Computed {
            summary: plan.is_count.then(|| counted(found.total, "task")),
            rows,
            total: found.total,
            command: command(&request),
            notes: paths(&found).chain(plan.named_note).collect(),
        }));
    }
    none_overdue(context, plan)
}

fn plan(context: &Context, mut question: Question) -> Result<Option<Plan>> {
    use Meaning::*;
    // "Tick off" says both of these.
    let is_done = question.has(Finished);
    let names_tasks = question.take(Task);
    question.take(Finished);
    let is_to_do = question.take(ToDo);
    let is_overdue = question.take(Overdue);
    let is_due = question.take(Due);
    if !(names_tasks || is_to_do || is_overdue || is_due) {
        return Ok(None);
    }
    let is_open = question.take(Open) || is_to_do || is_overdue || is_due;
    let state = match (question.take(Cancelled), is_done) {
        (false, false) => TaskState::Open,
        (true, false) if !is_open => TaskState::Cancelled,
        (false, true) if !is_open => TaskState::Done,
        _ => return Ok(None),
    };
    let read = if state == TaskState::Open {
        coming_period_in
    } else {
        period_in
    };
    let said = read(
        question.text,
        context.today,
        context.view.config.dating.order(),
    );
    let period = question.take_period(said);
    let is_count = question.take(Count);
    let mut conditions = Vec::new();
    conditions.extend(is_overdue.then(|| format!("due<{}", context.today)));
    conditions.extend((is_due && !is_overdue && period.is_none()).then(|| "due".to_owned()));
    conditions.extend(
        question
            .take(Urgent)
            .then(|| "priority_number<=1".to_owned()),
    );
    let mut named_note = None;
    if !question.is_used_up() {
        let Some((subject, note)) = take_subject(context, &mut question)? else {
            return Ok(None);
        };
        conditions.push(subject);
        named_note = note;
    }
    // Neither "what is a task?" nor "when is the rent due?".
    let is_told_apart = is_open
        || state != TaskState::Open
        || is_count
        || period.is_some()
        || !conditions.is_empty()
        || question.has(Me)
        || question.has(List);
    let is_about_tasks = names_tasks || is_to_do || is_overdue || period.is_some();
    let asks_for_detail = question.has(Who) || question.has(When) || question.has(Where);
    let is_sure = is_told_apart && is_about_tasks && !asks_for_detail && question.is_used_up();
    Ok(is_sure.then_some(Plan {
        state,
        conditions,
        named_note,
        period,
        is_overdue,
        is_count,
    }))
}

/// The condition for the note, tag or folder that the rest of the question names, and that note.
fn take_subject(
    context: &Context,
    question: &mut Question,
) -> Result<Option<(String, Option<String>)>> {
    for named in named_notes(context.view, question) {
        let mut rest = question.clone();
        let typed = rest.at(&named.place);
        rest.take_place(named.place);
        // "The shed project".
        rest.take(Meaning::Kind("project"));
        if rest.is_used_up() {
            *question = rest;
            let (path, name) = (quoted(&named.note.path), quoted(typed));
            let condition = format!("file.path == {path} || task.contains({name})");
            return Ok(Some((condition, Some(named.note.path.clone()))));
        }
    }
    Ok(take_class(context, question)?.map(|class| (class.condition(), None)))
}

/// That nothing is overdue is an answer only in a vault whose tasks have dates.
fn none_overdue(context: &Context, plan: Plan) -> Result<Option<Computed>> {
    if !plan.is_overdue || plan.period.is_some() {
        return Ok(None);
    }
    let of_tasks = |conditions| FindRequest {
        tasks: Some(TaskState::Open),
        limit: Some(0),
        ..context.request(conditions)
    };
    let dated = context.run(&of_tasks(vec!["due".into()]))?;
    let is_unnarrowed = plan.conditions.len() == 1;
    Ok(dated
        .filter(|dated| dated.total > 0 && is_unnarrowed)
        .map(|_| Computed {
            summary: Some("No task is overdue.".into()),
            command: command(&of_tasks(plan.conditions)),
            ..Computed::default()
        }))
}

fn row(context: &Context, found: &FoundRow) -> Result<Option<Row>> {
    let searcher = &context.view.searcher;
    let Some(note) = searcher.visible_at(&found.path) else {
        return Ok(None);
    };
    let text = searcher.text(note)?;
    let number = found.values["line"].as_u64().unwrap_or(1) as usize;
    let says = format!(
        "{} ({})",
        prose(&text_of(&found.values["task"])),
        note.title
    );
    let line = lines(&text).nth(number - 1);
    Ok(line.map(|(start, line)| Row::new(says, &note, &text, start..start + line.len())))
}
