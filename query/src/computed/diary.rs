//! "What did I do last weekend?": the lines of the notes that are dated then.

use std::ops::Range;

use notegraph_bases::TaskState;
use notegraph_indexer::VisibleNote;
use notegraph_text::dates::{Days, period_in};
use notegraph_text::prose;
use notegraph_vault::{BlockKind, Note, parse_note};

use super::conditions::within;
use super::question::Question;
use super::rows::{MAX_ROWS, command, paths};
use super::vocabulary::Meaning;
use super::{Computed, Context, Row};
use crate::error::Result;

/// About how many lines are shown of all the days together.
const MAX_LINES: usize = 60;
/// How many are shown of a dated note that is not the day's own, such as a meeting's.
const OTHER_NOTE_LINES: usize = 3;
const MAX_LINE_CHARS: usize = 400;

pub(super) fn answer(context: &Context, mut question: Question) -> Result<Option<Computed>> {
    let view = context.view;
    let is_writing = question.take(Meaning::Writing);
    let asks_for_detail = [Meaning::Who, Meaning::When, Meaning::Where].map(|it| question.has(it));
    if !question.take(Meaning::Doing) && !is_writing || asks_for_detail.contains(&true) {
        return Ok(None);
    }
    let said = period_in(question.text, context.today, view.config.dating.order());
    let Some(said) = question.take_period(said).filter(|_| question.is_used_up()) else {
        return Ok(None);
    };
    // What was written in a note without a date is found by the day on which its file changed.
    let undated = || {
        view.catalog
            .notes()
            .filter(|note| note.stated_date.is_none())
    };
    if is_writing
        && undated().any(|it| said.days.contains(&it.date()) && view.visible(it.id).is_some())
    {
        return Ok(None);
    }
    for days in [Some(said.days), said.loosely].iter().flatten() {
        if let Some(computed) = of_days(context, days)? {
            return Ok(Some(computed));
        }
    }
    Ok(None)
}

fn of_days(context: &Context, days: &Days) -> Result<Option<Computed>> {
    let view = context.view;
    let mut request = context.request(within("date", days));
    request.sort = vec!["date".into()];
    let Some(found) = context.run(&request)? else {
        return Ok(None);
    };
    let template = daily_template(context)?;
    let latest = &found.rows[found.rows.len().saturating_sub(MAX_ROWS)..];
    let mut rows = Vec::new();
    for note in latest
        .iter()
        .filter_map(|row| view.searcher.visible_at(&row.path))
    {
        rows.extend(entry(context, note, &template, MAX_LINES / latest.len())?);
    }
    Ok((!rows.is_empty()).then(|| Computed {
        total: rows.len() + found.total - latest.len(),
        rows,
        command: command(&request),
        notes: paths(&found).collect(),
        summary: None,
    }))
}

/// The text that every new daily note starts with.
fn daily_template(context: &Context) -> Result<String> {
    let searcher = &context.view.searcher;
    let path = context
        .view
        .config
        .daily_template
        .as_deref()
        .unwrap_or_default();
    let template = searcher.visible_at(&format!("{}.md", path.trim_end_matches(".md")));
    Ok(template
        .map(|note| searcher.text(note))
        .transpose()?
        .unwrap_or_default())
}

/// A note's first lines, unless nothing was written in it.
fn entry(context: &Context, note: VisibleNote, template: &str, most: usize) -> Result<Option<Row>> {
    let text = context.view.searcher.text(note)?;
    let parsed = parse_note(&text);
    let blocks = parsed
        .blocks
        .iter()
        .filter(|block| block.kind == BlockKind::Text);
    let written = blocks.map(|block| block.range.clone()).filter(|range| {
        let block = text[range.clone()].trim();
        !template.lines().any(|line| line.trim() == block) && !is_undone_task(&parsed, range)
    });
    let read = written.map(|range| (prose(&text[range.clone()]), range));
    let mut lines: Vec<_> = read
        .filter(|(line, _)| line.contains(char::is_alphanumeric))
        .collect();
    let day = note.date().strftime("%A %Y-%m-%d");
    let (says, most) = match context.view.config.is_daily(&note.path) {
        true => (day.to_string(), most),
        false => (format!("{day}, {}", note.title), most.min(OTHER_NOTE_LINES)),
    };
    let is_cut = lines.len() > most;
    lines.truncate(most);
    let Some(((_, first), (_, last))) = lines.first().zip(lines.last()) else {
        return Ok(None);
    };
    let mut row = Row::new(says, &note, &text, first.start..last.end);
    row.details = lines.iter().map(|(line, _)| clipped(line)).collect();
    row.details.extend(is_cut.then(|| "…".to_owned()));
    Ok(Some(row))
}

fn is_undone_task(note: &Note, block: &Range<usize>) -> bool {
    let first = note
        .tasks
        .partition_point(|task| task.range.start < block.start);
    let task = note
        .tasks
        .get(first)
        .filter(|task| block.contains(&task.range.start));
    task.is_some_and(|task| TaskState::of_checkbox(task.status) != TaskState::Done)
}

fn clipped(line: &str) -> String {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_LINE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
