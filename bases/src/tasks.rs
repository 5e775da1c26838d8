//! Tasks as rows, each with fields of its own.

use notegraph_indexer::{NoteId, Searcher};
use notegraph_vault::{Note, parse_note};
use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::error::Result;
use crate::request::TaskState;

/// The marks that the Tasks plugin puts before dates.
const DATE_MARKS: [(char, &str); 5] = [
    ('📅', "due"),
    ('⏳', "scheduled"),
    ('🛫', "start"),
    ('✅', "completion"),
    ('❌', "cancelled"),
];

/// Its priorities with their marks, from the highest. A task without a mark is `normal`.
const PRIORITIES: [(&str, Option<char>); 6] = [
    ("highest", Some('🔺')),
    ("high", Some('⏫')),
    ("medium", Some('🔼')),
    ("normal", None),
    ("low", Some('🔽')),
    ("lowest", Some('⏬')),
];
const NORMAL_PRIORITY: usize = 3;

/// A GLOB pattern for the texts that may hold a task.
const ANY_CHECKBOX: &str = "*[[]?]*";
/// The same for a task that is neither done nor cancelled.
const OPEN_CHECKBOX: &str = "*[[][^xX-]]*";

/// The tasks of a vault.
pub struct Tasks(pub(crate) Vec<Task>);

pub(crate) struct Task {
    pub note: NoteId,
    pub state: TaskState,
    pub fields: Map<String, Value>,
}

impl Tasks {
    /// The tasks of the visible notes that may have open ones, or of all visible notes.
    pub fn load(searcher: &Searcher, only_open: bool) -> Result<Self> {
        let pattern = if only_open {
            OPEN_CHECKBOX
        } else {
            ANY_CHECKBOX
        };
        let texts = searcher.texts_like(pattern)?;
        let tasks = texts
            .par_iter()
            .flat_map_iter(|(note, text)| read(note.id, text));
        Ok(Self(tasks.collect()))
    }
}

fn read(id: NoteId, text: &str) -> Vec<Task> {
    let note = parse_note(text);
    let (mut counted, mut line) = (0, 1);
    let tasks = note
        .tasks
        .iter()
        .filter(|task| !task.text.trim().is_empty())
        .map(|task| {
            line += text[counted..task.range.start].matches('\n').count();
            counted = task.range.start;
            let mut fields = Map::new();
            let inline = &note.fields[note
                .fields
                .partition_point(|field| field.range.start < task.range.start)..];
            for field in inline
                .iter()
                .take_while(|field| field.range.end <= task.range.end)
            {
                fields.insert(field.key.clone(), field.value.as_str().into());
            }
            for (mark, name) in DATE_MARKS {
                let date = task
                    .text
                    .split_once(mark)
                    .and_then(|(_, rest)| rest.split_whitespace().next());
                fields.extend(date.map(|date| (name.to_owned(), date.into())));
            }
            let state = TaskState::of_checkbox(task.status);
            add_priority(&mut fields, &task.text, &note);
            let status = status(state, task.status);
            if note.property("status").is_none() {
                fields.entry("status").or_insert(status.into());
            }
            let own = [
                ("task.status", status.into()),
                ("task", task.text.as_str().into()),
                ("line", line.into()),
                ("done", (state == TaskState::Done).into()),
                ("checkbox", task.status.to_string().into()),
            ];
            fields.extend(own.map(|(name, value): (&str, Value)| (name.to_owned(), value)));
            Task {
                note: id,
                state,
                fields,
            }
        });
    tasks.collect()
}

fn status(state: TaskState, checkbox: char) -> &'static str {
    match (state, checkbox) {
        (TaskState::Done, _) => "done",
        (TaskState::Cancelled, _) => "cancelled",
        (_, '/') => "in progress",
        _ => "open",
    }
}

/// A mark comes before an inline field, and that before the note's property.
fn add_priority(fields: &mut Map<String, Value>, text: &str, note: &Note) {
    let marked = PRIORITIES
        .iter()
        .find(|(_, mark)| mark.is_some_and(|mark| text.contains(mark)));
    let stated = fields
        .get("priority")
        .or(note.property("priority"))
        .cloned();
    let priority = marked.map(|(name, _)| Value::from(*name)).or(stated);
    let priority = priority.unwrap_or(PRIORITIES[NORMAL_PRIORITY].0.into());
    let name = priority.as_str().unwrap_or_default();
    let number = PRIORITIES
        .iter()
        .position(|(known, _)| known.eq_ignore_ascii_case(name));
    fields.insert(
        "priority_number".into(),
        number.unwrap_or(NORMAL_PRIORITY).into(),
    );
    fields.insert("priority".into(), priority);
}
