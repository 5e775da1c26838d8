//! "Which books did I rate 5?", "How many recipes do I have?": notes by their kind and properties.

mod planner;
mod values;

use notegraph_bases::{FindResults, FoundRow};
use notegraph_indexer::NoteMeta;
use notegraph_vault::path::stem;

use self::planner::{Plan, Subject};
use super::classes::{Class, take_class};
use super::conditions::{Property, text_of};
use super::question::Question;
use super::rows::{MAX_ROWS, command, counted, paths, property_lines};
use super::vocabulary::Meaning;
use super::{Computed, Context, Row};
use crate::error::Result;

/// A question with more is about more than a few properties.
const MAX_CONTENT_WORDS: usize = 8;
/// "Soup recipes" names two.
const MAX_CLASSES: usize = 2;
/// The share of notes that have a property, if it is usual among them.
const LEAST_SHARED: f32 = 0.75;

pub(super) fn answer(context: &Context, mut question: Question) -> Result<Option<Computed>> {
    if !may_ask_for_table(&question) {
        return Ok(None);
    }
    let view = context.view;
    let names_media = question.has(Meaning::Kind("book")) || question.has(Meaning::Kind("film"));
    let mut request = context.request(Vec::new());
    let mut classes = Vec::new();
    while classes.len() < MAX_CLASSES
        && let Some(class) = take_class(context, &mut question)?
    {
        request.conditions.push(class.condition());
        classes.push(class);
    }
    let mut notes = match classes.is_empty() {
        true => view
            .catalog
            .notes()
            .filter(|it| !view.config.is_template(&it.path))
            .collect(),
        false => notes_of(context, &context.run(&request)?.unwrap_or_default()),
    };
    let of_classes = notes.iter().filter(|_| !classes.is_empty());
    let members: Vec<String> = of_classes.map(|note| note.path.clone()).collect();
    let is_index =
        |note: &mut &NoteMeta| classes.iter().any(|class| class.is_named(stem(&note.path)));
    for index in notes.extract_if(.., is_index) {
        request
            .conditions
            .push(format!("file.path!={}", index.path));
    }
    let stated = view.properties()?;
    let entries = notes
        .iter()
        .filter_map(|note| stated.get(&note.id))
        .flatten();
    let subject = Subject {
        properties: &Property::all(entries),
        is_class: !classes.is_empty(),
        leads: classes.first().is_some_and(|class| class.place.start <= 1),
        may_be_media: names_media || classes.is_empty(),
        is_dated: notes.iter().all(|note| note.stated_date.is_some()),
    };
    // The notes in a folder `Kids` are no children, and their number answers nothing.
    let is_kind = |class: &Class| {
        question.meanings_at(&class.place).next().is_some()
            || class.may_name_many() && are_alike(&notes, subject.properties)
    };
    let are_countable = classes.iter().any(is_kind);
    let plan = planner::plan(context, &subject, question, request);
    match plan.filter(|plan| are_countable || !plan.request.columns.is_empty()) {
        Some(plan) => run(context, &plan, &members),
        None => Ok(None),
    }
}

/// Whether most of the notes share a property besides their date, as records of one kind of thing do.
fn are_alike(notes: &[&NoteMeta], properties: &[Property]) -> bool {
    let is_date =
        |name: &str| ["date", "created", "updated", "modified"].contains(&&*name.to_lowercase());
    let mut telling = properties.iter().filter(|property| !is_date(property.name));
    telling.any(|property| property.values.len() as f32 >= LEAST_SHARED * notes.len() as f32)
}

/// Tells from the words alone, since planning reads the properties of all notes.
fn may_ask_for_table(question: &Question) -> bool {
    use Meaning::*;
    let is_cue = |meaning| {
        matches!(
            meaning,
            List | Count | Finished | Active | Planned | Kind(_)
        )
    };
    let is_cued = question.meanings().any(is_cue)
        || question.has(Who) && question.meanings().any(Meaning::is_property)
        || question.text.contains(char::is_numeric);
    let asks_for_detail = question.has(When) || question.has(Where);
    is_cued && !asks_for_detail && question.left_over().len() <= MAX_CONTENT_WORDS
}

fn notes_of<'a>(context: &'a Context, found: &FindResults) -> Vec<&'a NoteMeta> {
    let rows = found.rows.iter();
    rows.filter_map(|row| context.view.catalog.note_at(&row.path))
        .collect()
}

/// `members` are the notes of the classes, whose tags and values the command may name.
fn run(context: &Context, plan: &Plan, members: &[String]) -> Result<Option<Computed>> {
    let request = &plan.request;
    // What is asked for may be a list within the only note of its kind.
    let least_rows = if plan.is_narrowed { 1 } else { 2 };
    let Some(mut found) = context
        .run(request)?
        .filter(|found| found.total >= least_rows)
    else {
        return Ok(None);
    };
    // A tag in a daily note marks one of its lines.
    let is_daily = |row: &FoundRow| context.view.config.is_daily(&row.path);
    if request.columns.is_empty() && found.rows.iter().any(is_daily) {
        return Ok(None);
    }
    if let Some(column) = request.sort.first().map(|key| key.trim_start_matches('-')) {
        let top = found.rows[0].values.get(column).cloned();
        found
            .rows
            .retain(|row| row.values.get(column) == top.as_ref());
    }
    let searcher = &context.view.searcher;
    let mut rows = Vec::new();
    for row in found.rows.iter().take(MAX_ROWS) {
        let Some(note) = searcher.visible_at(&row.path) else {
            continue;
        };
        let shown = request
            .columns
            .iter()
            .filter_map(|name| Some((name, row.values.get(name)?)));
        let values: String = shown
            .map(|(name, value)| format!(", {name}: {}", text_of(value)))
            .collect();
        let text = searcher.text(note)?;
        let cited = property_lines(&text, &request.columns);
        rows.push(Row::new(
            format!("{}{values}", note.title),
            &note,
            &text,
            cited,
        ));
    }
    let summed = found.summaries.iter().next().map(|(name, value)| {
        format!(
            "{}: {value}, over {}",
            name.replace(':', ", "),
            counted(found.total, "note")
        )
    });
    Ok(Some(Computed {
        summary: summed.or_else(|| plan.is_count.then(|| counted(found.rows.len(), "note"))),
        total: found.rows.len(),
        rows,
        command: command(request),
        notes: paths(&found).chain(members.iter().cloned()).collect(),
    }))
}
