//! "When is Ida's birthday?": a property of the note that the question names.

mod doubts;

use notegraph_bases::{FindRequest, FoundRow};
use notegraph_indexer::VisibleNote;
use notegraph_text::dates::wants_latest;
use notegraph_vault::path::parent;

use self::doubts::{is_told_otherwise, may_be_in_text};
use super::conditions::{Mention, Property, text_of};
use super::likeness::alike;
use super::names::{Named, named_notes};
use super::question::Question;
use super::rows::{command, property_lines};
use super::vocabulary::Meaning;
use super::words::split;
use super::{Computed, Context, Row};
use crate::error::Result;

/// A name, a property and a word for the note's kind, each of a few words.
const MAX_CONTENT_WORDS: usize = 10;
/// How many notes of a folder show which properties its notes usually have.
const MAX_SIBLINGS: usize = 200;

pub(super) fn answer(context: &Context, question: Question) -> Result<Option<Computed>> {
    if question.left_over().len() > MAX_CONTENT_WORDS {
        return Ok(None);
    }
    for named in named_notes(context.view, &question) {
        if let Some(computed) = of_note(context, question.clone(), named)? {
            return Ok(Some(computed));
        }
    }
    Ok(None)
}

fn of_note(context: &Context, mut question: Question, named: Named) -> Result<Option<Computed>> {
    let Named { note, place } = named;
    let name = question.at(&place);
    question.take_place(place);
    take_kind(&mut question, note);
    let stated = context.view.searcher.properties(note)?;
    let own = Property::stated(stated.iter());
    let asked = asked_for(context, &question, &own);
    if asked.is_empty() {
        return declined(context, &question, note, name);
    }
    let text = context.view.searcher.text(note)?;
    for property in &asked {
        if is_told_otherwise(
            context,
            note,
            name,
            property,
            Some(&text_of(&stated[property.name])),
        )? {
            return Ok(None);
        }
    }
    let names: Vec<String> = asked.iter().map(|it| it.name.to_owned()).collect();
    let request = request(context, note, &names);
    let found = context.run(&request)?.unwrap_or_default().rows;
    let Some(found) = found.iter().find(|row| row.path == note.path) else {
        return Ok(None);
    };
    let values = found
        .values
        .iter()
        .map(|(name, value)| format!("{name}: {}", text_of(value)));
    let says = format!("{}, {}", note.title, values.collect::<Vec<_>>().join("; "));
    Ok(Some(Computed {
        rows: vec![Row::new(says, &note, &text, property_lines(&text, &names))],
        total: 1,
        command: command(&request),
        ..Computed::default()
    }))
}

fn request(context: &Context, note: VisibleNote, properties: &[String]) -> FindRequest {
    FindRequest {
        columns: properties.to_vec(),
        ..context.request(vec![format!("file.path={}", note.path)])
    }
}

/// Uses the "film" of "the film Tampopo".
fn take_kind(question: &mut Question, note: VisibleNote) {
    let folders = notegraph_vault::path::parent(&note.path).split('/');
    for label in note.tags.iter().map(String::as_str).chain(folders) {
        let place = question.find_meaning(&split(label));
        let is_kind = |meaning| matches!(meaning, Meaning::Kind(_));
        if let Some(place) = place.filter(|place| question.meanings_at(place).any(is_kind)) {
            question.take_place(place);
        }
    }
}

/// Those of `properties` that alone account for the rest of the question, and do so best.
fn asked_for<'p>(
    context: &Context,
    question: &Question,
    properties: &'p [Property<'p>],
) -> Vec<&'p Property<'p>> {
    let mention = |property: &Property| {
        let mut rest = question.clone();
        let mention = property.take_from(&mut rest)?;
        is_answered_by(context, rest, property).then_some(mention)
    };
    let mentions: Vec<Option<Mention>> = properties.iter().map(mention).collect();
    if let Some(best) = mentions.iter().flatten().max() {
        let asked = properties
            .iter()
            .zip(&mentions)
            .filter(|(_, mention)| mention.as_ref() == Some(best));
        return asked.map(|(property, _)| property).collect();
    }
    if question.left_over().len() > 1 {
        return Vec::new();
    }
    let names: Vec<&str> = properties.iter().map(|property| property.name).collect();
    let by_likeness = alike(context.view, question, &names).filter(|(place, at)| {
        let mut rest = question.clone();
        rest.take_place(place.clone());
        is_answered_by(context, rest, &properties[*at])
    });
    by_likeness
        .map(|(_, at)| &properties[at])
        .into_iter()
        .collect()
}

/// Whether what is left of a question, without its note and its property, asks for such a value.
fn is_answered_by(context: &Context, mut rest: Question, property: &Property) -> bool {
    use Meaning::*;
    let is_date = property.holds_dates(&context.view.config.dating);
    let is_number = property.holds_numbers();
    if is_number {
        rest.take(Count);
    }
    if !is_date && let Some(latest) = wants_latest(rest.text) {
        rest.take_bytes(&latest);
    }
    // Where she was born, and what I did on her birthday, are no dates.
    let is_misfit = match is_date {
        true => {
            rest.has(Where) || rest.has(Who) || !rest.has(When) && (rest.has(Me) || rest.has(Doing))
        }
        false if rest.has(When) => !property.means(Year),
        false => rest.has(Who) && is_number,
    };
    rest.is_used_up() && !is_misfit
}

/// If other notes of its folder have the property, and nothing says what it is for this one, says so.
/// A search would find someone else's.
fn declined(
    context: &Context,
    question: &Question,
    note: VisibleNote,
    name: &str,
) -> Result<Option<Computed>> {
    let view = context.view;
    if !question.meanings().any(Meaning::is_property) || question.left_over().len() > 2 {
        return Ok(None);
    }
    let folder = parent(&note.path);
    let siblings = view
        .catalog
        .notes_within(folder)
        .filter(|it| parent(&it.path) == folder);
    let siblings = siblings
        .filter_map(|it| view.visible(it.id))
        .take(MAX_SIBLINGS);
    let mut stated = Vec::new();
    for sibling in siblings {
        stated.push(view.searcher.properties(sibling)?);
    }
    let usual = Property::stated(stated.iter().flatten());
    let Some(&property) = asked_for(context, question, &usual).first() else {
        return Ok(None);
    };
    if may_be_in_text(context, note, property)?
        || is_told_otherwise(context, note, name, property, None)?
    {
        return Ok(None);
    }
    let request = request(context, note, &[property.name.to_owned()]);
    let found = context.run(&request)?.unwrap_or_default().rows;
    let is_empty = |row: &FoundRow| row.values.values().all(|it| text_of(it).is_empty());
    Ok(found.first().is_some_and(is_empty).then(|| Computed {
        summary: Some(format!(
            "The note “{}” gives no {}.",
            note.title, property.name
        )),
        command: command(&request),
        notes: vec![note.path.clone()],
        ..Computed::default()
    }))
}
