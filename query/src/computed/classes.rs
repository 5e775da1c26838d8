//! The kinds of notes that a question names: by a tag, a folder or a property such as `type`.

use std::collections::BTreeMap;

use notegraph_indexer::NoteId;
use notegraph_vault::path::parent;

use super::Context;
use super::conditions::{Property, quoted, text_of};
use super::likeness::{MAX_LABELS, alike};
use super::question::{Place, Question};
use super::vocabulary::Meaning;
use super::words::{Form, split};
use crate::error::Result;

/// One way in which a vault marks notes as being of a kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Tag(String),
    Folder(String),
    /// A property as a formula names it, and its value.
    Typed(String, String),
}

impl Mark {
    /// The word for the kind: the last part of a path, without the number that orders a folder.
    fn label(&self) -> &str {
        let (Self::Tag(name) | Self::Folder(name) | Self::Typed(_, name)) = self;
        let last = name.rsplit('/').next().unwrap_or(name);
        last.trim_start_matches(|c: char| !c.is_alphabetic())
    }

    fn formula(&self) -> String {
        match self {
            Self::Tag(tag) => format!("file.hasTag({})", quoted(tag)),
            Self::Folder(folder) => format!("file.inFolder({})", quoted(folder)),
            Self::Typed(name, value) => format!("list({name}).contains({})", quoted(value)),
        }
    }
}

/// The notes that have any of some marks. People tag one `film` and the next `films`.
pub(super) struct Class {
    marks: Vec<Mark>,
    /// Where the question names it.
    pub place: Place,
}

impl Class {
    pub fn condition(&self) -> String {
        let marks: Vec<String> = self.marks.iter().map(Mark::formula).collect();
        marks.join(" || ")
    }

    /// Whether it is a `type`, or has a name that may be a plural, as `Wines` has and `Car` has not.
    pub fn may_name_many(&self) -> bool {
        self.marks.iter().any(|mark| {
            let is_plural = mark
                .label()
                .ends_with(|c: char| "sen".contains(c) || !c.is_ascii());
            is_plural || matches!(mark, Mark::Typed(..))
        })
    }

    /// Whether a note of this name is the list of them, and not one of them.
    pub fn is_named(&self, name: &str) -> bool {
        self.marks
            .iter()
            .any(|mark| mark.label().to_lowercase() == name.to_lowercase())
    }
}

/// The first class that `question` names. Its words are used.
pub(super) fn take_class(context: &Context, question: &mut Question) -> Result<Option<Class>> {
    let marks = marks(context)?;
    let is_visible = |notes: &[NoteId]| notes.iter().any(|id| context.view.visible(*id).is_some());
    let mut named: Vec<(Place, &Mark)> = Vec::new();
    for (mark, notes) in &marks {
        let place = place_of(question, mark).filter(|_| is_visible(notes));
        named.extend(place.map(|place| (place, mark)));
    }
    if named.is_empty() && question.left_over().len() <= 2 {
        let mut commonest: Vec<_> = marks.iter().filter(|(_, notes)| notes.len() > 1).collect();
        commonest.sort_by_key(|(_, notes)| std::cmp::Reverse(notes.len()));
        let visible = commonest.into_iter().filter(|(_, notes)| is_visible(notes));
        let commonest: Vec<&Mark> = visible.map(|(mark, _)| mark).take(MAX_LABELS).collect();
        let mut labels: Vec<&str> = Vec::new();
        for label in commonest.iter().map(|mark| mark.label()) {
            if !labels.iter().any(|known| are_same(known, label)) {
                labels.push(label);
            }
        }
        if let Some((place, label)) = alike(context.view, question, &labels) {
            let same = commonest
                .into_iter()
                .filter(|mark| are_same(mark.label(), labels[label]));
            named.extend(same.map(|mark| (place.clone(), mark)));
        }
    }
    let places = named.iter().map(|(place, _)| place);
    let first = places.min_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
    let Some(place) = first.cloned() else {
        return Ok(None);
    };
    named.retain(|(other, _)| *other == place);
    question.take_place(place.clone());
    let marks = named.into_iter().map(|(_, mark)| mark.clone()).collect();
    Ok(Some(Class { marks, place }))
}

fn are_same(a: &str, b: &str) -> bool {
    Form::Inflected.are_same(&a.to_lowercase(), &b.to_lowercase())
}

/// A word such as "birthday" or "reading" asks for a property or a state, although a tag may have it too.
fn place_of(question: &Question, mark: &Mark) -> Option<Place> {
    let is_kind = |meaning| matches!(meaning, Meaning::Kind(_));
    let label = split(mark.label());
    let place = question.find(&label, Form::Inflected);
    let place = place.or_else(|| {
        question
            .meanings()
            .any(is_kind)
            .then(|| question.find_meaning(&label))?
    })?;
    let meanings: Vec<Meaning> = question.meanings_at(&place).collect();
    (meanings.is_empty() || meanings.into_iter().any(is_kind)).then_some(place)
}

/// Every mark of the vault, with the notes that have it.
fn marks(context: &Context) -> Result<BTreeMap<Mark, Vec<NoteId>>> {
    let view = context.view;
    let properties = view.properties()?;
    let mut marks = BTreeMap::<Mark, Vec<NoteId>>::new();
    let mut types = BTreeMap::<&str, Option<String>>::new();
    for note in view.catalog.notes().filter(|note| !note.is_document()) {
        let mut add = |mark| marks.entry(mark).or_default().push(note.id);
        for tag in &note.tags {
            with_parents(&tag.to_lowercase()).for_each(|tag| add(Mark::Tag(tag.into())));
        }
        with_parents(parent(&note.path)).for_each(|folder| add(Mark::Folder(folder.into())));
        for entry in properties.get(&note.id).into_iter().flatten() {
            let property = || Property::all(std::iter::once(entry)).pop();
            let in_formula = types.entry(entry.0).or_insert_with(|| {
                property()
                    .filter(|it| it.means(Meaning::Type))
                    .map(|it| it.in_formula())
            });
            if let Some(name) = in_formula {
                let values = property().into_iter().flat_map(|it| it.values);
                values.for_each(|value| add(Mark::Typed(name.clone(), text_of(value))));
            }
        }
    }
    Ok(marks)
}

/// `a/b/c`, `a/b` and `a`.
fn with_parents(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !path.is_empty())
}
