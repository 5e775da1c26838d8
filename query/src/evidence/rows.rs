//! Puts the rows of a computed answer before the other evidence.

use std::fmt::Write;

use jiff::civil::Date;

use super::label::Label;
use super::{Basis, Evidence, Source};
use crate::computed::{Computed, Row};
use crate::corpus::Corpus;
use crate::{Filters, Result};

/// The answer that was computed in one vault.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    label: Label,
    /// The line that says which vault it is, if there are others.
    heading: Option<String>,
    computed: Computed,
}

/// The answer of each vault that has rows for `question`. That there are none is an answer only if
/// every vault says so, since another may have it in a passage.
pub(super) fn compute(
    corpus: Corpus,
    labels: &[Label],
    question: &str,
    filters: &[Filters],
    today: Date,
) -> Result<Vec<Rows>> {
    let mut answers = Vec::new();
    for ((view, label), filters) in corpus.views.iter().zip(labels).zip(filters) {
        let computed = crate::computed::compute(view, question, filters, today)?;
        answers.extend(computed.map(|computed| Rows {
            label: label.clone(),
            heading: corpus.name_of(view).map(|name| format!("In {name}:\n")),
            computed,
        }));
    }
    let has_rows = |answer: &Rows| !answer.computed.rows.is_empty();
    if answers.len() < corpus.views.len() || answers.iter().any(has_rows) {
        answers.retain(has_rows);
    }
    Ok(answers)
}

impl Evidence {
    /// Makes the rows the first sources. Rows, and then passages, are kept while they fit in `budget`.
    pub(super) fn lead_with(&mut self, mut answers: Vec<Rows>, budget: usize) {
        self.sources
            .retain(|passage| !answers.iter().any(|it| it.repeats(passage)));
        self.put_first(answers.iter().flat_map(Rows::sources).collect(), budget);
        let mut listed = 0;
        for answer in &mut answers {
            answer.computed.rows.truncate(self.sources.len() - listed);
            self.context = format!("{}\n{}", self.context, answer.context(listed));
            let notes = answer.computed.notes.iter();
            self.context_notes
                .extend(notes.map(|path| answer.label.place(path)));
            listed += answer.computed.rows.len();
        }
        self.context = self.context.trim().to_owned();
        self.found = listed > 0;
        self.basis = Basis::Computed;
        self.computed = answers;
    }

    /// The answer that was computed, if one was, with the ids that the sources now have.
    /// Where it is not `found`, it says why there is none.
    pub fn computed_answer(&self) -> Option<String> {
        let mut sources = self.sources.iter();
        let answers = self.computed.iter();
        let texts: Vec<_> = answers.map(|it| it.worded(&mut sources)).collect();
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    }
}

impl Rows {
    fn sources(&self) -> impl Iterator<Item = Source> {
        self.computed.rows.iter().map(|row| {
            let mut source = source(row);
            self.label.put_on(&mut source);
            source
        })
    }

    /// The passages of some days' notes would only repeat the rows that list those notes' lines.
    fn repeats(&self, passage: &Source) -> bool {
        let rows = self.computed.rows.iter();
        let mut listing = rows.filter(|row| !row.details.is_empty());
        passage.vault == self.label.name
            && listing.any(|row| row.path == passage.path && passage.line <= row.lines.1)
    }

    /// What a model is told of the rows, which follow the `earlier` ones of other vaults.
    fn context(&self, earlier: usize) -> String {
        let computed = &self.computed;
        let which = if earlier == 0 { "first" } else { "next" };
        let outcome = match (computed.rows.len(), computed.total) {
            (0, 0) => "has no rows".to_owned(),
            (listed, total) => {
                format!("has {total} rows. The {which} {listed} sources are among them")
            }
        };
        let heading = self.heading.as_deref().unwrap_or_default();
        let summary = computed.summary.as_deref().unwrap_or_default();
        format!("{heading}`{}` {outcome}. {summary}", computed.command)
    }

    /// Takes one of `sources` for each row.
    fn worded<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> String {
        let computed = &self.computed;
        let mut text = self.heading.clone().unwrap_or_default();
        if let Some(summary) = &computed.summary {
            let colon = if computed.rows.is_empty() { "" } else { ":" };
            let _ = writeln!(text, "{summary}{colon}");
        }
        let is_list = computed.summary.is_some() || computed.total > 1;
        for (row, source) in computed.rows.iter().zip(sources) {
            let bullet = if is_list && row.details.is_empty() {
                "- "
            } else {
                ""
            };
            let _ = writeln!(text, "{bullet}{} [{}]", row.says, source.id);
            for detail in &row.details {
                let _ = writeln!(text, "- {detail}");
            }
            if !row.details.is_empty() {
                text.push('\n');
            }
        }
        if let more @ 1.. = computed.total - computed.rows.len() {
            let _ = writeln!(text, "- and {more} more");
        }
        let ticks = if computed.command.contains('`') {
            "`` "
        } else {
            "`"
        };
        let closing: String = ticks.chars().rev().collect();
        format!(
            "{}\n\n{ticks}{}{closing}",
            text.trim_end(),
            computed.command
        )
    }
}

fn source(row: &Row) -> Source {
    Source {
        path: row.path.clone(),
        title: row.title.clone(),
        line: row.lines.0,
        end_line: row.lines.1,
        date: row.date.map(|date| date.to_string()),
        text: row.text.clone(),
        ..Source::default()
    }
}
